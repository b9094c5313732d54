"""Checks every claim in the reasons and puzzles of some games, against the board and a stronger engine:

python scripts/check_reasons.py ENGINE COUNT PGN...

It reads the sentences themselves, and shares no rule with the code that wrote them.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chess
import chess.engine
from precedent.casebase.games.pgn import read_games
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.searcher import Searcher
from precedent.tools.coach.player_games import Decision, PlayedGame
from precedent.tools.coach.puzzles import puzzles_from
from precedent.tools.coach.reviews import ReviewedMove, review_game

WORTH = {"pawn": 1, "knight": 3, "bishop": 3, "rook": 5, "queen": 9, "king": 100}
COUNTS = {"a": 1, "two": 2, "three": 3, "four": 4}
LIMIT, NODES, AS_GOOD = chess.engine.Limit(nodes=100_000), 30_000, 30


def play(board: chess.Board, moves: tuple[chess.Move, ...]) -> chess.Board:
    board = board.copy(stack=False)
    for move in moves:
        board.push(board.parse_uci(move.uci()))
    return board


def worth(board: chess.Board, square: int) -> int:
    return WORTH[chess.piece_name(board.piece_type_at(square) or chess.PAWN)]


def lead(board: chess.Board, side: chess.Color) -> int:
    return sum(worth(board, s) * (1 if piece.color == side else -1) for s, piece in board.piece_map().items())


def sees_through(board: chess.Board, slider: int, front: int, back: int) -> bool:
    bare = board.copy()
    bare.remove_piece_at(front)
    return front in board.attacks(slider) and back not in board.attacks(slider) and back in bare.attacks(slider)


def false_motifs(step: ReviewedMove) -> list[str]:
    """Those whose pieces or geometry are not on the board at the ply at which they are said to be."""
    reason, wrong = step.reason, []
    skip = reason.moves[:1] == (step.move,)
    for motif in reason.motifs:
        old, new = (play(step.before.board, reason.moves[: skip + motif.ply + n]) for n in (0, 1))
        (first, *rest), loser = motif.squares, not old.turn
        theirs = all(new.color_at(square) == loser for square in rest)
        named = re.findall(r"the (\w+) on ([a-h][1-8])", motif.text) if motif.name != "promotion" else []
        there = old if motif.name in ("hanging piece", "removed defender") else new
        stands = all(there.piece_type_at(chess.parse_square(s)) == chess.PIECE_NAMES.index(kind) for kind, s in named)
        if motif.name == "fork":
            holds = theirs and len(rest) > 1 and all(square in new.attacks(first) for square in rest)
        elif motif.name in ("pin", "skewer"):
            holds = theirs and sees_through(new, first, *rest)
            holds &= (worth(new, rest[0]) < worth(new, rest[1])) == (motif.name == "pin")
        elif motif.name == "discovered attack":
            holds = theirs and rest[0] in new.attacks(first) and rest[0] not in old.attacks(first)
        elif motif.name == "hanging piece":
            holds = old.is_attacked_by(old.turn, first)
            holds &= not motif.text.endswith("not defended") or all(m.to_square != first for m in new.legal_moves)
        elif motif.name == "removed defender":
            holds = rest[0] in old.attacks(first)
        elif motif.name == "trapped piece":
            exits = (play(new, (move,)) for move in new.legal_moves if move.from_square == first)
            holds = all(each.is_attacked_by(each.turn, each.peek().to_square) for each in exits)
        else:
            holds = new.is_checkmate() if motif.name == "back rank" else bool(new.peek().promotion)
        wrong += [] if holds and stands else [motif.name]
    return wrong


def claimed_gain(words: str) -> int:
    more, _, less = words.replace("the exchange", "a rook for a knight").partition(" for ")
    sums = [
        sum(COUNTS[n] * WORTH[kind] for n, kind in re.findall(rf"(\w+) ({'|'.join(WORTH)})", part))
        for part in (more, less)
    ]
    return sums[0] - sums[1]


def pawn_claim_holds(board: chess.Board, side: chess.Color, state: str, square: int) -> bool:
    files = [pawn & 7 for pawn in board.pieces(chess.PAWN, side)]
    ahead = [
        p & 7 for p in board.pieces(chess.PAWN, not side) if (p >> 3 > square >> 3 if side else p >> 3 < square >> 3)
    ]
    beside = [p for p in board.pieces(chess.PAWN, side) if abs((p & 7) - (square & 7)) == 1]
    return (
        board.piece_at(square) == chess.Piece(chess.PAWN, side)
        and {
            "doubled": files.count(square & 7) > 1,
            "isolated": not beside,
            "passed": all(abs(file - (square & 7)) > 1 for file in ahead),
            "backward": all(p >> 3 > square >> 3 if side else p >> 3 < square >> 3 for p in beside),
        }[state]
    )


def look(board: chess.Board, side: chess.Color) -> tuple[int, tuple[chess.Move, ...]]:
    info = engine.analyse(board, LIMIT)
    return info["score"].pov(side).score(mate_score=10_000), tuple(info.get("pv", ()))


def false_claims(step: ReviewedMove) -> Iterator[str]:
    board, text, side = step.before.board, step.reason.text, step.before.board.turn
    end = play(board, step.reason.moves)
    bad, good = (look(play(board, (move,)), side)[0] for move in (step.move, step.better))
    if good <= bad:
        yield f"the better move is {'worse' if good < bad - AS_GOOD else 'only as good'}"
    yield from (f"no {name}" for name in false_motifs(step))
    if mate := re.search(r"(allows|misses) mate in", text):
        if not (bad < -1000 if mate[1] == "allows" else good > 1000):
            yield "no mate"
    elif re.search(r"^After |, after which |to be taken", text):
        there = play(board, (step.move,)) if "to be taken" in text else end
        for kind, name in re.findall(rf"({'|'.join(WORTH)})s? on ([a-h][1-8])", re.sub(r'".*"', "", text)):
            if there.piece_type_at(chess.parse_square(name)) != chess.PIECE_NAMES.index(kind):
                yield f"no {kind} on {name}"
    elif " a new " in text:
        if not any(move.promotion for move in step.reason.moves):
            yield "no promotion"
    elif trade := re.search(r" (loses|wins) (?:back )?(.*?)(?: to \d|;|\.$)", text):
        gain = claimed_gain(trade[2]) * (1 if trade[1] == "wins" else -1)
        if lead(end, side) - lead(board, side) != gain:
            yield "the line does not show that material"
        # It is taken back if the engine's next moves regain it all, and the side that had lost it is then no worse off.
        score, line = look(end, side)
        later = [(lead(play(end, line[:n]), side) - lead(board, side)) * gain for n in range(1, len(line[:4]) + 1)]
        if later and max(later) <= 0 and (score >= good if gain < 0 else score <= bad):
            yield "the material is won back"
    elif pawns := re.search(r"(?:(passed) pawn|'s pawns?) on (.*?)(?: (doubled|isolated|backward))?\.$", text):
        owner, state = side != bool(pawns[1]), pawns[1] or pawns[3]
        squares = [chess.parse_square(name) for name in re.findall(r"[a-h][1-8]", pawns[2])]
        was = [p for p in board.pieces(chess.PAWN, owner) if p & 7 == squares[0] & 7]
        if not all(pawn_claim_holds(end, owner, state, square) for square in squares):
            yield f"not {state}"
        elif any(pawn_claim_holds(board, owner, state, square) for square in was):
            yield f"{state} already"
    elif "pair of bishops" in text and [len(b.pieces(chess.BISHOP, side)) for b in (board, end)] != [2, 1]:
        yield "no pair given up"
    elif "unable to castle" in text and (end.has_castling_rights(side) or not board.has_castling_rights(side)):
        yield "castling is not lost"


def refuses_a_good_move(board: chess.Board, accepted: list[chess.Move]) -> bool:
    lines = engine.analyse(board, chess.engine.Limit(nodes=400_000), multipv=len(accepted) + 1)
    scores = {line["pv"][0]: line["score"].relative.score(mate_score=10_000) for line in lines}
    return any(score >= max(scores.values()) - AS_GOOD for move, score in scores.items() if move not in accepted)


def faulty_steps(paths: list[str]) -> Iterator[tuple[PlayedGame, ReviewedMove]]:
    for game in (game for path in paths for game in read_games(Path(path)) if not game.board.chess960):
        steps = review_game(game.board, [searcher], NODES, None, None, lambda _: None)
        yield from ((PlayedGame(game, step.before.board.turn, []), step) for step in steps if step.fault)


if __name__ == "__main__":
    searcher = Searcher(Evaluator(load_base("standard")), 4)
    kinds, faults, mistakes = Counter[str](), Counter[str](), []
    with chess.engine.SimpleEngine.popen_uci(sys.argv[1]) as engine:
        for game, step in islice(faulty_steps(sys.argv[3:]), int(sys.argv[2])):
            fen, found = step.before.board.fen(), list(false_claims(step))
            kinds[step.reason.line or "only the better line"] += 1
            faults.update([f"{found[0]} ({step.fault})"] if found else [])
            mistakes.append((game, Decision(True, "", "", step.fault, fen, step.move.uci(), cost=step.cost)))
            print(f"FALSE {found}" if found else "sound", fen, step.fault, step.reason.text, sep=" | ", flush=True)
        print(f"== {faults.total()} of {kinds.total()} reasons are false: {dict(faults)}\n== {dict(kinds)}", flush=True)
        puzzles = list(islice(puzzles_from(mistakes, searcher, NODES), 128))
        refusing = [
            puzzle
            for puzzle in puzzles
            if any(
                refuses_a_good_move(play(puzzle.board, tuple(puzzle.moves[:ply])), [puzzle.moves[ply], *others])
                for ply, others in puzzle.also.items()
            )
        ]
        print(f"== {len(refusing)} of {len(puzzles)} puzzles refuse a move as good", *(p.board.fen() for p in refusing))
