"""Fitting one case: the author says which settings matter, and labelled positions in its scope say how much.

What a number does is measured by scoring the positions again with that number changed. So any setting can be fitted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....casebase.editing.drafting import Draft, changed_text
from ....casebase.editing.editor import Editor
from ....casebase.editing.numbers import Amounts, amounts_text, numbers_in
from ....casebase.editing.squares import in_terms_of, turned_key
from ....casebase.formats.folders import Layer, with_cases
from ....casebase.formats.safe_text import for_shell
from ....cbr.cases.case import Base, Case
from ....cbr.errors import InputError, unknown
from ....cbr.evaluator import Evaluator
from ....cbr.explain.impact import whole_scope, without
from ....cbr.explain.learned_cases import find_case
from ....cbr.index.measuring import passing
from ....cbr.revision.effects import Effects, in_balance
from ....cbr.revision.faults import LEAST_GAMES, select_levers
from ....cbr.revision.menu import Lever
from ....cbr.revision.regression import Floats, Residuals
from ....cbr.revision.scoring import static_scores
from ....cbr.revision.siblings import Siblings
from ....cbr.revision.words import lever_words
from ....cbr.scopes.mirroring import words_for
from ...matches.statistics import Z_95
from .causes import cause_of, own_cases
from .labels import BATCH, Labeller
from .setup import Setup
from .sources import first_of, masters_positions, positions_in

POSITIONS = 12_000
MOST_NUMBERS = 24
_PER_GAME = 4
_NUDGE = 40  # per cent or centipawns. Scores are whole numbers, so a small nudge would be lost in rounding
_LIMITS = {"%": (0, 1000), "": (-1000, 1000)}
_LEAST_CHANGE = 3  # per cent or centipawns
_MOST_STEPS = 5
_OFFERS = 2
_NEEDLESS = 5  # centipawns, as a root mean square
_PHASES = (" (middlegame)", " (endgame)")

Values = dict[str, tuple[Amounts, str]]
Place = tuple[str, int]
"""A setting's key, and which of its amounts."""


@dataclass(frozen=True)
class FittedNumber:
    setting: str
    unit: str
    now: float
    best: float | None  # None if it moves no score in these positions
    interval: tuple[float, float] | None  # 95%
    changes: bool


@dataclass(frozen=True)
class Offer:
    setting: str  # as `--set` takes it, with its value
    words: str
    cause: str | None  # another of the user's cases, which the setting would only cancel


@dataclass(frozen=True)
class CaseFit:
    numbers: list[FittedNumber]
    settings: dict[str, str]  # those that should change, as `--set` takes them
    offers: list[Offer]
    needless: bool  # with its best values, the case would hardly move a score
    positions: int
    games: int


def with_settings(text: str, settings: dict[str, str]) -> str:
    return changed_text(text, in_terms_of(text, Draft(settings=settings)))


@dataclass(frozen=True)
class _Fitter:
    layer: Layer
    base: Base
    case: Case
    text: str

    def evaluator(self, values: Values) -> Evaluator:
        text = with_settings(self.text, {key: amounts_text(*value) for key, value in values.items()})
        layer = with_cases(self.layer, {self.case.name: text})
        new = next(case for case in layer.cases if case.name == self.case.name)
        changed = replace(self.case, function=new.function, man=new.man)
        return Evaluator(replace(self.base, cases=tuple(changed if c is self.case else c for c in self.base.cases)))

    def step(self, values: Values, places: Sequence[Place], siblings: Siblings, excess: float) -> dict[Place, Floats]:
        """One Gauss-Newton step. Returns the new value and the standard error of each number that has any effect."""
        scores = static_scores(self.evaluator(values), siblings.ends)
        residuals, slopes = Residuals.of(siblings, scores).rescaled(excess), {}
        for place in places:
            now = _at(values, place)
            nudge = _NUDGE if now + _NUDGE <= _LIMITS[values[place[0]][1]][1] else -_NUDGE
            nudged = static_scores(self.evaluator(_with(values, place, now + nudge)), siblings.ends)
            # A number that moves the scores of only a few games would be fitted to those games.
            if len(np.unique(residuals.games[abs(nudged - scores) > 1])) >= LEAST_GAMES:
                slopes[place] = residuals.weighed((nudged - scores) / np.float32(nudge))
        if not slopes:
            return {}
        found = residuals.solve(np.column_stack(list(slopes.values())))
        return {x: np.array([_at(values, x) + found.changes[n], found.errors[n]]) for n, x in enumerate(slopes)}


def _at(values: Values, place: Place) -> float:
    return values[place[0]][0][place[1]]


def _within_limits(amount: float, unit: str) -> int:
    return round(min(max(amount, _LIMITS[unit][0]), _LIMITS[unit][1]))


def _with(values: Values, place: Place, amount: float) -> Values:
    (amounts, unit), which = values[place[0]], place[1]
    return values | {place[0]: ((*amounts[:which], _within_limits(amount, unit), *amounts[which + 1 :]), unit)}


def _clearly_wrong(values: Values, found: dict[Place, Floats]) -> list[Place]:
    return [x for x, (best, error) in found.items() if abs(best - _at(values, x)) > max(Z_95 * error, _LEAST_CHANGE)]


def _chosen(name: str, values: Values, only: Sequence[str]) -> list[Place]:
    if stray := next((key for key in only if key not in values), None):
        raise InputError(f"--only: {unknown(f'setting of {name}', stray, values)}")
    places = [(key, which) for key, (amounts, _) in values.items() for which in range(len(amounts))]
    places = [place for place in places if not only or place[0] in only]
    if len(places) > MOST_NUMBERS:
        raise InputError(
            f"{name} has {len(places)} numbers to fit, and the limit is {MOST_NUMBERS}; choose with --only"
        )
    return places


