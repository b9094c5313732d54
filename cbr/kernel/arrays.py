"""A base as the kernel sees it: flat arrays, checked in Python beforehand and shared by every thread."""

from typing import Annotated

from ..components.view import LANES, MAX_TREES, Basis, Coefficients, Lanes, Weights
from ..native import I16, I32, U8, Array, Ref, Span, Struct, struct

PROFILE_LENGTH = 64
MAN_ROOTS = 7 * 64
# Prototypes lie in sets: one for each whole-board tree, one for the authored cases, and one for each root of a man.
AUTHORED_SET, FIRST_MAN_SET = MAX_TREES, MAX_TREES + 1
FAILS, HOLDS = ~0, ~1
RATIO_UNIT = 10_000  # stands for 100%

# The ways in which a case can hold for the side whose weights are being built. The next bit up is the other wing.
AS_US, AS_THEM = 1, 4

# What a group of learned trees may ask about. The groups lie in this order.
FORCES, PAWNS, ANYTHING = range(3)
GROUP_KINDS = 3

# What settles a slow test, if one thing alone does.
BY_PAWNS, BY_MATERIAL, BY_KINGS = range(3)
FILTERS = 3
BLOCK_WORDS = 4

Block = Annotated[Array[int], BLOCK_WORDS]  # part of a set of scopes: a bit for each
Profile = Annotated[Array[U8], PROFILE_LENGTH]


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
    whole: I16  # 1 if it covers all the component's terms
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
class TreeNode(Struct):
    """A node of a learned tree. It asks whether `word & mask` has at least `threshold` bits, where `word` numbers a
    word of a `View`. A leaf leads to itself, and its `mask` is `row + (bonus << 16)`.
    """

    mask: int
    word: I16
    threshold: I16
    no: I32  # the node for yes is the next


@struct
class Derivation(Struct):
    """A word of `View.derived`. It is `(source | partner) & region`, or, if there is an offset, as many bits as that
    has under the mask, less those of `minus`, plus the offset."""

    mask: int
    source: U8
    partner: U8
    region: U8
    minus: U8
    offset: I32


@struct
class TreeGroup(Struct):
    """A run of learned trees whose questions are all of one kind."""

    first: int
    stop: int
    reads_unary: int  # 1 if its questions may read `View.unary`
    stops: Span[U8]  # for each level: the tree from which all have ended
    derivations: Span[Derivation]


@struct
class ManFunction(Struct):
    """The weights of a case about one man, in `MAN_UNIT`s. See `components/men.py`."""

    flags: Annotated[Array[Array[I16]], 2, LANES]  # middlegame, endgame
    counts: Lanes  # eight for the middlegame, then eight for the endgame
    context: Lanes  # likewise


@struct
class ManTrees(Struct):
    """A tree for each kind of man on each square. A leaf's `mask` is the number of its function."""

    nodes: Span[TreeNode]  # the root for a man is number `64 * kind + square`
    functions: Span[ManFunction]
    pawn_levels: int
    piece_levels: int


@struct
class ManRule(Struct):
    """An authored case about one man, for one square."""

    first_test: I32
    stop_test: I32
    function: I32  # which is also its place among the authored cases about one man


@struct
class Prototype(Struct):
    """One position of a case, for retrieval by distance."""

    profile: Profile
    case: int  # an authored case's scope, a whole-board case's leaf, or the function of a case about one man


@struct
class CompiledBase(Struct):
    """A whole base. Read-only, so every thread shares one."""

    root: Weights
    basis: Basis
    basis_and_root: Basis  # the same, with the root function in the last two lanes if `root_in_lanes`
    measurements: Span[Measurement]
    nodes: Span[Node]
    filters: Annotated[Array[Filter], FILTERS]
    every_scope: Span[Block]
    man_rules: Span[ManRule]
    man_rule_starts: Span[I32]  # by root
    man_tests: Span[TreeNode]  # each leads nowhere, and its `no` is the answer that it needs
    man_functions: Span[ManFunction]
    scopes: Span[Scope]
    effects: Span[Effect]
    changes: Span[Change]
    takes_sides: int  # 1 if scores depend on which side the engine plays
    tree_nodes: Span[TreeNode]  # the roots come first
    on_forces: Ref[TreeGroup]
    on_pawns: Ref[TreeGroup]
    on_anything: Ref[TreeGroup]
    coefficients: Span[Coefficients]  # by row
    men: Ref[ManTrees]
    full_rows: Span[Weights]  # only for learned format 1; see `full_rows.py`
    root_in_lanes: int  # 1 if the last two lanes hold the root function exactly
    turn_key: (
        int  # not 0 if a learned tree asks whose move it is, so that a pawn-hash entry serves only one side to move
    )
    nearest: int  # 1 to retrieve by distance instead
    profile_features: Span[I16]
    profile_scales: Span[I16]
    prototypes: Span[Prototype]
    prototype_starts: Span[I32]  # where each set starts: see `AUTHORED_SET`
