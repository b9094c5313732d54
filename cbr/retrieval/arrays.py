"""A base as the kernel sees it: flat arrays, checked in Python beforehand and shared by every thread."""

from typing import Annotated

from ..native import I8, I16, I32, U8, Array, Span, Struct, struct
from ..view import MAX_COMPONENTS, Weights

MAX_TREES = 3
PROFILE_LENGTH = 64
FAILS, HOLDS = ~0, ~1

# How a feature is measured.
COUNT, KING_DISTANCE, MATERIAL, OPPOSITE_BISHOPS = range(4)

# How a change acts on weights.
RESTART, MULTIPLY, ASSIGN, ADD = range(4)
RATIO_UNIT = 10_000  # stands for 100%

# The ways in which a case can hold for the side whose weights are being built.
AS_US, AS_US_MIRRORED, AS_THEM, AS_THEM_MIRRORED = 1, 2, 4, 8

# What a case can ask the search to look at more deeply.
EXTEND_CHECKS, EXTEND_RECAPTURES, EXTEND_PASSED_PAWNS = 1, 2, 4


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
class Correction(Struct):
    """What a learned case does, in one cache line."""

    gains: Annotated[Array[Array[I8]], 2, MAX_COMPONENTS]  # for us and them, in 128ths of each component
    middlegame_bonus: I16
    endgame_bonus: I16


@struct
class Precedent(Struct):
    """One position of a case, for retrieval by distance."""

    profile: Annotated[Array[I16], PROFILE_LENGTH]
    scope: int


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
    trees: Span[I32]  # the node at which each learned tree starts; its answers are places in `corrections`
    corrections: Span[Correction]
    correction_limit: int
    nearest: int  # 1 to retrieve by distance instead
    profile_features: Span[I16]
    profile_scales: Span[I16]
    precedents: Span[Precedent]
