"""How often the reason for a losing move names the motif that Lichess gives its puzzle:

python scripts/study_motifs.py PUZZLES HALF COUNT

PUZZLES is Lichess's CSV, compressed by xz. HALF is 0 or 1, for the file's first or second half: the rules were written
on 0. COUNT puzzles of each motif are reviewed as `review` would, from the position before the losing move.
"""

import csv
import lzma
import sys
from collections import Counter

import chess
from check_reasons import false_motifs
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.searcher import Searcher
from precedent.tools.coach.reviews import review_game

THEMES = {"fork": "fork", "pin": "pin", "skewer": "skewer", "discoveredAttack": "discovered attack"}

searcher, half, count = Searcher(Evaluator(load_base("standard")), 4), int(sys.argv[2]), int(sys.argv[3])
with lzma.open(sys.argv[1], "rt") as file:
    rows = list(csv.DictReader(file))
rows = rows[len(rows) // 2 :] if half else rows[: len(rows) // 2]
tally = Counter[str]()
for theme, name in THEMES.items():
    own, hits = [row for row in rows if theme in row["Themes"].split()][:count], 0
    for row in own:
        game = chess.Board(row["FEN"])
        game.push_uci(row["Moves"].split()[0])
        (step,) = review_game(game, [searcher], 30_000, None, None, lambda _: None)
        named = [motif.name for motif in step.reason.motifs] if step.fault else []
        hits += name in named
        wrong = false_motifs(step) if named else []
        untagged = [each for tag, each in THEMES.items() if each in named and tag not in row["Themes"].split()]
        tally.update(puzzles=1, hits=name in named, false=bool(wrong), untagged=bool(untagged))
        if name not in named or wrong:
            line = step.after.board.variation_san(map(chess.Move.from_uci, row["Moves"].split()[1:]))
            print(f"{name} {wrong or ''}| {step.after.board.board_fen()} | {line} | {step.fault and step.reason.text}")
    print(f"== {name}: named in {hits} of {len(own)}", flush=True)
right, false, extra = (f"{tally[key] / tally['puzzles']:.1%}" for key in ("hits", "false", "untagged"))
print(f"== Named in {right}. One that is not on the board in {false}, and one that Lichess lacks in {extra}.")
