"""What one thread keeps while it evaluates: the views, the cases retrieved, and its caches."""

from typing import Annotated

from ..components.view import LANES, MAX_TERMS, MAX_TREES, Coefficients, SlowParts, View, Weights
from ..native import I16, I32, U8, Array, Ref, Span, Struct, struct
from .arrays import FILTERS, PROFILE_LENGTH, Block, CompiledBase

PAWN_HASH_SLOTS = 8192
FUNCTION_SLOTS = 512
ROW_SUM_SLOTS = 512
PAWN_CASE_BITS = 12
SUM_BITS = 12
SUM_SLOTS = 1 << SUM_BITS  # for each of two groups of trees
MOST_CACHED_MATCHES = 17
NO_FUNCTION = -1
TOO_MANY = -1
SCRAMBLE = 0x2545F4914F6CDD1D  # an odd multiplier, for hashing

Places = Annotated[Array[I32], 16]  # for each of some men: his node in a tree, and in the end his function


@struct
class PawnEntry(Struct):
    """An entry of the pawn hash: all that follows from one arrangement of pawns, kings and material."""

    key: int
    learned_bonus: I32  # for White
    slow_correction: I32  # what the learned cases add to the slow terms, for White and in grains
    signature: int  # of the authored cases that hold here and have no fast tests
    weighed_with: int  # the signature of the function behind the next two, which serve no other
    slow_change: int  # what it adds to the slow terms, for White and in grains
    drawishness_changes: Annotated[Array[int], 2]
    length: I32  # or TOO_MANY
    matches: Annotated[Array[I32], MOST_CACHED_MATCHES]  # those whose fast tests remain to be run
    slow_parts: Annotated[Array[SlowParts], 2]
    coefficients: Annotated[Array[Coefficients], 2]  # summed over the learned cases


@struct
class CachedSum(Struct):
    """The sum of the cases reached in one group of trees. Its key changes far less often than a pawn-hash entry's."""

    coefficients: Annotated[Array[Coefficients], 2]
    key: Annotated[Array[int], 2]
    bonus: int  # for White
    filled: int
    padding: Annotated[Array[int], 4]  # keeps the next on a cache line


@struct
class PawnCases(Struct):
    """The cases of the pawns, whose trees ask only about pawns. The weights that need no square come summed."""

    counts: Annotated[Array[Array[I16]], 2, LANES]
    context: Annotated[Array[Array[I16]], 2, LANES]
    functions: Annotated[Array[Array[I32]], 2, 8]  # by colour, in the order of the pawns' squares in its view
    key: Annotated[Array[int], 2]  # White's pawns, and the complement of Black's, which no empty entry has
    padding: Annotated[Array[int], 6]


@struct
class Function(Struct):
    """What a stack of cases does to the root function."""

    signature: int
    scale: int
    bonus: int  # for White
    hints: Annotated[Array[int], 2]  # by the side to move
    changed: Annotated[Array[int], 2]  # by colour: a bit for each component
    differences: Annotated[Array[Array[int]], 2, MAX_TERMS]  # from the root's weights, in those components only


@struct
class SetCache(Struct):
    """Recent answers of one `Filter`."""

    keys: Span[int]  # by slot, of which there are a power of two
    sets: Span[Block]  # by slot and colour


@struct
class RowSum(Struct):
    """One side's differences with the rows of its cases added, for learned format 1."""

    key: int
    weights: Weights


@struct
class EvalState(Struct):
    compiled: Ref[CompiledBase]
    own: int  # the colour that the engine is playing
    stack: Span[I32]  # the matches retrieved: each is `(scope << 1) | colour`, the colour being `us`
    stack_length: int
    signature: int  # of the stack, which is filled only when it is needed; 0 if no case changes anything
    set_caches: Annotated[Array[SetCache], FILTERS]
    changed: Annotated[Array[int], 2]  # the components that differ from the root's; the views have the differences
    pawn_entry: Ref[PawnEntry]
    # The rest of the last evaluation, for the mover and before any rounding.
    total: int
    damping: int
    bonus: int
    scale: int
    hints: int
    # Totals, for `bench`.
    evaluations: int
    governed: int
    profiles: Annotated[Array[Array[U8]], 2, PROFILE_LENGTH]
    pawn_cases: Ref[PawnCases]
    piece_functions: Annotated[Array[Places], 2]  # by colour, in the order of `View.pieces`
    leaves: Annotated[Array[Array[I32]], 2, MAX_TREES]  # of the latest walk down the learned trees
    views: Annotated[Array[View], 2]
    functions: Span[Function]
    pawn_hash: Span[PawnEntry]
    cached_sums: Span[CachedSum]
    pawn_case_hash: Span[PawnCases]
    row_sums: Span[RowSum]
