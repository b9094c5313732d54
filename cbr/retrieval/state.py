"""What one thread keeps while it judges positions."""

from typing import Annotated

from ..native import I32, Array, Ref, Span, Struct, struct
from ..view import MAX_ROW_TREES, MAX_TERMS, MAX_TREES, Gains, Row, SlowParts, View, Weights
from .arrays import Casebook, Profile

MEMO_SLOTS = 8192
FUNCTION_SLOTS = 128
BLEND_SLOTS = 256
YIELD_BITS = 12
YIELD_SLOTS = 1 << YIELD_BITS  # for each of two stands
MEMO_CAPACITY = 21
NO_FUNCTION = -1
SCRAMBLE = 0x2545F4914F6CDD1D


@struct
class Memo(Struct):
    """The pawn hash: all that follows from one arrangement of pawns, kings and material."""

    key: int
    weighed_with: int  # the signature of the function in `slow_parts`, which serve no other
    rows: Annotated[Array[int], 2]  # without themes: for each colour, sixteen bits from each learned tree
    learned_bonus: I32  # for White
    slow_correction: I32  # what the themes make of the slow terms, for White and in grains
    length: I32
    matches: Annotated[Array[I32], MEMO_CAPACITY]  # those whose slow tests hold
    slow_parts: Annotated[Array[SlowParts], 2]
    gains: Annotated[Array[Gains], 2]  # summed over the learned cases


@struct
class Yield(Struct):
    """The sum of the cases reached in one stand of trees. Its key changes far less often than a memo's."""

    gains: Annotated[Array[Gains], 2]
    key: Annotated[Array[int], 2]
    bonus: int  # for White
    known: int
    spare: Annotated[Array[int], 4]  # keeps the next on a cache line


@struct
class Function(Struct):
    """The root function after a stack of cases has changed it."""

    signature: int
    scale: int
    bonus: int  # for White
    hints: Annotated[Array[int], 2]  # by the side to move
    weights: Annotated[Array[Array[int]], 2, MAX_TERMS]


@struct
class Blend(Struct):
    """One side's weights with the rows of its learned cases added."""

    weights: Weights
    rows: Annotated[Array[Ref[Row]], MAX_ROW_TREES]
    spare: Annotated[Array[int], 4]  # keeps the next on a cache line


@struct
class Judge(Struct):
    book: Ref[Casebook]
    uncorrected: int  # 1 to leave the learned cases out, so that an explanation can show what they add
    own: int  # the colour that the engine is playing
    stack: Span[I32]  # the matches retrieved: each is `scope << 1 | colour`, the colour being `us`
    stack_length: int
    places: Span[I32]  # while candidates are tested: the node that each has reached
    undecided: Span[I32]
    signature: int  # of the stack; 0 if it is empty
    memo: Ref[Memo]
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
    memos: Span[Memo]
    yields: Span[Yield]
    blends: Span[Blend]
    blend_keys: Annotated[Array[int], BLEND_SLOTS]
    blend_uses: Annotated[Array[int], BLEND_SLOTS]
