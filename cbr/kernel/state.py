"""What one thread keeps while it evaluates: the views, the cases retrieved, and its caches."""

from typing import Annotated

from ..codes import FAST_TREE
from ..components.accumulator import Entries
from ..components.view import MAX_TERMS, View
from ..native import I32, U8, Array, Ref, Span, Struct, struct
from ..native.memory import CACHE_LINE, size_of
from .arrays import KEYS, PROFILE_LENGTH, Block, CompiledBase, Ratios

PAWN_HASH_SLOTS = 16384
FUNCTION_SLOTS = 512
WALK_BITS = 11
MOST_CACHED_MATCHES = 19
SHORTLIST_SLOTS, SHORTLIST_LENGTH = 4096, 61
MOST_TABLES = 32  # of weights, that apply to one side at once
NO_FUNCTION = -1
TOO_MANY = -1
SCRAMBLE = 0x2545F4914F6CDD1D  # an odd multiplier, for hashing


@struct
class PawnEntry(Struct):
    """An entry of the pawn hash: all that follows from one arrangement of pawns, kings and material."""

    key: int
    signature: int  # of the authored cases that hold here and have no fast tests
    weighed_with: int  # the `slow_signature` of the function behind the next two, which serve no other
    slow_total: int  # of the slow parts, for White and in grains
    drawishness: Annotated[Array[I32], 2]
    bonus: I32  # of the learned cases, for White
    scale: I32  # likewise
    length: I32  # or TOO_MANY
    cases: Annotated[Array[Array[I32]], 2, FAST_TREE]  # by colour: the deepest learned case in each tree
    matches: Annotated[Array[I32], MOST_CACHED_MATCHES]  # those whose fast tests remain to be run


assert size_of(PawnEntry) % CACHE_LINE == 0


@struct
class Shortlist(Struct):
    """Every match whose slow tests hold. An ending with many rules needs them again at most leaves."""

    key: int
    length: I32
    matches: Annotated[Array[I32], SHORTLIST_LENGTH]


@struct
class Walk(Struct):
    """Where one key led."""

    key: int
    case: I32  # plus one, so that an empty slot has none
    bonus: I32  # that case's, which is far away in memory


@struct
class StackedFunction(Struct):
    """What a stack of cases does to the root function."""

    ratios: Annotated[Array[Ratios], 2]  # by colour
    signature: int
    slow_signature: int  # the same, or 0 if no slow part is changed
    scale: int
    stated_scale: int  # the same, without what takes back the scales of learned cases
    bonus: int  # for White
    hints: Annotated[Array[int], 2]  # by the side to move
    changed: Annotated[Array[int], 2]  # by colour: a bit for each component whose weights differ
    table_counts: Annotated[Array[int], 2]
    tabled: Annotated[Array[Array[I32]], 2, MOST_TABLES]  # by colour: the cases that add a table of weights
    differences: Annotated[Array[Array[int]], 2, MAX_TERMS]  # from the root's weights, in those components only


@struct
class SetCache(Struct):
    """Recent intersections of the leaves of one key's trees."""

    keys: Span[int]  # by slot, of which there are a power of two
    sets: Span[Block]  # by slot and colour


@struct
class PieceTrace(Struct):
    """A case about one piece that held."""

    colour: int
    piece: int  # `64 * kind + square`
    case: int
    worth: int  # in grains


@struct
class EvalState(Struct):
    compiled: Ref[CompiledBase]
    own: int  # the colour that the engine is playing
    plays_on: int  # 1 to set aside the cases that call a position drawn
    stack: Span[I32]  # the matches retrieved: each is `(scope << 1) | colour`, the colour being `us`
    stack_length: int
    signature: int  # of the stack, which is filled only when it is needed; 0 if no case changes anything
    set_caches: Annotated[Array[SetCache], KEYS]
    function: Ref[StackedFunction]  # of the stack
    plain: Ref[StackedFunction]  # of an empty stack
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
    fast_cases: Annotated[Array[int], 2]  # by colour: the deepest learned case in the fast tree
    fetched: Annotated[Array[Array[I32]], 2, FAST_TREE]  # the last evaluation's learned cases
    entries: Entries
    views: Annotated[Array[View], 2]
    functions: Span[StackedFunction]
    pawn_hash: Span[PawnEntry]
    shortlists: Span[Shortlist]  # under the pawn hash's key
    walks: Span[Walk]  # by tree and slot
    traces: Span[PieceTrace]  # has room only while an explanation is being made
    trace_length: int
