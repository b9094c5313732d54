"""Which cases govern a position: by the index, or by distance."""

from ..board.position import Position
from ..native import inline, kernel
from ..native.primitives import distance, multiply, shift_down
from ..view import MAX_TREES
from .arrays import HOLDS
from .questions import measure, step, walk
from .state import MEMO_CAPACITY, MEMO_SLOTS, NO_FUNCTION, SCRAMBLE, Judge, Memo
from .yields import adopt_leaves, consult_trees, taper_root


@inline
def slow_key(judge: Judge, position: Position) -> int:
    """Positions with the same key give the same answer to every slow question."""
    return position.pawn_key ^ multiply(position.material_key, SCRAMBLE) ^ judge.book.turn_key & -position.side


@inline
def memo_for(judge: Judge, position: Position) -> Memo:
    return judge.memos[shift_down(slow_key(judge, position), 40) & MEMO_SLOTS - 1]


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
    if len(book.forks):
        consult_trees(judge, memo, judge.views[0].position)
    return _test_candidates(judge, _walk_both(judge, book.index)) if len(book.scopes) else 0


@inline
def _recall(judge: Judge, position: Position) -> int:
    memo, key = memo_for(judge, position), slow_key(judge, position)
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
def _nearest(judge: Judge, shelf: int) -> int:
    book, least, case = judge.book, 1 << 62, -1
    for place in range(book.shelves[shelf], book.shelves[shelf + 1]):
        away = distance(book.precedents[place].profile, judge.profile)
        if away < least:
            least, case = away, book.precedents[place].case
    return case


@kernel
def _retrieve_by_distance(judge: Judge) -> None:
    """Put the nearest cases in the place of those that the trees and the index found."""
    book, kept = judge.book, 0
    for index in range(judge.stack_length):
        judge.stack[kept] = judge.stack[index]
        kept += book.scopes[judge.stack[index] >> 1].placeless
    for colour in range(2):
        for index in range(len(book.profile_features)):
            value = measure(judge.views[colour], book.measurements[book.profile_features[index]])
            judge.profile[index] = min(value * book.profile_scales[index], 255)
        for tree in range(book.on_anything.stop if len(book.forks) else 0):
            leaf = _nearest(judge, tree)
            judge.leaves[colour][tree] = leaf if leaf >= 0 else book.trees[tree]
        scope = _nearest(judge, MAX_TREES)
        if scope >= 0:
            judge.stack[kept] = scope << 1 | colour
            kept += 1
    judge.stack_length = kept
    if len(book.forks):
        adopt_leaves(judge, judge.memo, 0)
        taper_root(judge, judge.memo)


@inline
def retrieve(judge: Judge, position: Position) -> None:
    """Fill the stack and the memo, for views that have been surveyed."""
    book, length, kept = judge.book, _recall(judge, position), 0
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
    if book.nearest:
        _retrieve_by_distance(judge)
