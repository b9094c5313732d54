"""Which cases govern a position: by the index, or by distance."""

from ..board.position import Position
from ..native import inline, kernel
from ..native.primitives import multiply, prefetch, shift_down
from .arrays import HOLDS, PROFILE_LENGTH
from .questions import measure, step, walk
from .state import MEMO_CAPACITY, MEMO_SLOTS, NO_FUNCTION, Judge, Memo

SCRAMBLE = 0x2545F4914F6CDD1D


@inline
def slow_key(position: Position) -> int:
    """Positions with the same key give the same answer to every slow question."""
    return position.pawn_key ^ multiply(position.material_key, SCRAMBLE)


@inline
def memo_for(judge: Judge, position: Position) -> Memo:
    return judge.memos[shift_down(slow_key(position), 40) & MEMO_SLOTS - 1]


@kernel
def _walk_both(judge: Judge, start: int) -> tuple[int, int]:
    """Both colours go down a tree together, so that one's wait for memory hides the other's."""
    book, white, black = judge.book, judge.views[0], judge.views[1]
    first = second = start
    while first | second >= 0:
        first, second = step(book, white, first), step(book, black, second)
    return walk(book, white, first), walk(book, black, second)


@inline
def _test_candidates(judge: Judge, lists: tuple[int, int]) -> int:
    """Put each candidate one question at a time, in rounds. No branch then depends on an answer."""
    book, stack, places, undecided = judge.book, judge.stack, judge.places, judge.undecided
    length = waiting = 0
    for colour in range(2):
        place = lists[1] if colour else lists[0]
        while book.candidates[place] >= 0:
            scope = book.candidates[place]
            stack[length], places[length], undecided[waiting] = scope << 1 | colour, book.scopes[scope].slow, length
            waiting += places[length] >= 0
            length, place = length + 1, place + 1
    while waiting:
        asked, waiting = waiting, 0
        for turn in range(asked):
            index = undecided[turn]
            place = step(book, judge.views[stack[index] & 1], places[index])
            places[index], undecided[waiting] = place, index
            waiting += place >= 0
    kept = 0
    for index in range(length):
        stack[kept] = stack[index]
        kept += places[index] == HOLDS
    return kept


@kernel
def _ask_slow_questions(judge: Judge, memo: Memo) -> int:
    """Walk the trees and the index. Leaves on the stack the matches that fast tests may still remove."""
    book = judge.book
    for tree in range(len(book.trees)):
        first, second = _walk_both(judge, book.trees[tree])
        memo.corrections[tree][0], memo.corrections[tree][1] = first, second
        prefetch(book.corrections[first])
        prefetch(book.corrections[second])
    return _test_candidates(judge, _walk_both(judge, book.index)) if len(book.scopes) else 0


@inline
def _recall(judge: Judge, position: Position) -> int:
    memo, key = memo_for(judge, position), slow_key(position)
    judge.memo = memo
    if memo.key == key:
        for index in range(memo.length):
            judge.stack[index] = memo.matches[index]
        return memo.length
    length = _ask_slow_questions(judge, memo)
    memo.weighed_with = NO_FUNCTION
    memo.key = key if length <= MEMO_CAPACITY else ~key
    memo.length = min(length, MEMO_CAPACITY)
    for index in range(memo.length):
        memo.matches[index] = judge.stack[index]
    return length


@kernel
def _nearest_scope(judge: Judge, colour: int) -> int:
    book = judge.book
    for index in range(len(book.profile_features)):
        value = measure(judge.views[colour], book.measurements[book.profile_features[index]])
        judge.profile[index] = value * book.profile_scales[index]
    least, scope = 1 << 62, 0
    for place in range(len(book.precedents)):
        precedent, distance = book.precedents[place], 0
        for index in range(PROFILE_LENGTH):
            distance += abs(precedent.profile[index] - judge.profile[index])
        if distance < least:
            least, scope = distance, precedent.scope
    return scope


@inline
def retrieve(judge: Judge, position: Position) -> None:
    """Fill the stack and the memo, for views that have been surveyed."""
    book, length, kept = judge.book, _recall(judge, position), 0
    if book.nearest:
        for colour in range(2):
            judge.stack[colour] = _nearest_scope(judge, colour) << 1 | colour
        judge.stack_length = 2
        return
    exclusive = -1  # where the latest exclusive match was kept
    for index in range(length):
        match = judge.stack[index]
        scope = book.scopes[match >> 1]
        if not walk(book, judge.views[match & 1], scope.fast):
            continue
        if scope.exclusive:
            if exclusive >= 0 and (judge.stack[exclusive] ^ match) & 1 == 0:
                judge.stack[exclusive] = match
                continue
            exclusive = kept
        judge.stack[kept] = match
        kept += 1
    judge.stack_length = kept
