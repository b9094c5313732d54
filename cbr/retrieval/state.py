"""What one thread keeps while it judges positions."""

from typing import Annotated

from ..native import I16, I32, Array, Ref, Span, Struct, struct
from ..view import MAX_TERMS, SlowParts, View
from .arrays import MAX_TREES, PROFILE_LENGTH, Casebook

MEMO_SLOTS = 8192
FUNCTION_SLOTS = 128
MEMO_CAPACITY = 21
NO_FUNCTION = -1


@struct
class Memo(Struct):
    """The pawn hash: all that follows from one arrangement of pawns, kings and material."""

    key: int
    weighed_with: int  # the signature of the function in `slow_parts`, which serve no other
    corrections: Annotated[Array[Array[I32]], MAX_TREES, 2]
    length: I32
    matches: Annotated[Array[I32], MEMO_CAPACITY]  # those whose slow tests hold
    slow_parts: Annotated[Array[SlowParts], 2]


@struct
class Function(Struct):
    """The root function after a stack of cases has changed it."""

    signature: int
    scale: int
    bonus: int  # for White
    hints: int
    weights: Annotated[Array[Array[int]], 2, MAX_TERMS]


@struct
class Judge(Struct):
    book: Ref[Casebook]
    stack: Span[I32]  # the matches retrieved: each is `scope << 1 | colour`, the colour being `us`
    stack_length: int
    places: Span[I32]  # while candidates are tested: the node that each has reached
    undecided: Span[I32]
    signature: int  # of the stack; 0 if it is empty
    memo: Ref[Memo]
    # The rest of the last evaluation, for the mover and before any rounding.
    correction: int
    damping: int
    bonus: int
    scale: int
    hints: int
    # Totals, for `bench`.
    evaluations: int
    governed: int
    profile: Annotated[Array[I16], PROFILE_LENGTH]
    views: Annotated[Array[View], 2]
    functions: Span[Function]
    memos: Span[Memo]
