"""Print `casebase/ordinary.epd`, drawn from labelled self-play: python scripts/draw_ordinary.py DATA"""

import sys
from pathlib import Path

import numpy as np
from precedent.casebase.formats.datasets import read_samples
from precedent.cbr.board.samples import NO_RESULT, to_board

COUNT = 2000
DECIDED = 700  # centipawns

samples = read_samples([Path(sys.argv[1])])
samples = samples[(samples["result"] != NO_RESULT) & (abs(samples["score"]) < DECIDED)]
print(
    "# Quiet positions drawn at random from Precedent's quick self-play, in games that no shipped base was trained on."
)
print("# `ce` is model-labelled: the score of Stockfish 15.1 at depth 1, for the side to move.")
for sample in samples[np.random.default_rng(0).choice(len(samples), COUNT, replace=False)]:
    print(f"{to_board(sample).epd()} ce {int(sample['score']) * (-1 if sample['side'] else 1)};")
