"""What one thread keeps while it evaluates: the views, the cases retrieved, and its caches."""

from typing import Annotated

from ..components.view import MAX_TERMS, MAX_TREES, Coefficients, SlowParts, View, Weights
from ..native import I32, Array, Ref, Span, Struct, struct
from .arrays import CompiledBase, Profile

PAWN_HASH_SLOTS = 8192
FUNCTION_SLOTS = 128
ROW_SUM_SLOTS = 512
SUM_BITS = 12
SUM_SLOTS = 1 << SUM_BITS  # for each of two groups of trees
MOST_CACHED_MATCHES = 25
NO_FUNCTION = -1
SCRAMBLE = 0x2545F4914F6CDD1D  # an odd multiplier, for hashing


@struct
class PawnEntry(Struct):
    """An entry of the pawn hash: all that follows from one arrangement of pawns, kings and material."""

    key: int
    weighed_with: int  # the signature of the function in `slow_parts`, which serve no other
    learned_bonus: I32  # for White
    slow_correction: I32  # what the learned cases add to the slow terms, for White and in grains
    length: I32
    matches: Annotated[Array[I32], MOST_CACHED_MATCHES]  # those whose slow tests hold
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
class Function(Struct):
    """The root function after a stack of cases has changed it."""

    signature: int
    scale: int
    bonus: int  # for White
    hints: Annotated[Array[int], 2]  # by the side to move
    weights: Annotated[Array[Array[int]], 2, MAX_TERMS]


@struct
class RowSum(Struct):
    """One side's weights with the rows of its cases added, for learned format 1."""

    key: int
    weights: Weights


@struct
class EvalState(Struct):
    compiled: Ref[CompiledBase]
    own: int  # the colour that the engine is playing
    stack: Span[I32]  # the matches retrieved: each is `(scope << 1) | colour`, the colour being `us`
    stack_length: int
    places: Span[I32]  # while candidates are tested: the node that each has reached
    undecided: Span[I32]
    signature: int  # of the stack; 0 if it is empty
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
    profile: Profile
    leaves: Annotated[Array[Array[I32]], 2, MAX_TREES]  # of the latest walk down the learned trees
    views: Annotated[Array[View], 2]
    functions: Span[Function]
    pawn_hash: Span[PawnEntry]
    cached_sums: Span[CachedSum]
    row_sums: Span[RowSum]
