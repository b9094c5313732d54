"""A base as the kernel sees it: flat arrays, checked in Python beforehand and shared by every thread."""

from typing import Annotated

from ..codes import TREES
from ..components import PLACEMENT
from ..components.piece_terms import Counts
from ..components.view import FAST_LANES, MAX_COMPONENTS, MAX_TERMS, SLOW_LANES, Weights
from ..native import F32, I8, I16, I32, U8, Array, Span, Struct, struct

PROFILE_LENGTH = 64
HOLDS = 1  # the node at which a list of no tests starts
RATIO_UNIT = 10_000  # stands for 100%

# The ways in which a case can hold for the side whose weights are being built. The next bit up is the other wing.
AS_US, AS_THEM = 1, 4

# The keys of the caches of authored trees. All the questions of one such tree are settled by one of these.
BY_PAWNS, BY_MATERIAL, BY_KINGS = range(3)
KEYS = 3
BLOCK_WORDS = 4

Block = Annotated[Array[int], BLOCK_WORDS]  # part of a set of scopes: a bit for each
Profile = Annotated[Array[U8], PROFILE_LENGTH]
FastRatios = Annotated[Array[F32], FAST_LANES]
SlowRatios = Annotated[Array[F32], SLOW_LANES]
Squares = Annotated[Array[Array[I8]], len(PLACEMENT), 2]  # by kind and square, and then by phase
CARRY = 256  # centipawns
PieceFunction = Counts  # by term: a packed weight, in `PIECE_UNIT`s
TABLE_UNIT = 3200  # of these make a centipawn in a table of weights
TermTable = Annotated[Array[Array[I32]], MAX_TERMS, 2]  # by term and phase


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
class CompiledQuestion(Struct):
    """Its answer is `feature - minus`, held between `low` and `high`."""

    feature: Measurement
    minus: Measurement
    low: int
    high: int
    answer_count: I32  # or 0 if the answers are too many to list
    shift: I16  # listed answers lie `1 << shift` apart
    has_minus: I16


@struct
class Node(Struct):
    """It asks one question. Its children lie together, in the order of their answers."""

    value: I32  # what a walk that ends here has found: whether tests hold, a set of scopes, or a list of `PieceRule`s
    question: I32
    first_child: I32
    child_count: I32


@struct
class Trees(Struct):
    nodes: Span[Node]
    questions: Span[CompiledQuestion]
    answers: Span[int]  # by node: the one that leads to it. Needed only where some answers have no child
    nearest: int  # 1 if such an answer goes on to the child whose own differs least


@struct
class Scope(Struct):
    """One wing of one case's `when`. Scopes lie in the order they apply."""

    key: int  # its share of a stack's signature; 0 if the case changes nothing
    slow: I32  # the first node of the slow tests that the trees do not decide
    fast: I32
    case: I32
    mirrored: U8
    exclusive: U8  # of the exclusive scopes that hold for a colour, only the last is retrieved
    placeless: U8  # it has no position, as a style has none, so even retrieval by distance goes by its tests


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
    takes_back: I32  # 1 if it only switches a learned case off
    table: I32  # the number of its table of weights, or -1
    table_bonus: I32  # in grains


@struct
class PatternFunction(Struct):
    """What a learned case and all those above it in its tree come to. A search waits on memory for these, so a square's
    centipawns are held in bytes."""

    ratios: Ratios
    squares: Squares


@struct
class PatternTotals(Struct):
    """The rest of what a learned case and those above it come to."""

    bonus: I32
    scale: I32


@struct
class PieceRule(Struct):
    """A case about one piece, in the list of some leaves."""

    tests: I32  # the first node of those that are left
    case: I32  # its number among the cases about one piece
    next: I32  # or 0 at the end of the list


@struct
class Prototype(Struct):
    """One position of a case, for retrieval by distance."""

    profile: Profile
    scope: int


@struct
class CompiledBase(Struct):
    """A whole base. Read-only, so every thread shares one."""

    root: Weights
    largest_weights: Annotated[Array[int], MAX_COMPONENTS]  # of the root, in each component
    unchanged: Ratios  # all 1
    weightless: int  # a bit for each component that the root weighs at nothing, so that it need not be counted
    # Learned cases. A case's number is that of its node, and the roots come first.
    learned: Trees
    tree_reads: Span[CompiledQuestion]  # between them, these tell all that a tree can ask
    first_reads: Annotated[Array[int], TREES + 1]  # by tree
    scaled_trees: int  # a bit for each in which some case has a scale
    pattern_functions: Span[PatternFunction]
    pattern_totals: Span[PatternTotals]
    carries: Span[Squares]  # by case: the `CARRY`s that its squares' bytes cannot hold; empty if no case has any
    # Authored cases.
    authored: Trees
    roots: Span[I32]
    first_roots: Annotated[Array[int], KEYS + 1]  # by key
    scope_sets: Span[Block]  # the first set has every scope
    set_blocks: int  # how many make one set
    scopes: Span[Scope]
    effects: Span[Effect]
    changes: Span[Change]
    tables: Span[TermTable]
    takes_sides: int  # 1 if scores depend on which side the engine plays
    # Cases about one piece, whose tree lies among the authored ones.
    piece_root: int
    piece_squares: Annotated[Array[int], 7]  # by kind: where any case applies
    piece_rules: Span[PieceRule]
    piece_functions: Span[PieceFunction]
    # Retrieval by distance.
    nearest: int  # 1 if it takes the place of the authored trees
    profile_features: Span[Measurement]
    profile_scales: Span[I16]
    prototypes: Span[Prototype]
