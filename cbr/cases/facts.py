"""What is known of a learned case besides its function."""

import numpy as np

from ..board.samples import SAMPLE

NO_SOURCE = -1
FACTS = np.dtype(
    [
        ("support", "<u4"),  # about how many times the training positions reached it
        ("games", "<u4"),  # how many of an archive's games did
        ("source", "<i4"),  # the game of its position, or NO_SOURCE
        ("usual", "<i8", 5),  # for each kind from the knight up: where ours often stands in those games
        ("us", "u1"),  # in its position
        ("position", SAMPLE),
    ]
)
