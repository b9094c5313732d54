"""Measures whether explanations account for their scores, and whether a stronger engine agrees with their advice:

python scripts/study_explanations.py ENGINE COUNT SEED PGN...

It draws COUNT positions, an equal share from each file, between moves 9 and 40. A game gives a second position only
once every game has given one. It prints each explanation, and reads the figures and the routes back from the sentences.
"""

import math
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import chess
import chess.engine
from precedent.casebase.games.pgn import read_games
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.lines import best_line
from precedent.engine.searcher import Searcher
from precedent.tools.coach.routes import Adviser
from precedent.tools.coach.sentences import assess

NODES, LIMIT = 200_000, chess.engine.Limit(nodes=200_000)
FIRST_PLY, LAST_PLY, PLIES_LATER = 16, 80, 20
GROUND = re.compile(r"(?:Against that, )?[A-Za-z ]+ \(([-+][\d.]+)\): ")
ADVICE = re.compile(
    r"(?:After (?P<before>.*?), )?\w+'s \w+ on (?P<origin>\w\d) (?:belongs|would stand better) on (?P<target>\w\d)"
    r"(?: \(via (?P<stops>.*?)\))?"
)


def drawn(path: Path, count: int, chance: random.Random) -> Iterator[tuple[chess.Board, list[chess.Move]]]:
    """Yield positions, each with the rest of its game."""
    games = [game.board for game in read_games(path) if len(game.board.move_stack) > FIRST_PLY + 4]
    games = [each for each in games if not each.chess960]
    plies = [range(FIRST_PLY, min(LAST_PLY, len(game.move_stack) - 2)) for game in games]
    rounds = zip(*(chance.sample(each, math.ceil(count / len(games))) for each in plies), strict=True)
    order = chance.sample(range(len(games)), len(games))
    for game, ply in islice(((games[number], each[number]) for each in rounds for number in order), count):
        board = game.copy()
        while len(board.move_stack) > ply:
            board.pop()
        yield board, game.move_stack[ply:]


def look(board: chess.Board, side: chess.Color, move: chess.Move | None = None) -> tuple[int, list[chess.Move]]:
    info = engine.analyse(board, LIMIT, root_moves=[move] if move else None)
    return info["score"].pov(side).score(mate_score=10_000), info["pv"]


def route_cost(board: chess.Board, route: list[chess.Square]) -> int:
    """Play the route against the engine's replies. One that a reply makes impossible counts as losing a pawn."""
    board, side = board.copy(), board.turn
    (best, line), worst = look(board, side), 0
    for number, step in enumerate(chess.Move(*squares) for squares in pairwise(route)):
        if not board.is_legal(step):
            return 100
        score, line = (best, line) if not number and line[0] == step else look(board, side, step)
        worst = max(worst, best - score)
        board.push(step)
        board.push(line[1] if len(line) > 1 else look(board, side)[1][0])
    return worst


def is_reached(rest: list[chess.Move], origin: chess.Square, target: chess.Square) -> bool:
    """Whether that very piece got there in the next ten moves of the game."""
    for move in rest[:PLIES_LATER]:
        if move.to_square == origin:
            return False
        origin = move.to_square if move.from_square == origin else origin
        if origin == target:
            return True
    return False


def judge_advice(board: chess.Board, rest: list[chess.Move], said: re.Match[str]) -> str:
    start = board.copy()
    for move in re.sub(r"\d+\.+", "", said["before"] or "").split():
        start.push_san(move)
    route = list(map(chess.parse_square, [said["origin"], *re.findall(r"\w\d", said["stops"] or ""), said["target"]]))
    cost, reached = route_cost(start, route), is_reached(rest, route[0], route[-1])
    counts.update(squares=1, near_best=cost <= 20, good=cost <= 20 or reached, losing=cost >= 50)
    return f"costs {cost}{', and the game reached it' * reached}"


def study(board: chess.Board, rest: list[chess.Move]) -> None:
    line = best_line(searcher, board, NODES)
    sentences = [reason.text for reason in assess(Adviser(searcher.evaluator, line, NODES)).reasons]
    print(f"\n{board.fen()}", *sentences, sep="\n")
    if abs(line.for_white) >= 50 and not line.variation.mate:
        share = 100 * sum(float(found[1]) for found in map(GROUND.match, sentences) if found) / line.for_white
        agrees = look(board, chess.WHITE)[0] * line.for_white > 0
        counts.update(advantages=1, two_thirds=share >= 2 / 3, within_a_third=2 / 3 <= share <= 4 / 3, agreed=agrees)
        print(f"-- the grounds come to {share:.0%} of the score")
    advice = list(filter(None, map(ADVICE.match, sentences)))
    counts.update(positions=1, advised=bool(advice))
    for said in advice:
        print(f"-- {said['origin']} to {said['target']} {judge_advice(board, rest, said)}", flush=True)


if __name__ == "__main__":
    searcher, counts = Searcher(Evaluator(load_base("standard"))), Counter[str]()
    chance, paths = random.Random(int(sys.argv[3])), list(map(Path, sys.argv[4:]))
    with chess.engine.SimpleEngine.popen_uci(sys.argv[1]) as engine:
        for path in paths:
            for position in drawn(path, int(sys.argv[2]) // len(paths), chance):
                study(*position)
            print(f"== so far, with {path.name}: {dict(counts)}", flush=True)
