"""How well bases know the endings, on games that `make_endings.py` never looks at. It needs five-piece tables:

python scripts/study_endings.py judge TABLES BASE... --peer stockfish    scores and moves in positions from games
python scripts/study_endings.py win TABLES BASE...                       won endings against perfect defence
python scripts/study_endings.py textbook BASE                            verdicts and names in `textbook_endings.epd`
python scripts/study_endings.py openings > endings.epd                   starts for `quick_match.py`
python scripts/study_endings.py rate BASE...                             nodes a second in middlegames and endings

With `--developing`, positions come from the other games, so that trying an idea does not use up the test.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import chess
import chess.engine
import click
import numpy as np
from numpy.typing import NDArray
from precedent.casebase.formats.archives import SHIPPED_ARCHIVE, part_paths
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.board.samples import to_board, unpack_boards
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.exchanges import is_quiet
from precedent.cbr.explain.words.structures import is_ending
from precedent.engine.clock import Limits
from precedent.engine.lines import best_line
from precedent.engine.searcher import Searcher
from precedent.engine.tablebases import Tablebases
from precedent.tools.coach.endings import known_ending
from precedent.tools.training.ending_checks import Tactics
from precedent.tools.training.ending_positions import Ending, small_positions

TEXTBOOK = Path(__file__).with_name("textbook_endings.epd")  # 60 positions for developing, and then 60 for measuring
INDUCED = re.compile(r"k[qrbnp]*vk[qrbnp]*-\d+-\w+")  # such a case's title is only its material
DRAW, WIN, FAR_OFF = 50, 150, 200  # centipawns: less is a draw; so much is a win; and a draw scored so is far off
LEAST_PLIES = 20  # to the first capture, in a won position with no pawn

Player = Callable[[chess.Board], tuple[int, chess.Move | None]]
skip_option = click.option("--skip", default=0, help="Pass over this many positions, which an earlier run has seen.")
developing_option = click.option("--developing", is_flag=True)


def is_reserved(samples: NDArray[Any]) -> NDArray[np.bool_]:
    return samples["game"] % 4 == 1


def games_for(developing: bool, most_men: int) -> NDArray[Any]:
    samples = small_positions(part_paths(SHIPPED_ARCHIVE), most_men)
    return samples[is_reserved(samples) != developing]


def shuffled_boards(samples: NDArray[Any]) -> Iterator[chess.Board]:
    seen = set[str]()
    for board in map(to_board, np.random.default_rng(1).permutation(samples)):
        if board.epd() not in seen and not board.is_game_over():
            seen.add(board.epd())
            yield board


def own_player(base: str, nodes: int) -> Player:
    searcher = Searcher(Evaluator(load_base(base)))

    def play(board: chess.Board) -> tuple[int, chess.Move | None]:
        line = best_line(searcher, board, nodes)
        return line.variation.score, line.move

    return play


def outside_player(engine: chess.engine.SimpleEngine, nodes: int) -> Player:
    def play(board: chess.Board) -> tuple[int, chess.Move | None]:
        played = engine.play(board, chess.engine.Limit(nodes=nodes), game=object(), info=chess.engine.INFO_SCORE)
        return played.info.get("score").relative.score(mate_score=30_000), played.move

    return play


def report_faults(name: str, player: Player, boards: list[chess.Board], tables: Tablebases, listing: bool) -> None:
    counts = Counter[str]()
    for board in boards:
        (score, move), outcome, after = player(board), tables.outcome(board), board.copy()
        after.push(move)
        after.halfmove_clock = 0
        faults = {
            "draws scored a pawn or more": not outcome and abs(score) >= 100,
            "draws scored half a pawn or more": not outcome and abs(score) >= DRAW,
            "wins scored under half a pawn": bool(outcome) and outcome * score < DRAW,
            "moves that spoil the result": tables.merit(after).outcome < outcome,
        }
        counts.update({fault: int(found) for fault, found in faults.items()})
        if listing and any(faults.values()):
            print(f"  {board.epd()}: {board.san(move)} {score:+}; {', '.join(filter(faults.get, faults))}")
    print(f"{name}: {'; '.join(f'{fault}: {count}' for fault, count in counts.items())}", flush=True)


@click.group()
def study() -> None:
    pass


@study.command()
@click.argument("folder")
@click.argument("bases", nargs=-1)
@click.option("--peer", help="An outside engine.")
@click.option("--positions", default=900)
@click.option("--nodes", default=50_000)
@click.option("--others", is_flag=True, help="Take the other positions with five pieces.")
@skip_option
@developing_option
def judge(
    folder: str,
    bases: tuple[str, ...],
    peer: str | None,
    positions: int,
    nodes: int,
    others: bool,
    skip: int,
    developing: bool,
) -> None:
    """Each position has at most four pieces, or five with a rook on each side."""
    tables, samples = Tablebases(folder), games_for(developing, 5)
    men = unpack_boards(samples)
    rooks = (men == chess.ROOK).any(axis=1) & (men == chess.ROOK + 8).any(axis=1)
    taken = samples[(rooks | (np.count_nonzero(men, axis=1) <= 4)) != others]
    known = (board for board in shuffled_boards(taken) if tables.outcome(board) is not None)
    boards = list(islice(known, skip, skip + positions))
    print(f"{len(boards)} positions, of which {sum(tables.outcome(board) == 0 for board in boards)} are draws")
    for base in bases:
        report_faults(base, own_player(base, nodes), boards, tables, developing)
    if peer:
        with chess.engine.SimpleEngine.popen_uci(peer) as engine:
            report_faults(engine.id["name"], outside_player(engine, nodes), boards, tables, False)


def hard_wins(ending: Ending, games: NDArray[Any], tables: Tablebases, seed: str) -> Iterator[chess.Board]:
    """Each is from a walk of its own, and is not won by a quick tactic."""
    tactics, chance = Tactics(Evaluator(load_base("handcrafted"))), random.Random(seed)
    for board in islice(ending.positions(games, chance), 0, None, 25):
        is_won = board.turn and tables.outcome(board) == 1
        if is_won and (not tactics.see(board, 1) if board.pawns else (tables.distance(board) or 0) >= LEAST_PLIES):
            yield board


def wins(searcher: Searcher, start: chess.Board, tables: Tablebases, nodes: int) -> bool:
    """Play on to mate under the fifty-move rule. The defender puts off the next capture or pawn move for longest."""
    board = start.copy()
    searcher.new_game()
    while True:
        board.push(searcher.search(board, Limits(nodes=nodes)).move)
        if not (verdict := tables.verdict(board)) or verdict.outcome >= 0:
            return board.is_checkmate()
        board.push(verdict.perfect[0])


@study.command()
@click.argument("folder")
@click.argument("bases", nargs=-1)
@click.option("--ending", "names", multiple=True, default=("KBNvK", "KQvKR", "KRPvKR", "KBBvKN"))
@click.option("--games", default=20)
@click.option("--nodes", default=100_000)
@developing_option
def win(folder: str, bases: tuple[str, ...], names: tuple[str, ...], games: int, nodes: int, developing: bool) -> None:
    tables, samples = Tablebases(folder), games_for(developing, 6)
    searchers = {base: Searcher(Evaluator(load_base(base))) for base in bases}
    for name in names:
        starts = list(islice(hard_wins(Ending.named(name), samples, tables, f"study {developing}"), games))
        for base, searcher in searchers.items():
            print(f"{name}: {base} wins {sum(wins(searcher, b, tables, nodes) for b in starts)} of {games}", flush=True)


@study.command()
@click.argument("base")
@click.option("--nodes", default=300_000)
@developing_option
def textbook(base: str, nodes: int, developing: bool) -> None:
    """A position counts as right only if it is right in both colours and on both wings. Its `c0` lists the cases
    that may name it."""
    searcher, counts = Searcher(Evaluator(load_base(base))), Counter[str]()
    texts = TEXTBOOK.read_text(encoding="utf-8").splitlines()
    for text in texts[:60] if developing else texts[60:]:
        start, facts = chess.Board.from_epd(text)
        result = {"1-0": 1, "1/2-1/2": 0, "0-1": -1}[str(facts["c9"])] * (1 if start.turn else -1)
        wings = (start, start.transform(chess.flip_horizontal))
        lines = [best_line(searcher, each, nodes) for wing in wings for each in (wing, wing.mirror())]
        scores, known = [each.variation.score for each in lines], [known_ending(searcher.evaluator, x) for x in lines]
        names = {each.match.case.name for each in known if each and not INDUCED.fullmatch(each.match.case.name)}
        found = {
            "positions": True,
            "right": all(result * score >= WIN if result else abs(score) < DRAW for score in scores),
            "wrong by two pawns": any(result * s <= WIN - FAR_OFF if result else abs(s) >= FAR_OFF for s in scores),
            "named": all(known),
            "wrongly named": bool(names - set(str(facts["c0"]).split())),
        }
        counts.update({name: int(holds) for name, holds in found.items()})
        if not found["right"] or found["wrongly named"]:
            print(f"  {facts['id']}: {scores}, {sorted(names)}")
    print("; ".join(f"{name}: {count}" for name, count in counts.items()))


@study.command()
@click.option("--count", default=500)
@skip_option
@developing_option
def openings(count: int, skip: int, developing: bool) -> None:
    """From each game, the first quiet position with at most ten pieces and pawns, if neither side is yet winning."""
    samples, player = games_for(developing, 10), own_player("handcrafted", 2000)
    firsts = samples[np.unique(samples["game"], return_index=True)[1]]
    for board in islice(
        (b for b in shuffled_boards(firsts) if is_quiet(b) and abs(player(b)[0]) < 300), skip, skip + count
    ):
        print(board.epd())


@study.command()
@click.argument("bases", nargs=-1)
@click.option("--positions", default=200)
@click.option("--nodes", default=30_000)
def rate(bases: tuple[str, ...], positions: int, nodes: int) -> None:
    """The bases take turns at each position, in a shuffled order, and are timed by the processor."""
    searchers, chance = {base: Searcher(Evaluator(load_base(base))) for base in bases}, random.Random(1)
    middlegames = (board for board in ordinary_positions() if not is_ending(board))
    for kind, boards in (("middlegames", middlegames), ("endings", shuffled_boards(games_for(False, 7)))):
        searched, seconds = Counter[str](), dict.fromkeys(bases, 0.0)
        for board in islice(boards, positions):
            for base in chance.sample(bases, len(bases)):
                searchers[base].new_game()
                start = time.process_time()
                searched[base] += searchers[base].search(board, Limits(nodes=nodes)).nodes
                seconds[base] += time.process_time() - start
        rates = {base: searched[base] / seconds[base] for base in bases}
        print(f"{kind}: {'; '.join(f'{base} {rates[base] / rates[bases[0]]:.1%}' for base in bases)}")


if __name__ == "__main__":
    study()
