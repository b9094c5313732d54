"""Whether textbook draws, each taught from one position, throw wins away, and whether they hold nearby:

python scripts/study_draws.py JUDGE SYZYGY FOLDER [helped]

`teach` is given the engine JUDGE and the tables only if `helped`. It takes those of DRAWS that `standard` misjudges
by half a pawn or more, and saves them in the new base FOLDER. Each is then tried on 200 positions with its material:
half are in its scope or one displaced piece from it, and half are up to three displaced pieces from the one taught.

Any change to a search loses a few wins by chance. So `standard` at twice the nodes is counted as a control, and each
win that a lesson throws away is tried again at a million nodes. Where it is drawn and the defender is to move, that
move is judged too.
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
from precedent.engine.lines import best_line
from precedent.engine.searcher import Searcher
from precedent.engine.tablebases import Tablebases
from precedent.tools.authoring.teaching.finding import find_lesson
from precedent.tools.authoring.teaching.judges import Judge
from precedent.tools.authoring.teaching.lessons import Goal, taught_with
from precedent.tools.authoring.teaching.sampling import inside, rearrangements, shifted
from precedent.tools.system.processes import find_command
from precedent.tools.training.teacher import Teacher, TeacherProcess

DRAWS = {
    "a-and-h-pawns": "R7/6k1/P4r2/8/7P/6K1/8/8 w",
    "queen-against-rook-and-bishops-pawn": "6k1/5p2/4r3/8/5K2/8/8/3Q4 w",
    "blocked-rooks-pawns": "6k1/7p/7P/8/4K3/4B3/8/8 w",
    "blocked-knights-pawns": "6k1/6p1/6P1/8/4K3/3B4/8/8 w",
    "buried-bishop": "8/6kB/6P1/8/4K3/8/8/8 w",
    "one-diagonal": "8/2bB4/2P5/6k1/4K3/5P2/8/8 w",
    "wrong-bishop-against-knights-pawn": "7k/6p1/8/7P/4K3/3B4/8/8 w",
    "opposite-bishops-wrong-rooks-pawn": "8/6k1/8/2b4P/2P1K3/3B4/8/8 w",
    "queen-against-rook-and-two-pawns": "6k1/6p1/5r1p/8/4K2P/8/8/3Q4 w",
    "rooks-pawn-on-the-seventh-and-h-pawn": "R7/P5k1/8/7P/8/8/r7/4K3 w",
}
LEVEL, NODES, DEEP_NODES, POSITIONS, LONGEST = 50, 20_000, 1_000_000, 200, 60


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


def converts(searcher: Searcher, nodes: int, start: chess.Board, won: int) -> bool:
    """Whether it still has the win when the material changes, against the judge's defence."""
    board = start.copy()
    while board.occupied.bit_count() == start.occupied.bit_count() and not board.is_game_over(claim_draw=True):
        if len(board.move_stack) == LONGEST:
            return False
        move = best_line(searcher, board, nodes).move if board.turn else None
        board.push(move or chess.Move.from_uci(teacher.score(board.fen())[1]))
    return not board.can_claim_draw() and truth(board) >= won


def fate(board: chess.Board, rival: Searcher, nodes: int, usual_nodes: int, won: int) -> str:
    """What becomes of a win when `rival` plays it in the place of `standard`."""
    players = ((usual.searcher, usual_nodes), (rival, nodes))
    old, new = (best_line(searcher, board, limit) for searcher, limit in players)
    if new.for_white <= LEVEL < old.for_white:
        kept = [converts(searcher, limit, board, won) for searcher, limit in players]
    elif board.turn and old.move and new.move and old.move != new.move:
        kept = [truth(_after(board, move)) >= won for move in (old.move, new.move)]
    else:
        return "same"
    return "same" if kept[0] == kept[1] else "thrown away" if kept[0] else "saved"


def holds(board: chess.Board, searcher: Searcher, nodes: int, won: int) -> bool:
    """Whether the defender's move keeps the draw."""
    return not (move := best_line(searcher, board, nodes).move) or truth(_after(board, move)) < won


def examine(board: chess.Board, tests: list[str], taught: Searcher, won: int) -> Iterator[str]:
    score = truth(board)
    if abs(score) < won and best_line(usual.searcher, board, NODES).for_white > LEVEL:
        where = "inside" if inside(tests, [board]) else "outside"
        yield from [f"misjudged {where}", *[f"mended {where}"] * (best_line(taught, board, NODES).for_white <= LEVEL)]
    if score < won and not board.turn:
        players = {"": (taught, NODES), "control ": (usual.searcher, 2 * NODES)}
        usually = holds(board, usual.searcher, NODES, won)
        yield "defences"
        for label, (searcher, nodes) in players.items():
            if holds(board, searcher, nodes, won) != usually:
                yield f"{label}defence {'spoiled' if usually else 'mended'}"
                print(f"  {label}defence {'spoiled' if usually else 'mended'}: {board.fen()}")
    if score >= won:
        found = fate(board, taught, NODES, NODES, won)
        yield from ("wins", found, f"control {fate(board, usual.searcher, 2 * NODES, NODES, won)}")
        if found == "thrown away":
            yield (deep := f"retried {fate(board, taught, DEEP_NODES, DEEP_NODES, won)}")
            print(f"  thrown away: {board.fen()}; {deep}")


def _after(board: chess.Board, move: chess.Move) -> chess.Board:
    following = board.copy()
    following.push(move)
    return following


program, tables, folder = sys.argv[1], Tablebases(sys.argv[2]), Path(sys.argv[3])
helped = sys.argv[4:] == ["helped"]
create_base(folder, "standard")
usual, total = Judge(Searcher(Evaluator(load_base("standard")), 4)), Counter[str]()
with TeacherProcess(Teacher(find_command(program), "nodes 50000")) as teacher:
    referee, boards = Judge(usual.searcher, teacher, tables), {name: chess.Board(fen) for name, fen in DRAWS.items()}
    misjudged = (name for name, board in boards.items() if best_line(usual.searcher, board, 300_000).for_white >= LEVEL)
    for name in misjudged:
        start, began = boards[name], time.perf_counter()
        lesson, won = (
            find_lesson(Goal(start, nodes=300_000), name, referee if helped else usual),
            max(150, truth(start) + 100),
        )
        with editing(str(folder)) as editor:
            editor.add({name: editor.text_for(lesson.draft)}, "teach")
        tests, taught = [test.text for test in lesson.case.tests], taught_with(usual, lesson.case)
        scores = f"{lesson.before.for_white:+d} to {lesson.lines[-1].for_white:+d}, truly {truth(start):+d}"
        print(f"{name}: {scores}, in {time.perf_counter() - began:.0f} s, when {tests}", flush=True)
        sample = islice(nearby(start, tests, random.Random(7)), POSITIONS)
        total += (counts := Counter(word for board in sample for word in examine(board, tests, taught, won)))
        print(f"  {dict(sorted(counts.items()))}", flush=True)
print(f"In all: {dict(sorted(total.items()))}")
