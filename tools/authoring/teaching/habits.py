"""Whether a player does what its case is meant to make it do, counted in short games with the case and without."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise

import chess

from ....cbr.cases.case import Base, Case
from ....cbr.codes import MULTIPLY
from ....cbr.components import COMPONENTS
from ....cbr.evaluator import Evaluator
from ....cbr.explain.explanation import explain
from ....cbr.explain.good_squares import placements
from ....cbr.explain.impact import Impact, without
from ....cbr.explain.learned_cases import original_of, stand_ins
from ....cbr.explain.words.functions import SPAN_NAMES
from ....cbr.explain.words.material import listed
from ....engine.clock import Limits
from ....engine.searcher import Searcher
from ...matches.openings import near_cases

GAMES, PLIES = 30, 12
_MOST_SQUARES = 8  # that one habit counts. A learned case says a little about nearly every square


@dataclass(frozen=True)
class HabitGame:
    boards: list[chess.Board]  # from the start to the end
    us: chess.Color
    mirrored: bool


@dataclass(frozen=True)
class Habit:
    what: str
    with_it: float
    without_it: float
    sign: int  # whether the case means to raise it, to lower it, or neither
    is_count: bool  # of games; otherwise a mean in centipawns

    @property
    def is_unmoved(self) -> bool:
        return self.sign != 0 and self.sign * (self.with_it - self.without_it) <= 0


_Measure = tuple[str, int, bool, Callable[[HabitGame], float]]


def _landings(case: Case) -> Iterator[_Measure]:
    squares: dict[tuple[bool, chess.PieceType, int], list[chess.Square]] = {}
    for ours, kind, square, amount in sorted(placements(case), key=lambda each: -abs(each[3])):
        squares.setdefault((ours, kind, 1 if (amount > 0) == ours else -1), []).append(square)
    for (ours, kind, sign), strongest in squares.items():
        places = sorted(strongest[:_MOST_SQUARES])

        def lands(game: HabitGame, ours: bool = ours, kind: chess.PieceType = kind, places: list[int] = places) -> bool:
            turn = (0 if game.us else 56) ^ (7 if game.mirrored else 0)
            there = [board.pieces(kind, game.us == ours) for board in game.boards]
            return any(square ^ turn in places for old, new in pairwise(there) for square in new - old)

        names = listed((chess.square_name(place ^ (0 if case.side else 56)) for place in places), "or")
        yield f"{'Our' if ours else 'Their'} {chess.piece_name(kind)} goes to {names}", sign, True, lands


def _as_changed(case: Case, beneath: Base) -> Case:
    """Where a copy's original would apply without it, the copy is meant to do only what its author changed."""
    original = original_of(beneath, case)
    if not original or stand_ins(beneath, original):
        return case
    return replace(case, function=case.function.beyond(original.function))


def _measures(case: Case, taught: Evaluator, usual: Evaluator) -> Iterator[_Measure]:
    def holds(board: chess.Board, us: chess.Color) -> bool:
        return any(match.case is case and match.us == us for match in taught.matches(board))

    if prefers := case.prefers:

        def plays(game: HabitGame) -> bool:
            turns = ((board, after.peek()) for board, after in pairwise(game.boards) if board.turn == game.us)
            return any(move in prefers.legal_in(board, game.mirrored) for board, move in turns)

        yield f"We play {' or '.join(prefers.moves_for(case.side))}", 1, True, plays
    changed = _as_changed(case, usual.base)
    yield from _landings(changed)
    raised = defaultdict[tuple[str, bool], float](float)
    for setting in changed.function.settings:
        if setting.action == MULTIPLY and (name := SPAN_NAMES.get(setting.terms, "").partition(".")[0]) in COMPONENTS:
            raised[name, setting.whose != "them"] += sum(setting.amounts) - 2
    for (name, ours), amount in raised.items():

        def worth(game: HabitGame, name: str = name, ours: bool = ours) -> float:
            line = next(line for line in explain(usual, game.boards[-1]).lines if line.name == name)
            return (line.white if game.us == ours else line.black) or 0

        sign = 1 if (amount > 0) == ours else -1
        yield f"{'Our' if ours else 'Their'} {name.replace('_', ' ')} at the end, in centipawns", sign, False, worth
    bonus = sum(map(sum, case.man.weights)) if case.man else changed.function.bonus
    yield (
        "Games that end with its tests still holding",
        (bonus > 0) - (bonus < 0),
        True,
        lambda g: holds(g.boards[-1], g.us),
    )


def _play(start: HabitGame, ours: Searcher, theirs: Searcher, nodes: int) -> HabitGame:
    boards = [start.boards[0].copy(stack=False)]
    for searcher in (ours, theirs):
        searcher.new_game()
    while len(boards) <= PLIES:
        board = boards[-1].copy()
        if not (move := (ours if board.turn == start.us else theirs).search(board, Limits(nodes=nodes)).move):
            break
        board.push(move)
        boards.append(board)
    return HabitGame(boards, start.us, start.mirrored)


def _starts(taught: Evaluator, impact: Impact) -> Sequence[HabitGame]:
    """The sample's positions in the scope, and if they are few, others near the case's own."""
    case, starts = impact.case, dict[str, HabitGame]()
    near = (opening.board() for opening in islice(near_cases(taught.base, [case], 0), GAMES))
    for board in chain((each.board for each in impact.governed), near):
        if len(starts) == GAMES:
            break
        if match := next((match for match in taught.matches(board) if match.case is case), None):
            starts[board.epd()] = HabitGame([board], match.us, match.mirrored)
    return list(starts.values())


def habits_of(base: Base, impact: Impact, nodes: int) -> tuple[list[Habit], int]:
    """Count what the player does with the case and without, and give the number of games too. The opponent never has
    the case."""
    taught, usual = Evaluator(base), Evaluator(without(base, impact.case))
    pupil, former, opponent = (Searcher(each.twin(), 1) for each in (taught, usual, usual))
    starts = _starts(taught, impact)
    games = [[_play(start, player, opponent, nodes) for start in starts] for player in (pupil, former)]
    habits = []
    for what, sign, is_count, measure in _measures(impact.case, taught, usual) if starts else ():
        new, old = (sum(map(measure, each)) / (1 if is_count else len(starts)) for each in games)
        habits.append(Habit(what, new, old, sign, is_count))
    return habits, len(starts)
