"""The transposition table, which threads share without locks.

An entry's first word is its key exclusive-or its second, so an entry torn by two writers matches no position.
"""

from typing import Annotated

from ...cbr.native import Array, Span, Struct, allocate, attach, inline, kernel, struct, zeros
from ...cbr.native.memory import attached, size_of
from ...cbr.native.primitives import reduce_to, shift_down
from .scores import DECIDED, NO_SCORE

NO_BOUND, UPPER, LOWER, EXACT = range(4)
_HINT_BITS = 255  # the low bits of the first word carry the case's hints instead of key
_AGES = 63


@struct
class Slot(Struct):
    check: int
    data: int  # from the bottom: move 16, score 16, evaluation 16, depth 7, bound 2, was on a PV 1, age 6


@struct
class Bucket(Struct):
    slots: Annotated[Array[Slot], 4]


@struct
class HashTable(Struct):
    buckets: Span[Bucket]
    age: int


@struct
class TranspositionEntry(Struct):
    """An entry unpacked: what the table holds for a node, or what is to be stored."""

    move: int
    score: int
    evaluation: int
    depth: int
    bound: int
    on_pv: int
    hints: int


def new_table(megabytes: float) -> HashTable:
    table = allocate(HashTable)
    attach(table, "buckets", zeros(Bucket, int(megabytes * 2**20) // size_of(Bucket)))
    return table


def wipe(table: HashTable) -> None:
    attached(table, "buckets").view("uint8").fill(0)
    table.age = 0


def permille_full(table: HashTable) -> int:
    """How much of the table holds entries from the latest search."""
    data = attached(table, "buckets")["slots"]["data"][:250]
    return 1000 * int(((data != 0) & ((data >> 58) & _AGES == table.age & _AGES)).sum()) // data.size


@inline
def bucket_for(table: HashTable, key: int) -> Bucket:
    return table.buckets[reduce_to(key, len(table.buckets))]


@inline
def _signed_field(data: int, shift: int) -> int:
    return (data << (48 - shift)) >> 48


@inline
def _shift_decided(score: int, plies: int) -> int:
    """Proven wins are stored as distances from their own node, and used as distances from the root."""
    return score + plies if DECIDED <= score < NO_SCORE else score - plies if score <= -DECIDED else score


@inline
def probe(table: HashTable, key: int, ply: int, tt: TranspositionEntry) -> None:
    bucket = bucket_for(table, key)
    for index in range(4):
        check, data = bucket.slots[index].check, bucket.slots[index].data
        if (check ^ data ^ key) & ~_HINT_BITS == 0:
            tt.move, tt.score = data & 0xFFFF, _shift_decided(_signed_field(data, 16), -ply)
            tt.evaluation, tt.hints = _signed_field(data, 32), check & _HINT_BITS
            tt.depth, tt.bound, tt.on_pv = (data >> 48) & 127, (data >> 55) & 3, (data >> 57) & 1
            return
    tt.move = tt.depth = tt.on_pv = tt.hints = 0
    tt.score = tt.evaluation = NO_SCORE
    tt.bound = NO_BOUND


@inline
def settles(tt: TranspositionEntry, beta: int) -> bool:
    """Whether the stored bound says on which side of `beta` the score lies."""
    return tt.bound & (LOWER if tt.score >= beta else UPPER) != 0


@kernel
def store(
    table: HashTable, key: int, ply: int, tt: TranspositionEntry, move: int, score: int, depth: int, bound: int
) -> None:
    """Store a result, with the evaluation, hints and PV mark of `tt`, over the shallowest or oldest entry."""
    bucket, age = bucket_for(table, key), table.age & _AGES
    victim, least = 0, 1 << 20
    for index in range(4):
        data = bucket.slots[index].data
        old_depth, staleness = (data >> 48) & 127, (age - shift_down(data, 58)) & _AGES
        if (bucket.slots[index].check ^ data ^ key) & ~_HINT_BITS == 0:
            if bound != EXACT and staleness == 0 and depth + 4 + 2 * tt.on_pv <= old_depth:
                return
            victim, move = index, move if move else data & 0xFFFF
            break
        worth = old_depth - 4 * staleness if data else -1000
        if worth < least:
            victim, least = index, worth
    data = move | ((_shift_decided(score, ply) & 0xFFFF) << 16) | ((tt.evaluation & 0xFFFF) << 32)
    data |= (min(depth, 127) << 48) | (bound << 55) | (tt.on_pv << 57) | (age << 58)
    bucket.slots[victim].check = (key ^ data) & ~_HINT_BITS | tt.hints & _HINT_BITS
    bucket.slots[victim].data = data