def _fitted_number(place: Place, old: Values, new: Values, found: Floats | None) -> FittedNumber:
    (key, which), (amounts, unit) = place, old[place[0]]
    label = key + _PHASES[which] * (len(amounts) > 1)
    if found is None:
        return FittedNumber(label, unit, amounts[which], None, None, False)
    low, best, high = (_within_limits(found[0] + z * found[1], unit) for z in (-Z_95, 0, Z_95))
    return FittedNumber(label, unit, amounts[which], best, (low, high), _at(new, place) != amounts[which])


def _offers(case: Case, named: Values, effects: Effects, base: Base, suspects: Sequence[Case]) -> list[Offer]:
    """The settings that would add most, among those that act on nothing that the case sets already."""

    def key_of(lever: Lever) -> str:
        return lever.key if case.side else turned_key(lever.key)

    def subject(key: str) -> str:
        return key.partition("@")[0].split(".")[:2][-1]

    scope, taken = whole_scope(case), set(map(subject, named))
    # On the other wing a mirrored case's squares would be mirrored too, which the levers know nothing of.
    levers = [x for x in effects.shortlist(scope) if subject(x.key) not in taken and not (case.mirror and x.squares)]
    if not levers:
        return []
    part = effects.residuals
    columns = effects.columns(part, passing(scope, effects.siblings.ends), levers)
    if not (chosen := select_levers(part, columns, levers, _OFFERS)):
        return []
    usual, offers = float(np.average(abs(part.scores), weights=part.weights**2)), []
    for number, change in zip(chosen, part.solve(columns[:, chosen]).in_base_units, strict=True):
        lever, value = levers[number], levers[number].value_for(change)
        if not lever.is_slight(value):
            words = words_for(case.side, lever_words(lever, value, usual))
            cause = cause_of(base, suspects, part, part.solve(columns[:, [number]]), effects.siblings.ends)
            offers.append(Offer(f"{key_of(lever)}={lever.text_of(value)}", words, cause))
    return offers


def _labelled(case: Case, evaluator: Evaluator, setup: Setup, wanted: int) -> tuple[Siblings, float]:
    """Groups of siblings that reach into the scope, and the `excess` of the judge's scores in ordinary positions.

    The evaluator is that of the base without the case, so that neither depends on the numbers that are to be fitted.
    """
    labeller, scope = Labeller(setup, evaluator), whole_scope(case)
    setup.stage("Gathering positions", None)
    found = positions_in(scope, case.positions, evaluator, "learning", setup.seed, _PER_GAME)
    siblings = labeller.label([first_of(found, labeller.affordable(wanted))])
    inside = np.bincount(siblings.owners, passing(scope, siblings.ends).any(axis=1))[siblings.owners] > 0
    siblings = siblings.keeping(inside & in_balance(siblings, static_scores(evaluator, siblings.ends)))
    if siblings.games < LEAST_GAMES:
        raise InputError(
            f"only {siblings.games} games have positions in the scope of {case.name} that {setup.judge_name} can "
            f"judge and that are not yet decided, and a fit needs {LEAST_GAMES}"
        )
    # The tables reach too few ordinary positions, and give no centipawns whose size could differ.
    if setup.syzygy and not setup.teacher:
        return siblings, 0.0
    ordinary = labeller.label([masters_positions(min(labeller.affordable(BATCH), wanted), setup.seed)])
    ordinary = ordinary.keeping(in_balance(ordinary, static_scores(evaluator, ordinary.ends)))
    return siblings, Residuals.of(ordinary, static_scores(evaluator, ordinary.ends)).excess


def own_text(editor: Editor, base: Base, name: str) -> str:
    """The file of a case that is to be fitted."""
    if name not in editor.paths:
        name = find_case(base, name).name
        raise InputError(f"{name} is in a base beneath; `precedent case copy {for_shell(name)}` makes one to fit")
    return editor.text_of(name)


def fit_case(
    layer: Layer, base: Base, name: str, text: str, setup: Setup, only: Sequence[str] = (), positions: int = POSITIONS
) -> CaseFit:
    """`layer` is the top one of `base`, and `text` is the case's file there."""
    case = find_case(base, name)
    fitter, old = _Fitter(layer, base, case, text), numbers_in(text)
    places = _chosen(case.name, old, only)
    untaught = Evaluator(without(base, case))
    siblings, excess = _labelled(case, untaught, setup, positions)
    advance = setup.stage("Fitting", 3)
    found = fitter.step(old, places, siblings, excess)
    advance(1)
    moving, new = _clearly_wrong(old, found), old
    # A score is not quite linear in them, and the positions' weights change too, so they are fitted until they settle.
    for _ in range(_MOST_STEPS):
        is_settled = not set(moving) & set(_clearly_wrong(new, found))
        for place in moving:
            new = _with(new, place, found[place][0])
        if is_settled:
            break
        found |= fitter.step(new, moving, siblings, excess)
    advance(1)
    numbers = [_fitted_number(place, old, new, found.get(place)) for place in places]
    offers, fitted = [], fitter.evaluator(new)
    if not case.man:
        effects = Effects.of(fitted, siblings)
        others = [each for each in own_cases(layer, fitted.base) if each.name != case.name]
        offers = _offers(case, old, effects.with_residuals(effects.residuals.rescaled(excess)), fitted.base, others)
    moved = static_scores(fitted, siblings.ends) - static_scores(untaught, siblings.ends)
    moved = moved[moved != 0]
    needless = bool(moving) and not case.prefers and bool(np.sum(moved**2) <= _NEEDLESS**2 * len(moved))
    advance(1)
    settings = {key: amounts_text(*value) for key, value in new.items() if value != old[key]}
    return CaseFit(numbers, settings, offers, needless, len(siblings.ends), siblings.games)
