"""The scale of search scores: centipawns, then wins known from tablebases, and mates at the far ends."""

from ...cbr.native import inline

MAX_PLY = 128
MAX_DEPTH = 120
MATE = 32_000
INFINITE = MATE + 1
NO_SCORE = MATE + 2
MATE_BOUND = MATE - 2 * MAX_PLY
TABLEBASE_WIN = MATE_BOUND - MAX_PLY - 1  # less the plies to the position that is in the tables
DECIDED = TABLEBASE_WIN - 2 * MAX_PLY


@inline
def is_decided(score: int) -> bool:
    """A proven win or loss, which no margin may be added to."""
    return abs(score) >= DECIDED
