"""How often `teach` takes, where `standard` and a stronger engine disagree, and whether its lessons hold:

python scripts/study_teaching.py TEACHER FOLDER COUNT NODES

The positions are drawn from the shipped games, with a fixed seed. Each lesson is saved in the new base FOLDER.
"""

import random
import subprocess
import sys
from pathlib import Path

from precedent.casebase.formats.archives import SHIPPED_ARCHIVE, part_paths, read_part
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.searcher import Searcher
from precedent.tools.archive.records import board_of
from precedent.tools.authoring.lines import best_line
from precedent.tools.processes import OWN_COMMAND, find_command
from precedent.tools.training.teacher import Teacher, TeacherProcess

LEAST_GAP = 20  # centipawns between the two moves, by the teacher

program, folder, count, nodes = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])
subprocess.run([*OWN_COMMAND, "init", folder], check=True)
games = [game for path in part_paths(SHIPPED_ARCHIVE) for game in read_part(path) if len(game.moves) > 80]
chance, searcher, tried, taken = random.Random(1), Searcher(Evaluator(load_base("standard")), 4), 0, []
with TeacherProcess(Teacher(find_command(program), "nodes 50000")) as teacher:
    while tried < count:
        game = chance.choice(games)
        board = board_of(game, chance.randrange(16, len(game.moves) // 2)).copy(stack=False)
        (score, best), own = teacher.score(board.fen()), best_line(searcher, board, nodes).move
        if score is None or abs(score) > 300 or not own or own.uci() == best:
            continue
        after = board.copy()
        after.push(own)
        if score + (teacher.score(after.fen())[0] or 0) < LEAST_GAP:
            continue
        tried += 1
        words = ["teach", board.fen(), "--best", best, "--base", folder, "--name", f"lesson-{tried}", "--nodes", nodes]
        done = subprocess.run([*OWN_COMMAND, *map(str, words), "--teacher", program], capture_output=True, text=True)
        print(tried, board.fen(), best, done.stdout or done.stderr, flush=True)
        taken += [] if done.returncode else [(board, best)]
searcher = Searcher(Evaluator(load_base(folder)), 16)
held = sum(str(best_line(searcher, board, 10 * nodes).move) == best for board, best in taken)
print(f"{len(taken)} of {tried} lessons took, and {held} of those hold at {10 * nodes:,} nodes.")
