"""The numbers by which the model and the kernel both know kinds of feature, change and hint."""

# How a feature is measured.
COUNT, STEPS, MATERIAL, OPPOSITE_BISHOPS, KLING_HORWITZ, RELATED_COUNT, CUT_OFF, OPPOSITION, ONE_WING = range(9)
KING_TIME, QUEENING_TIME = 9, 10
BITS = 11  # some bits of one word of a view, as they stand; only the index asks for these

# The forest of learned cases. A tree costs time at every leaf of the search, so each has one job.
TREES = 9
FAST_TREE = 8  # the only one that may ask what the pawn hash cannot hold, such as whose move it is
SQUARE_TREES = 7  # only the first so many have cases that place pieces

# How a change acts on weights. `DIVIDE` takes back a learned percentage.
RESTART, MULTIPLY, ASSIGN, ADD, DIVIDE = range(5)

# What a case can ask the search to look at more deeply.
EXTEND_CHECKS, EXTEND_RECAPTURES, EXTEND_PASSED_PAWNS = 1, 2, 4
EXTENSIONS = 7
# What it can name as the target of our plan.
TARGET_KING, TARGET_TRAPPED_PIECE, TARGET_PINNED_PIECE, TARGET_PASSED_PAWN = 8, 16, 32, 64
TARGETS = TARGET_KING | TARGET_TRAPPED_PIECE | TARGET_PINNED_PIECE | TARGET_PASSED_PAWN
# And that its scale is a half or less, which says that the position is drawish.
DRAWISH = 128
# And that we cannot win. The hash table has no room for this bit, so it goes with the one before.
DRAWN = 256


MAX_WEIGHT = 5000
"""In centipawns. It keeps every sum inside its half of a packed word."""
