"""The one evaluation: survey the position, retrieve its cases, and weigh the terms with their function."""

from .board.position import Position
from .components import COMPONENTS, UNIT, count_other_terms, count_slow_terms
from .components.shelf import Sheet, endgame_of, middlegame_of
from .native import entry, inline, kernel
from .native.primitives import clear, divide, local, prefetch
from .retrieval.arrays import RATIO_UNIT
from .retrieval.retrieve import memo_for, retrieve
from .retrieval.reuse import add_learned_rows, function_for_stack
from .retrieval.state import Judge
from .view import FULL_PHASE, ROW_UNIT, THEME_UNIT, SlowParts, Themes, View, face, survey

MAX_SCORE = 20_000  # well short of any mate
GRAIN = UNIT * FULL_PHASE  # of these make a centipawn, once tapered
_THEME_SHIFT = 5  # from `THEME_UNIT`s to grains
assert GRAIN << _THEME_SHIFT == THEME_UNIT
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
    if len(judge.book.gains):
        for colour in range(2):
            prefetch(memo.gains[colour][0])
            prefetch(memo.gains[colour][2])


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
    sheet.tally = sheet.part_count = sheet.kept_count = sheet.themed = sheet.recording = 0
    sheet.tallying = 1


@inline
def _start_themed(sheet: Sheet, judge: Judge, colour: int, themes: Themes) -> None:
    start_sheet(sheet, judge.views[colour], judge.memo.slow_parts[colour])
    sheet.themed, sheet.themes, sheet.gains = 1, themes, judge.memo.gains[colour]
    sheet.family = sheet.correction = 0
    clear(sheet.lanes)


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


@kernel
def _weigh_slow_terms_with_themes(judge: Judge, colour: int) -> int:
    """Returns only what the themes add."""
    sheet = local(Sheet)
    _start_themed(sheet, judge, colour, judge.book.themes)
    count_slow_terms(judge.views[colour], sheet)
    return sheet.correction >> _THEME_SHIFT


@kernel
def _weigh_with_themes(judge: Judge, colour: int) -> int:
    sheet = local(Sheet)
    _start_themed(sheet, judge, colour, judge.book.themes)
    count_other_terms(judge.views[colour], sheet)
    return total_of(judge.views[colour]) + (sheet.correction >> _THEME_SHIFT)


@kernel
def _weigh_in_lanes(judge: Judge, colour: int) -> int:
    """The same sum where no authored case applies. The root function rides in the themes' vector, at no cost."""
    sheet = local(Sheet)
    _start_themed(sheet, judge, colour, judge.book.themes_and_root)
    sheet.tallying = 0
    count_other_terms(judge.views[colour], sheet)
    return total_of(judge.views[colour]) + (sheet.correction >> _THEME_SHIFT)


@inline
def _total_with_themes(judge: Judge, stale: bool) -> int:
    memo = judge.memo
    if stale:
        memo.slow_correction = _weigh_slow_terms_with_themes(judge, 0) - _weigh_slow_terms_with_themes(judge, 1)
    if judge.book.root_in_lanes and judge.stack_length == 0:
        return memo.slow_correction + _weigh_in_lanes(judge, 0) - _weigh_in_lanes(judge, 1)
    return memo.slow_correction + _weigh_with_themes(judge, 0) - _weigh_with_themes(judge, 1)


@inline
def _total(judge: Judge) -> int:
    """White's weighted terms less Black's, with the learned correction."""
    memo, white, black, total = judge.memo, judge.views[0], judge.views[1], 0
    stale = memo.weighed_with != judge.signature ^ judge.uncorrected
    memo.weighed_with = judge.signature ^ judge.uncorrected
    if len(judge.book.forks) > 0 and judge.uncorrected == 0:
        total = memo.learned_bonus * (GRAIN // ROW_UNIT)
        if len(judge.book.gains):
            return total + _total_with_themes(judge, stale)
        add_learned_rows(judge, 0)
        add_learned_rows(judge, 1)
    if stale:
        _weigh_slow_terms(white, memo.slow_parts[0])
        _weigh_slow_terms(black, memo.slow_parts[1])
    return total + _weigh(white, memo.slow_parts[0]) - _weigh(black, memo.slow_parts[1])


@entry
def evaluate(judge: Judge, position: Position) -> int:
    """The score for the side to move, in centipawns. How it came about stays in `judge` until the next call."""
    side = position.side
    judge.evaluations += 1
    look(judge, position)
    _choose_function(judge, position)
    total = _total(judge)
    judge.total = total = -total if side else total
    leader = judge.views[side ^ (total < 0)]
    drawn = max(0, min(taper(leader.parts[DRAWISHNESS], leader.phase), 100 * GRAIN))
    judge.damping = -divide(total * drawn, 100 * GRAIN)
    score = divide((total + judge.damping + judge.bonus) * judge.scale, RATIO_UNIT * GRAIN)
    return max(-MAX_SCORE, min(score, MAX_SCORE))
