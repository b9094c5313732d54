"""A base as the kernel sees it: flat arrays, checked in Python beforehand and shared by every thread."""

from typing import Annotated

from ..components import PLACEMENT
from ..components.piece_terms import LANES as MAN_LANES
from ..components.piece_terms import Lanes
from ..components.view import FAST_LANES, MAX_COMPONENTS, MAX_TERMS, SLOW_LANES, Weights
from ..native import F32, I8, I16, I32, U8, Array, Span, Struct, struct

PROFILE_LENGTH = 64
MAN_ROOTS = 7 * 64
ANY_FUNCTION = -1
FAILS, HOLDS = ~0, ~1
RATIO_UNIT = 10_000  # stands for 100%

# The ways in which a case can hold for the side whose weights are being built. The next bit up is the other wing.
AS_US, AS_THEM = 1, 4

# What settles a slow test, if one thing alone does.
BY_PAWNS, BY_MATERIAL, BY_KINGS = range(3)
FILTERS = 3
BLOCK_WORDS = 4

Block = Annotated[Array[int], BLOCK_WORDS]  # part of a set of scopes: a bit for each
Profile = Annotated[Array[U8], PROFILE_LENGTH]
FastRatios = Annotated[Array[F32], FAST_LANES]
SlowRatios = Annotated[Array[F32], SLOW_LANES]
Squares = Annotated[Array[Array[I8]], len(PLACEMENT), 2]  # by kind and square, and then by phase
CARRY = 256  # centipawns


@struct
class Ratios(Struct):
    """What each part's sum is multiplied by."""

    fast: FastRatios
    slow: SlowRatios


@struct
class Measurement(Struct):
    """A feature. Most count `(source | partner) & region & mask`; the first three number sets, for `squares_of`."""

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
    """One wing of one case's `when`. Scopes lie in the order they apply."""

    key: int  # its share of a stack's signature; 0 if the case changes nothing
    slow: I32  # the first node of the slow tests that no `Filter` covers
    fast: I32
    case: I32
    mirrored: U8
    exclusive: U8  # of the exclusive scopes that hold for a colour, only the last is retrieved
    placeless: U8  # it has no position, as a style has none, so even retrieval by distance goes by its tests


@struct
class Column(Struct):
    """One test in a `Filter`. Its value is a feature's, or one rank of a set of squares, or else a formula's 0 or 1."""

    feature: I32
    word: I16  # of a `View`, if the value is a rank
    shift: I16
    formula: I32  # its first node
    most: I32  # greater values are treated as this one
    first: I32  # the block at which its set for a value of 0 starts; the sets for greater values follow


@struct
class Filter(Struct):
    """The index for one key (pawns, material or kings): for each test and value, the set of scopes that allow it."""

    columns: Span[Column]
    sets: Span[Block]


@struct
class Change(Struct):
    action: I16
    roles: I16
    component: I16
    first_part: I16  # a percentage on whole parts gives them here, and need not reach the weights
    stop_part: I16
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
class PatternFunction(Struct):
    """What a learned case and all those above it in its tree come to. A search waits on memory for these, so a square's
    centipawns are held in bytes."""

    ratios: Ratios
    squares: Squares


@struct
class PatternNode(Struct):
    """A learned case, or a tree's root. Its children lie together, in the order of their keys."""

    key: int
    first_child: I32
    stop_child: I32
    bonus: I32  # like its function, this and the next include those of the cases above it
    scale: I32


@struct
class ManTest(Struct):
    """Asks whether `word & mask` has at least `threshold` bits, where `word` numbers a word of a `View`.

    `next` is the node for no, which that for yes follows. A leaf has a `next` of 0, and its `mask` is the number of
    its function.
    """

    mask: int
    word: I16
    threshold: I16
    next: I32


@struct
class ManFunction(Struct):
    """The weights of a case about one piece, in `MAN_UNIT`s. See `components/men.py`."""

    flags: Annotated[Array[Array[I16]], 2, MAN_LANES]  # middlegame, endgame
    counts: Lanes  # eight for the middlegame, then eight for the endgame
    context: Lanes  # likewise


@struct
class ManRule(Struct):
    """An authored case about one piece, for one square."""

    tests: I32  # their first node
    function: I32  # which is also its index among the authored cases about one piece
    replaces: I32  # the function of the learned case that it stands in for, or `ANY_FUNCTION`, or 0 for none


@struct
class Prototype(Struct):
    """One position of a case, for retrieval by distance."""

    profile: Profile
    scope: int


@struct
class OlderRow(Struct):
    weights: Annotated[Array[Array[I32]], MAX_TERMS, 2]  # by term and phase; see `older.py` for the unit


@struct
class OlderLeaf(Struct):
    row: I32
    bonus: I32  # in grains


@struct
class OlderTrees(Struct):
    """The cases of learned formats 1 to 3."""

    roots: Span[I32]  # of the trees about the whole board, among the base's `nodes`
    leaves: Span[OlderLeaf]
    rows: Span[OlderRow]
    man_nodes: Span[ManTest]  # the root for a piece is number `64 * kind + square`
    man_functions: Span[ManFunction]


@struct
class CompiledBase(Struct):
    """A whole base. Read-only, so every thread shares one."""

    root: Weights
    largest_weights: Annotated[Array[int], MAX_COMPONENTS]  # of the root, in each component
    unchanged: Ratios  # all 1
    measurements: Span[Measurement]
    nodes: Span[Node]
    filters: Annotated[Array[Filter], FILTERS]
    every_scope: Span[Block]
    man_rules: Span[ManRule]
    man_rule_starts: Span[I32]  # by root
    man_functions: Span[ManFunction]
    scopes: Span[Scope]
    effects: Span[Effect]
    changes: Span[Change]
    takes_sides: int  # 1 if scores depend on which side the engine plays
    patterns: Span[PatternNode]  # the roots come first
    pattern_functions: Span[PatternFunction]
    carries: Span[Squares]  # by case: the `CARRY`s that its squares' bytes cannot hold; empty if no case has any
    turn_cases: Annotated[Array[int], 2]  # for the side that waits, and for the side to move
    older: OlderTrees
    nearest: int  # 1 to retrieve by distance instead
    profile_features: Span[I16]
    profile_scales: Span[I16]
    prototypes: Span[Prototype]
