"""The scale of search scores: centipawns, with mates at the far ends."""

from ..cbr.native import inline

MAX_PLY = 128
MAX_DEPTH = 120
MATE = 32_000
INFINITE = MATE + 1
NO_SCORE = MATE + 2
MATE_BOUND = MATE - 2 * MAX_PLY


@inline
def is_mate(score: int) -> bool:
    return abs(score) >= MATE_BOUND
