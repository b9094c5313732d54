"""The one evaluation: survey the position, retrieve its cases, and weigh the terms with their function."""

from .board.position import Position
from .components import COMPONENTS, UNIT, count_other_terms, count_slow_terms
from .components.shelf import Sheet, endgame_of, middlegame_of
from .native import entry, inline, kernel
from .native.primitives import divide, local, prefetch
from .retrieval.arrays import RATIO_UNIT
from .retrieval.retrieve import memo_for, retrieve
from .retrieval.reuse import add_learned_rows, function_for_stack
from .retrieval.state import Judge
from .view import FULL_PHASE, ROW_UNIT, SlowParts, View, face, survey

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
    judge.views[0].own, judge.views[1].own = judge.own ^ 1, judge.own


@inline
def _choose_function(judge: Judge, position: Position) -> None:
    white, black = judge.views[0], judge.views[1]
    white.weights = black.weights = judge.book.root
    judge.scale, judge.bonus, judge.hints, judge.signature = RATIO_UNIT, 0, 0, 0
    retrieve(judge, position)
    judge.governed += (judge.stack_length > 0) | (len(judge.book.forks) > 0)
    if judge.stack_length:
        function = function_for_stack(judge)
        white.weights, black.weights = function.weights[0], function.weights[1]
        judge.scale, judge.hints, judge.signature = function.scale, function.hints[position.side], function.signature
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


@inline
def total_of(view: View) -> int:
    total = 0
    for part in range(DRAWISHNESS):
        total += view.parts[part]
    return taper(total, view.phase)


@kernel
def _weigh(view: View, kept: SlowParts) -> int:
    sheet = local(Sheet)
    start_sheet(sheet, view, kept)
    count_other_terms(view, sheet)
    return total_of(view)


@entry
def evaluate(judge: Judge, position: Position) -> int:
    """The score for the side to move, in centipawns. How it came about stays in `judge` until the next call."""
    side = position.side
    judge.evaluations += 1
    look(judge, position)
    _choose_function(judge, position)
    memo, white, black, total = judge.memo, judge.views[0], judge.views[1], 0
    if len(judge.book.forks) > 0 and judge.uncorrected == 0:
        add_learned_rows(judge, 0)
        add_learned_rows(judge, 1)
        total = memo.learned_bonus * (GRAIN // ROW_UNIT)
    if memo.weighed_with != judge.signature ^ judge.uncorrected:
        memo.weighed_with = judge.signature ^ judge.uncorrected
        _weigh_slow_terms(white, memo.slow_parts[0])
        _weigh_slow_terms(black, memo.slow_parts[1])
    total += _weigh(white, memo.slow_parts[0]) - _weigh(black, memo.slow_parts[1])
    judge.total = total = -total if side else total
    leader = judge.views[side ^ (total < 0)]
    drawn = max(0, min(taper(leader.parts[DRAWISHNESS], leader.phase), 100 * GRAIN))
    judge.damping = -divide(total * drawn, 100 * GRAIN)
    score = divide((total + judge.damping + judge.bonus) * judge.scale, RATIO_UNIT * GRAIN)
    return max(-MAX_SCORE, min(score, MAX_SCORE))
