"""What one case does: found by scoring a sample with the case and without it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import chess

from ..board.samples import to_board
from ..cases.case import Base, Case
from ..cases.functions import Function
from ..codes import ASSIGN, MULTIPLY
from ..components import COMPONENTS, TERMS
from ..evaluator import Evaluator
from ..index.compile_base import scope_of
from ..index.measuring import passing
from ..scopes.grammar import AllOf, Formula, any_of, parse_test
from .learned_cases import original_of
from .words.functions import SPAN_NAMES

CLIFF = 100  # centipawns
_BORDERS_TRIED = 40
_MOST_OWN = 20
_MANY = 0.01  # of ordinary positions


@dataclass(frozen=True)
class Governed:
    board: chess.Board
    before: int  # for White, without the case
    after: int
    is_own: bool  # one of the case's positions, and not of the sample


@dataclass(frozen=True)
class Overlap:
    case: Case
    positions: int
    together: list[str]  # what the two come to, wherever they set the same thing
    overrides: bool  # it comes later, and undoes all of the case's weights
    turned: bool  # its `us` is the case's `them`


@dataclass(frozen=True)
class Cliff:
    board: chess.Board
    move: chess.Move  # a quiet one that leaves the scope
    drop: int


@dataclass
class Impact:
    case: Case
    sample: int
    governed: list[Governed] = field(default_factory=list)
    moved_outside: int = 0
    overlaps: list[Overlap] = field(default_factory=list)
    cliff: Cliff | None = None

    @property
    def in_sample(self) -> list[Governed]:
        return [each for each in self.governed if not each.is_own]


def without(base: Base, case: Case) -> Base:
    return replace(base, cases=tuple(other for other in base.cases if other is not case))


def idle_percentages(base: Base, case: Case) -> list[str]:
    """Name what the author scales, although neither the base's function nor any case gives it a weight."""
    original = original_of(base, case)
    function = case.function.apart_from(original.function) if original else case.function
    scaled = [s.terms for s in function.settings if s.action == MULTIPLY and not base.root[s.terms].any()]
    weighed = {s.terms[0] for each in base.cases if scaled for s in each.function.settings if s.action != MULTIPLY}
    return [SPAN_NAMES.get(terms, TERMS[terms[0]].name) for terms in dict.fromkeys(scaled) if weighed.isdisjoint(terms)]


def whole_scope(case: Case) -> Formula:
    """Where the case holds: on either wing if it serves both, and for any square if it is about one piece."""
    if not (man := case.man):
        return any_of([scope_of(case, bool(wing)) for wing in range(1 + case.mirror)])
    men = f"us.{chess.piece_name(man.kind)}{'s' * (man.kind != chess.KING)}"
    squares = chess.scan_forward(man.squares)
    return any_of([AllOf((parse_test(f"{men}@{chess.square_name(s)}").formula, man.scope_on(s))) for s in squares])


def _ratios(case: Case, turned: bool) -> dict[tuple[str, str], float]:
    """Middlegame and endgame averaged, by side and component. `turned` exchanges us and them."""
    spans, ratios = {component.span: name for name, component in COMPONENTS.items()}, dict[tuple[str, str], float]()
    for setting in case.function.settings:
        if setting.action == MULTIPLY and setting.terms in spans:
            for ours in setting.sides:
                key = "our" if ours != turned else "their", spans[setting.terms]
                ratios[key] = ratios.get(key, 1) * sum(setting.amounts) / 2
    return ratios


def _together(case: Case, other: Case, turned: bool) -> list[str]:
    ours, theirs = _ratios(case, False), _ratios(other, turned)
    words = [
        f"{' '.join(key)}: {ours[key]:.0%} of {theirs[key]:.0%} is {ours[key] * theirs[key]:.0%}"
        for key in ours
        if key in theirs
    ]
    if case.prefers and other.prefers and not turned and case.prefers.moves != other.prefers.moves:
        words.append("they prefer different moves, and the search picks between them")
    one, two = case.function, other.function
    if one.scale != 1 and two.scale != 1:
        words.append(f"scale: {one.scale * two.scale:.0%}")
    if one.bonus and two.bonus:
        words.append(f"bonus: {one.bonus + (-two.bonus if turned else two.bonus):+.0f}")
    return words


def _undoes(later: Case, case: Case, turned: bool) -> bool:
    wiped = {
        (ours != turned, term)
        for setting in later.function.settings
        if setting.action == ASSIGN or (setting.action == MULTIPLY and not any(setting.amounts))
        for ours in setting.sides
        for term in setting.terms
    }
    own = {(ours, term) for setting in case.function.settings for ours in setting.sides for term in setting.terms}
    return later.function.scale == 0 or (bool(own) and (later.function.restarts or own <= wiped))


def _for_white(evaluator: Evaluator, board: chess.Board) -> int:
    return evaluator.score(board) * (1 if board.turn else -1)


def upset_share(base: Base, case: Case) -> float:
    """The share of the base's ordinary positions that the case moves by a pawn or more. It is 0 if they are few."""
    inside = base.sample[passing(whole_scope(case), base.sample).any(axis=1)]
    if len(inside) < _MANY * len(base.sample) or not (case.man or case.function != Function()):
        return 0.0
    with_it, without_it = Evaluator(base), Evaluator(without(base, case))
    moved = sum(abs(with_it.score(board) - without_it.score(board)) >= CLIFF for board in map(to_board, inside))
    return moved / len(base.sample) if moved >= _MANY * len(base.sample) else 0.0


def _cliffs(with_it: Evaluator, case: Case, governed: list[Governed]) -> Iterator[Cliff]:
    for each in islice(sorted(governed, key=lambda each: -abs(each.after - each.before)), _BORDERS_TRIED):
        for move in each.board.legal_moves if abs(each.after - each.before) >= CLIFF else ():
            following = each.board.copy(stack=False)
            following.push(move)
            quiet = not each.board.is_capture(move) and not move.promotion
            if quiet and all(match.case is not case for match in with_it.matches(following)):
                yield Cliff(each.board, move, abs(each.after - each.before))


def measure_impact(base: Base, case: Case, sample: Sequence[chess.Board]) -> Impact:
    with_it, without_it = Evaluator(base), Evaluator(without(base, case))
    impact, met = Impact(case, len(sample)), Counter[tuple[int, bool]]()
    numbers = {id(each): number for number, each in enumerate(base.cases)}
    for place, board in enumerate([*sample, *case.positions[:_MOST_OWN]]):
        matches, before, after = with_it.matches(board), _for_white(without_it, board), _for_white(with_it, board)
        sides = {match.us for match in matches if match.case is case}
        if sides:
            impact.governed.append(Governed(board, before, after, place >= len(sample)))
            met.update(
                {(numbers[id(m.case)], m.us not in sides) for m in matches if m.case is not case and m.case.name}
            )
        else:
            impact.moved_outside += before != after
    for (number, turned), positions in met.most_common():
        other = base.cases[number]
        overrides = number > numbers[id(case)] and _undoes(other, case, turned)
        impact.overlaps.append(Overlap(other, positions, _together(case, other, turned), overrides, turned))
    impact.cliff = next(_cliffs(with_it, case, impact.governed), None)
    return impact
