"""What one thread keeps while it judges positions."""

from typing import Annotated

from ..native import I32, Array, Ref, Span, Struct, struct
from ..view import MAX_TERMS, MAX_TREES, Row, SlowParts, View, Weights
from .arrays import Casebook, Profile

MEMO_SLOTS = 8192
FUNCTION_SLOTS = 128
BLEND_SLOTS = 256
MEMO_CAPACITY = 21
NO_FUNCTION = -1


@struct
class Memo(Struct):
    """The pawn hash: all that follows from one arrangement of pawns, kings and material."""

    key: int
    weighed_with: int  # the signature of the function in `slow_parts`, which serve no other
    rows: Annotated[Array[int], 2]  # for each colour, sixteen bits from each learned tree
    learned_bonus: int  # for White
    length: I32
    matches: Annotated[Array[I32], MEMO_CAPACITY]  # those whose slow tests hold
    slow_parts: Annotated[Array[SlowParts], 2]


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
    rows: Annotated[Array[Ref[Row]], MAX_TREES]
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
    blends: Span[Blend]
    blend_keys: Annotated[Array[int], BLEND_SLOTS]
    blend_uses: Annotated[Array[int], BLEND_SLOTS]
