"""A base as the kernel sees it: flat arrays, checked in Python beforehand and shared by every thread."""

from typing import Annotated

from ..components.view import MAX_TREES, Basis, Coefficients, Weights
from ..native import I16, I32, U8, Array, Ref, Span, Struct, struct

PROFILE_LENGTH = 64
FAILS, HOLDS = ~0, ~1
RATIO_UNIT = 10_000  # stands for 100%

# The ways in which a case can hold for the side whose weights are being built. The next bit up is the other wing.
AS_US, AS_THEM = 1, 4

# What a group of learned trees may ask about. The groups lie in this order.
FORCES, PAWNS, ANYTHING = range(3)
GROUP_KINDS = 3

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
class Prototype(Struct):
    """One position of a case, for retrieval by distance."""

    profile: Profile
    case: int  # an authored case's scope, or a learned case's leaf


@struct
class CompiledBase(Struct):
    """A whole base. Read-only, so every thread shares one."""

    root: Weights
    basis: Basis
    basis_and_root: Basis  # the same, with the root function in the last two lanes
    measurements: Span[Measurement]
    nodes: Span[Node]
    index: int  # the node at which the index starts; its answers are places in `candidates`
    candidates: Span[I32]  # lists of scopes, each ended by -1
    scopes: Span[Scope]
    effects: Span[Effect]
    changes: Span[Change]
    takes_sides: int  # 1 if scores depend on which side the engine plays
    tree_nodes: Span[TreeNode]  # the roots come first
    on_forces: Ref[TreeGroup]
    on_pawns: Ref[TreeGroup]
    on_anything: Ref[TreeGroup]
    coefficients: Span[Coefficients]  # by row
    full_rows: Span[Weights]  # only for learned format 1; see `full_rows.py`
    root_in_lanes: int  # 1 if the last two lanes hold the root function exactly
    turn_key: (
        int  # not 0 if a learned tree asks whose move it is, so that a pawn-hash entry serves only one side to move
    )
    nearest: int  # 1 to retrieve by distance instead
    profile_features: Span[I16]
    profile_scales: Span[I16]
    prototypes: Span[Prototype]
    prototype_starts: Annotated[Array[I32], MAX_TREES + 2]  # where each tree's prototypes start, then the authored ones
