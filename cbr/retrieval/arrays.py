"""A base as the kernel sees it: flat arrays, checked in Python beforehand and shared by every thread."""

from typing import Annotated

from ..native import I16, I32, U8, Array, Span, Struct, struct
from ..view import MAX_TREES, Row, Weights

PROFILE_LENGTH = 64
FAILS, HOLDS = ~0, ~1

# How a feature is measured.
COUNT, KING_DISTANCE, MATERIAL, OPPOSITE_BISHOPS, KLING_HORWITZ = range(5)

# How a change acts on weights.
RESTART, MULTIPLY, ASSIGN, ADD = range(4)
RATIO_UNIT = 10_000  # stands for 100%

# The ways in which a case can hold for the side whose weights are being built. The next bit up is the other wing.
AS_US, AS_THEM = 1, 4

# What a case can ask the search to look at more deeply.
EXTEND_CHECKS, EXTEND_RECAPTURES, EXTEND_PASSED_PAWNS = 1, 2, 4
EXTENSIONS = 7
# What it can name as the target of our plan.
TARGET_KING, TARGET_TRAPPED_PIECE, TARGET_PINNED_PIECE, TARGET_PASSED_PAWN = 8, 16, 32, 64

Profile = Annotated[Array[U8], PROFILE_LENGTH]
THRESHOLD_BITS = 7
THRESHOLD_OFFSET = 64


@struct
class Measurement(Struct):
    """A feature. Most count `(source | partner) & region & mask`; the first three number words of a `View`."""

    mask: int
    method: I16
    source: I16
    partner: I16
    region: I16


@struct
class Node(Struct):
    """Asks whether `feature - minus >= threshold`. A negative branch `b` ends the walk with the answer `~b`."""

    feature: I16
    minus: I16  # feature 0 is always zero
    threshold: I32
    branches: Annotated[Array[I32], 2]  # no, yes


@struct
class Scope(Struct):
    """One wing of one case's `when`, split by how fast the answers change. Scopes lie in the order they apply."""

    slow: I32
    fast: I32
    case: I32
    mirrored: U8
    exclusive: U8  # of the exclusive scopes that hold for a colour, only the last is retrieved
    placeless: U8  # it has no position, as a style has none, so even retrieval by distance goes by its tests


@struct
class Change(Struct):
    action: I16
    roles: I16
    first: I16
    stop: I16
    middlegame: I32
    endgame: I32


@struct
class Effect(Struct):
    """What an authored case does."""

    first_change: I32
    stop_change: I32
    scale: I32
    bonus: I32
    hints: I32


@struct
class Fork(Struct):
    """A node of a learned tree, complete in itself. It asks whether a count like a `Measurement`'s, less the count
    of the word `minus`, reaches a threshold. A leaf leads to itself, and its `mask` is `row + (bonus << 16)`.
    """

    mask: int
    source: U8
    partner: U8
    region: U8
    minus: U8
    link: I32  # the offset threshold, and above it the fork for no; the next is for yes


@struct
class Precedent(Struct):
    """One position of a case, for retrieval by distance."""

    profile: Profile
    case: int  # an authored case's scope, or a learned case's leaf


@struct
class Casebook(Struct):
    root: Weights
    measurements: Span[Measurement]
    nodes: Span[Node]
    index: int  # the node at which the index starts; its answers are places in `candidates`
    candidates: Span[I32]  # lists of scopes, each ended by -1
    scopes: Span[Scope]
    effects: Span[Effect]
    changes: Span[Change]
    takes_sides: int  # 1 if scores depend on which side the engine plays
    forks: Span[Fork]
    trees: Annotated[Array[I32], MAX_TREES]  # the fork at which each starts
    rows: Span[Row]
    turn_key: int  # not 0 if a learned tree asks whose move it is, so that a memo serves only one side to move
    nearest: int  # 1 to retrieve by distance instead
    profile_features: Span[I16]
    profile_scales: Span[I16]
    precedents: Span[Precedent]
    shelves: Annotated[Array[I32], MAX_TREES + 2]  # where each tree's precedents start, then the authored ones
