"""The one evaluation: survey the position, retrieve its cases, and weigh the terms with their function."""

from .board.position import Position
from .components import COMPONENTS, UNIT, count_other_terms, count_slow_terms
from .components.shelf import Sheet, endgame_of, middlegame_of
from .native import entry, inline, kernel
from .native.primitives import divide, local, prefetch
from .retrieval.arrays import RATIO_UNIT
from .retrieval.retrieve import memo_for, retrieve
from .retrieval.reuse import function_for_stack
from .retrieval.state import Judge
from .view import FULL_PHASE, SlowParts, View, face, survey

MAX_SCORE = 20_000  # well short of any mate
GRAIN = UNIT * FULL_PHASE  # of these make a centipawn, once tapered
DRAWISHNESS = list(COMPONENTS).index("drawishness")
assert len(COMPONENTS) == DRAWISHNESS + 1, "drawishness acts on all the others, so it comes last"


@inline
def taper(packed: int, phase: int) -> int:
    return middlegame_of(packed) * phase + endgame_of(packed) * (FULL_PHASE - phase)


@inline
def prepare(judge: Judge, position: Position) -> None:
    """Start fetching what `evaluate` will look up."""
    memo = memo_for(judge, position)
    prefetch(memo)
    prefetch(memo.slow_parts[0])
    prefetch(memo.slow_parts[1])


@inline
def look(judge: Judge, position: Position) -> None:
    """Build both sides' views."""
    survey(judge.views[0], position, 0)
    survey(judge.views[1], position, 1)
    face(judge.views[0], judge.views[1])
    face(judge.views[1], judge.views[0])


@inline
def _choose_function(judge: Judge, position: Position) -> None:
    white, black = judge.views[0], judge.views[1]
    white.weights = black.weights = judge.book.root
    judge.scale, judge.bonus, judge.hints, judge.signature = RATIO_UNIT, 0, 0, 0
    retrieve(judge, position)
    judge.governed += (judge.stack_length > 0) | (len(judge.book.trees) > 0)
    if judge.stack_length:
        function = function_for_stack(judge)
        white.weights, black.weights = function.weights[0], function.weights[1]
        judge.scale, judge.hints, judge.signature = function.scale, function.hints, function.signature
        judge.bonus = (-function.bonus if position.side else function.bonus) * FULL_PHASE


@inline
def start_sheet(sheet: Sheet, view: View, kept: SlowParts) -> None:
    sheet.weights, sheet.kept = view.weights, kept
    sheet.tally = sheet.part_count = sheet.kept_count = sheet.recording = 0


@kernel
def _weigh_slow_terms(view: View, kept: SlowParts) -> None:
    sheet = local(Sheet)
    start_sheet(sheet, view, kept)
    count_slow_terms(view, sheet)


@kernel
def _weigh(view: View, kept: SlowParts) -> int:
    sheet = local(Sheet)
    start_sheet(sheet, view, kept)
    count_other_terms(view, sheet)
    total = 0
    for part in range(DRAWISHNESS):
        total += view.parts[part]
    return taper(total, view.phase)


@inline
def _learned_correction(judge: Judge, side: int) -> int:
    book, ours, theirs, phase = judge.book, judge.views[side].parts, judge.views[side ^ 1].parts, judge.views[0].phase
    gains = bonus = 0
    for tree in range(len(book.trees)):
        mine = book.corrections[judge.memo.corrections[tree][side]]
        other = book.corrections[judge.memo.corrections[tree][side ^ 1]]
        packed = 0
        for part in range(DRAWISHNESS):
            packed += ours[part] * (mine.gains[0][part] + other.gains[1][part])
            packed -= theirs[part] * (mine.gains[1][part] + other.gains[0][part])
        gains += taper(packed, phase)
        bonus += (mine.middlegame_bonus - other.middlegame_bonus) * phase
        bonus += (mine.endgame_bonus - other.endgame_bonus) * (FULL_PHASE - phase)
    limit = book.correction_limit * GRAIN
    return max(-limit, min(divide(gains, 128) + bonus * UNIT, limit))


@entry
def evaluate(judge: Judge, position: Position) -> int:
    """The score for the side to move, in centipawns. How it came about stays in `judge` until the next call."""
    side = position.side
    judge.evaluations += 1
    look(judge, position)
    _choose_function(judge, position)
    memo = judge.memo
    if memo.weighed_with != judge.signature:
        memo.weighed_with = judge.signature
        _weigh_slow_terms(judge.views[0], memo.slow_parts[0])
        _weigh_slow_terms(judge.views[1], memo.slow_parts[1])
    total = _weigh(judge.views[side], memo.slow_parts[side]) - _weigh(judge.views[side ^ 1], memo.slow_parts[side ^ 1])
    judge.correction = _learned_correction(judge, side)
    total += judge.correction
    leader = judge.views[side ^ (total < 0)]
    drawn = max(0, min(taper(leader.parts[DRAWISHNESS], leader.phase), 100 * GRAIN))
    judge.damping = -divide(total * drawn, 100 * GRAIN)
    score = divide((total + judge.damping + judge.bonus) * judge.scale, RATIO_UNIT * GRAIN)
    return max(-MAX_SCORE, min(score, MAX_SCORE))
