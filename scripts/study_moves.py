"""How often `teach` takes a sound move that `standard` does not play, and whether the lesson holds at depth:

python scripts/study_moves.py TEACHER GAMES FOLDER COUNT

Positions are drawn from the file GAMES with a fixed seed. TEACHER only chooses the moves: `teach` is not given it.
Each lesson is taught at 100,000 nodes, saved in the new base FOLDER, and tried at a million with all the others.
"""

import random
import sys
import time
from pathlib import Path

import chess
from precedent.casebase.editing.editor import create_base, editing
from precedent.casebase.games.positions import read_sample
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.lines import best_line
from precedent.engine.searcher import Searcher
from precedent.tools.authoring.teaching.finding import find_lesson
from precedent.tools.authoring.teaching.judges import Judge
from precedent.tools.authoring.teaching.lessons import Goal, NoLessonError
from precedent.tools.system.processes import find_command
from precedent.tools.training.teacher import Teacher, TeacherProcess

SOUND, DECIDED = 30, 300  # centipawns
TAUGHT_AT, TRIED_AT = 100_000, 1_000_000

program, games, folder, count = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4])
create_base(folder, "standard")
# Two lessons in one position could not both hold.
chance, boards = random.Random(7), list({board.epd(): board for board in read_sample(games, 2000)}.values())
chance.shuffle(boards)
judge, tried, taken, seconds = Judge(Searcher(Evaluator(load_base("standard")), 4)), 0, [], []
with TeacherProcess(Teacher(find_command(program), "nodes 200000", lines=4)) as teacher:
    for board in (each.copy(stack=False) for each in boards if each.fullmove_number > 8 and not each.is_game_over()):
        scored = teacher.lines(board.fen(), " ".join(move.uci() for move in board.legal_moves))
        best, own = max((score for score, _ in scored), default=DECIDED), best_line(judge.searcher, board, TAUGHT_AT)
        sound = [chess.Move.from_uci(line.split()[0].decode()) for score, line in scored if score >= best - SOUND]
        if abs(best) >= DECIDED or not (others := [move for move in sound if move != own.move]):
            continue
        # A line may be left from an early iteration, so the move is searched again on its own.
        move = chance.choice(others)
        again = teacher.lines(board.fen(), move.uci())
        if not again or again[0][0] < (teacher.score(board.fen())[0] or 0) - SOUND:
            continue
        began, tried = time.perf_counter(), tried + 1
        try:
            lesson = find_lesson(Goal(board, move, nodes=TAUGHT_AT), f"move-{tried}", judge)
            with editing(str(folder)) as editor:
                editor.add({lesson.case.name: editor.text_for(lesson.draft)}, "teach")
            taken.append((board, move))
        except NoLessonError as error:
            print(f"{board.fen()} {board.san(move)}: {error}", flush=True)
        seconds.append(time.perf_counter() - began)
        if tried == count:
            break
searcher = Searcher(Evaluator(load_base(folder)), 16)
held = sum(best_line(searcher, board, TRIED_AT).move == move for board, move in taken)
print(f"{len(taken)} of {tried} lessons took, and {held} of those hold at {TRIED_AT:,} nodes.")
print(f"A lesson took {sum(seconds) / tried:.1f} s on average, and {max(seconds):.1f} s at most.")
