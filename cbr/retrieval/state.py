"""What one thread keeps while it judges positions."""

from typing import Annotated

from ..native import I16, I32, Array, Ref, Span, Struct, struct
from ..view import MAX_TERMS, PawnRecord, View
from .arrays import MAX_TREES, PROFILE_LENGTH, Casebook

PAWN_SLOTS = 8192
MEMO_SLOTS = 8192
FUNCTION_SLOTS = 128
MEMO_CAPACITY = 23


@struct
class PawnEntry(Struct):
    key: int
    records: Annotated[Array[PawnRecord], 2]


@struct
class Memo(Struct):
    """What the index and the trees answered for one arrangement of pawns, kings and material."""

    key: int
    corrections: Annotated[Array[Array[I32]], MAX_TREES, 2]
    length: I32
    matches: Annotated[Array[I32], MEMO_CAPACITY]  # those whose slow tests hold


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
    pawn_table: Annotated[Array[PawnEntry], PAWN_SLOTS]
    memos: Span[Memo]
    functions: Span[Function]
