"""Whether textbook draws, each taught from one position, throw wins away, and whether they hold nearby:

python scripts/study_draws.py JUDGE SYZYGY FOLDER

`teach` is given neither the engine JUDGE nor the tables. It takes the first ten of DRAWS that `standard` misjudges by
half a pawn or more, and saves them in the new base FOLDER. Each is then tried on 200 positions with its material: half
are in its scope or one displaced piece from it, and half are up to three displaced pieces from the position taught.
"""

import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chess
from precedent.casebase.editing.editor import create_base, editing
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.searcher import Searcher
from precedent.tools.authoring.lines import best_line
from precedent.tools.processes import find_command
from precedent.tools.tablebases import Tablebases
from precedent.tools.teaching.finding import find_lesson
from precedent.tools.teaching.judges import Judge
from precedent.tools.teaching.lessons import Goal, taught_with
from precedent.tools.teaching.sampling import inside, rearrangements, shifted
from precedent.tools.training.teacher import Teacher, TeacherProcess

DRAWS = {
    "short-side": "R7/6k1/4K3/4P3/8/8/8/4r3 w",
    "king-before-the-pawn": "4k3/8/3KP3/4B3/8/8/8/4b3 w",
    "bishop-against-rook-and-pawn": "6k1/8/4K1p1/R6p/3b3P/8/8/8 w",
    "exchange-down-fortress": "6k1/5pb1/6p1/8/8/5KP1/R4P2/8 w",
    "two-pawns-same-file": "6k1/8/r7/6PK/6P1/8/8/1R6 w",
    "rook-and-knight": "4k3/R7/8/3NK3/8/8/8/5r2 w",
    "bishop-and-rooks-pawn-blocked": "8/1k6/p7/P2K4/8/4B3/8/8 w",
    "rook-against-knight": "8/8/4k3/4n3/8/4K3/8/R7 w",
    "queen-against-rook-and-bishop": "6k1/6b1/5r2/8/4K3/8/8/Q7 w",
    "bishop-and-pawn-hold-the-rook": "6k1/8/6p1/5b2/8/4K3/R7/8 w",
    "opposite-bishops-blockade": "8/3k4/2b1p3/4P3/3B1P2/4K1P1/8/8 w",
    "rooks-pawn-on-the-seventh": "R7/P5k1/8/8/8/8/r7/4K3 w",
    "queen-against-rook-and-centre-pawn": "4k3/4p3/3r4/8/4K3/8/8/Q7 w",
    "second-rank-defence": "8/3k2r1/8/3B4/3K4/8/8/R7 w",
    "queen-against-two-knights": "8/3nk3/4n3/8/4K3/8/8/Q7 w",
    "useless-knights-pawn": "R7/P5k1/8/8/6P1/8/r7/4K3 w",
    "queen-against-rook-and-knights-pawn": "8/8/1k6/1p6/2r5/4K3/8/3Q4 w",
}
LEVEL, NODES, POSITIONS, LONGEST = 50, 20_000, 200, 60


def nearby(start: chess.Board, tests: list[str], chance: random.Random) -> Iterator[chess.Board]:
    scope, seen = rearrangements(tests, start, chance) or [start], {start.epd()}
    while True:
        board, shifts = (chance.choice(scope), chance.randint(0, 1)) if len(seen) % 2 else (start, chance.randint(1, 3))
        for _ in range(shifts):
            board = shifted(board, chance)
        if board.is_valid() and not board.is_game_over() and board.epd() not in seen:
            seen.add(board.epd())
            yield board


def truth(board: chess.Board) -> int:
    """For White, in centipawns."""
    outcome = 0 if board.is_stalemate() else -1 if board.is_checkmate() else referee.outcome(board)
    return (1000 * outcome if outcome is not None else referee.teachers_score(board) or 0) * (1 if board.turn else -1)


def converts(searcher: Searcher, start: chess.Board, won: int) -> bool:
    """Whether it still has the win when the material changes, against the judge's defence."""
    board = start.copy()
    while board.occupied.bit_count() == start.occupied.bit_count() and not board.is_game_over(claim_draw=True):
        if len(board.move_stack) == LONGEST:
            return False
        move = best_line(searcher, board, NODES).move if board.turn else None
        board.push(move or chess.Move.from_uci(teacher.score(board.fen())[1]))
    return not board.can_claim_draw() and truth(board) >= won


def examine(board: chess.Board, tests: list[str], taught: Searcher, won: int) -> Iterator[str]:
    score, (old, new) = truth(board), (best_line(each, board, NODES) for each in (usual.searcher, taught))
    if abs(score) < won and old.for_white > LEVEL:
        where = "inside" if inside(tests, [board]) else "outside"
        yield from [f"misjudged {where}", *[f"mended {where}"] * (new.for_white <= LEVEL)]
    if score < won:
        return
    yield "wins"
    if new.for_white <= LEVEL < old.for_white:
        kept = [converts(each, board, won) for each in (usual.searcher, taught)]
        yield "wins called level"
    elif board.turn and old.move and new.move and old.move != new.move:
        kept = [truth(_after(board, move)) >= won for move in (old.move, new.move)]
    else:
        return
    if kept[0] != kept[1]:
        yield (fate := "thrown away" if kept[0] else "saved")
        print(f"  {fate}: {board.fen()}, {old.san} {old.for_white}, {new.san} {new.for_white}")


def _after(board: chess.Board, move: chess.Move) -> chess.Board:
    following = board.copy()
    following.push(move)
    return following


program, tables, folder = sys.argv[1], Tablebases(sys.argv[2]), Path(sys.argv[3])
create_base(folder, "standard")
usual, total = Judge(Searcher(Evaluator(load_base("standard")), 4)), Counter[str]()
with TeacherProcess(Teacher(find_command(program), "nodes 50000")) as teacher:
    referee, boards = Judge(usual.searcher, teacher, tables), {name: chess.Board(fen) for name, fen in DRAWS.items()}
    misjudged = (name for name, board in boards.items() if best_line(usual.searcher, board, 300_000).for_white >= LEVEL)
    for name in islice(misjudged, 10):
        start, began = boards[name], time.perf_counter()
        lesson, won = find_lesson(Goal(start, nodes=300_000), name, usual), max(150, truth(start) + 100)
        with editing(str(folder)) as editor:
            editor.add({name: editor.text_for(lesson.draft)}, "teach")
        tests, taught = [test.text for test in lesson.case.tests], taught_with(usual, lesson.case)
        scores = f"{lesson.before.for_white:+d} to {lesson.lines[-1].for_white:+d}, truly {truth(start):+d}"
        print(f"{name}: {scores}, in {time.perf_counter() - began:.0f} s, when {tests}", flush=True)
        sample = islice(nearby(start, tests, random.Random(7)), POSITIONS)
        total += (counts := Counter(word for board in sample for word in examine(board, tests, taught, won)))
        print(f"  {dict(sorted(counts.items()))}", flush=True)
print(f"In all: {dict(sorted(total.items()))}")
