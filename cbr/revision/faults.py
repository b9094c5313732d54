"""Finding the kinds of position in which a base goes wrong, and drafting a case for each.

A scan of every trait with every lever finds where to begin. A regression tree then finds where the errors that call for
one lever gather. Each kind found in either way gets a draft, and the draft that removes most loss is the next fault.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeRegressor

from ..index.measuring import passing, passing_each
from .effects import Effects, by_lever, rough_gains
from .kinds import MOST_TESTS, Clue, Kind, is_telling, traits
from .menu import Lever, menu
from .regression import Floats, Residuals, Solution

MOST_SETTINGS = 8
LEAST_GAMES = 20  # in a kind of position; with fewer, a draft would only describe those games
# A further test has to earn its place: by a share of the kind's gain, or else by a share of the base's whole loss.
_OF_THE_GAIN, _OF_THE_LOSS = 0.12, 0.001
_SEEDS = 2  # of each sort, in one round
_MOST_FRUITLESS = 3  # rounds that may give no draft, before the search for faults ends
_COMMONEST = 0.9  # of positions; a test that one side or the other passes in more says next to nothing
_ANY = Kind(frozenset())
_LEAVES = 10
_LEAST_SHARE = 0.03  # of a draft's gain, that each of its settings must bring
_LARGE_SHARE = 0.1  # of the first setting's effect


@dataclass(frozen=True)
class Fault:
    kind: Kind
    values: dict[Lever, int]  # the draft, with the setting that moves the scores most first
    large: list[Lever]  # the other settings that are faults in their own right
    part: Residuals  # the groups in its scope
    held: NDArray[np.bool_]  # by end and colour
    solution: Solution
    chief: Floats  # by row of `part`: what the first setting does, weighed
    merit: float  # by which faults are ranked

    @property
    def lever(self) -> Lever:
        """That of the first setting, which is what the finding speaks of."""
        return next(iter(self.values))

    @property
    def change(self) -> float:
        return self.lever.change_at(self.values[self.lever])


def _net_gain(gain: float, kind: Kind, whole: Residuals) -> float:
    return max(gain * (1 - _OF_THE_GAIN) ** kind.size, gain - _OF_THE_LOSS * whole.loss * kind.size) * kind.can_be_said


def select_levers(part: Residuals, columns: Floats, levers: list[Lever], most: int) -> list[int]:
    """Choose the levers that gain most together. No two act on the same thing."""

    def merit(chosen: list[int]) -> NDArray[np.float64]:
        return np.array([lever.plainness * (not any(lever.overlaps(levers[n]) for n in chosen)) for lever in levers])

    return part.select(columns, most, merit)


def draft_for(effects: Effects, kind: Kind, only: list[Lever] | None = None) -> Fault | None:
    held = passing(kind.formula, effects.siblings.ends)
    part = effects.residuals.in_groups(held[:, 0] | held[:, 1])
    if len(np.unique(part.games)) < LEAST_GAMES:
        return None
    levers = only or effects.shortlist(kind.formula)
    columns = effects.columns(part, held, levers)
    chosen = select_levers(part, columns, levers, MOST_SETTINGS)
    while chosen:
        solution = part.solve(columns[:, chosen])
        values = {n: levers[n].value_for(change) for n, change in zip(chosen, solution.in_base_units, strict=True)}
        sizes = {n: float(levers[n].change_at(values[n]) ** 2 * (columns[:, n] ** 2).sum()) for n in chosen}
        least = _LEAST_SHARE * min(solution.gain, max(sizes.values()))
        worthwhile = [n for n in chosen if sizes[n] > least and not levers[n].is_slight(values[n])]
        if worthwhile == chosen:
            ranked = sorted(chosen, key=sizes.__getitem__, reverse=True)
            chief = columns[:, ranked[0]] * np.float32(levers[ranked[0]].change_at(values[ranked[0]]))
            merit = _net_gain(solution.gain, kind, effects.residuals) * levers[ranked[0]].plainness
            large = [levers[n] for n in ranked[1:] if sizes[n] >= _LARGE_SHARE * sizes[ranked[0]]]
            return Fault(kind, {levers[n]: values[n] for n in ranked}, large, part, held, solution, chief, merit)
        chosen = worthwhile
    return None


class _Scout:
    """Proposes kinds of position."""

    def __init__(self, effects: Effects) -> None:
        answers = passing_each((trait.formula for trait in traits()), effects.siblings.roots)
        self._views = np.stack([answers[trait.formula].ravel() for trait in traits()]).T
        clues = filter(is_telling, product(range(len(traits())), (True, False)))
        self._clues = [clue for clue in clues if self._share(Kind(frozenset([clue]))) < _COMMONEST]
        starts = [_ANY, *(Kind(frozenset([clue])) for clue in self._clues)]
        starts = [kind for kind in starts if kind.can_be_said]
        games = np.repeat(effects.siblings.roots["game"], 2)
        self._starts = [kind for kind in starts if len(np.unique(games[self._holds(kind)])) >= LEAST_GAMES]
        self._held = np.stack([self._holds(kind) for kind in self._starts or starts], axis=1)
        self._held = self._held.reshape(len(effects.siblings.roots), 2, -1)
        self._curvatures = by_lever(effects.curvatures, self._held)

    def _holds(self, kind: Kind) -> NDArray[np.bool_]:
        answers = (self._views[:, number] == holds for number, holds in kind.clues)
        return np.logical_and.reduce([np.ones(len(self._views), bool), *answers])

    def _share(self, kind: Kind) -> float:
        return float(self._holds(kind).reshape(-1, 2).any(axis=1).mean())

    def _paths(self, gradients: Floats, curvatures: Floats) -> Iterator[frozenset[Clue]]:
        """Grow a tree on the change that each view calls for, and give the way to each of its nodes."""
        used = curvatures > 1e-6 * curvatures.max()
        # Every trait is true or false, so a random threshold is as good as the best, and needs no sorting.
        model = DecisionTreeRegressor(splitter="random", max_depth=MOST_TESTS, max_leaf_nodes=_LEAVES, random_state=0)
        model.set_params(min_samples_leaf=5 * LEAST_GAMES)
        tree = model.fit(self._views[used], gradients[used] / curvatures[used], curvatures[used]).tree_
        waiting = [(0, frozenset[Clue]())]
        while waiting:
            node, path = waiting.pop()
            yield path.intersection(self._clues)
            if tree.children_left[node] >= 0:
                children = {False: tree.children_left[node], True: tree.children_right[node]}
                waiting += [(child, path | {(int(tree.feature[node]), holds)}) for holds, child in children.items()]

    def _gathering(self, effects: Effects, lever: Lever, start: Kind) -> Kind:
        """The kind of position in which this lever would gain most."""
        gradients, curvatures = effects.by_view(lever)

        def merit(kind: Kind) -> float:
            held = self._holds(kind).reshape(-1, 2)
            # A setting for both sides applies once, however many sides the scope holds for.
            shares = (held / held.sum(axis=1, keepdims=True).clip(1) if lever.whose == "both" else held).ravel()
            gain = (gradients @ shares) ** 2 / (curvatures @ shares + 1e-3)
            return _net_gain(float(gain), kind, effects.residuals)

        paths = list(dict.fromkeys(self._paths(gradients, curvatures)))
        return max([start, *map(Kind, paths), *(Kind(path | start.clues) for path in paths)], key=merit)

    def sharpened(self, effects: Effects, fault: Fault, lever: Lever) -> Kind:
        """The kind in which one of the draft's settings, at its drafted value, would gain most.

        The tree is greedy and goes by clipped errors, so it may keep a needless test or lack a good one.
        """
        whole, change = effects.residuals, np.float32(lever.change_at(fault.values[lever]) * fault.solution.stretch)
        # By group, where the scope holds for neither colour, for White, for Black and for both.
        savings = np.zeros((len(effects.siblings.roots), 4), np.float32)
        for colours in range(1, 4):
            held = np.tile([bool(colours & 1), bool(colours & 2)], (len(whole.rows), 1))
            savings[:, colours] = whole.savings(change * effects.columns(whole, held, [lever])[:, 0])

        def merit(kind: Kind) -> float:
            held = self._holds(kind).view(np.uint8)
            saved = np.take_along_axis(savings, (held[::2] + 2 * held[1::2])[:, None], axis=1).sum()
            return _net_gain(float(saved), kind, whole)

        best, before = max([fault.kind, *self._starts], key=merit), None
        while best != before:
            shorter, before = [Kind(best.clues - {clue}) for clue in sorted(best.clues)], best
            longer = (Kind(kind.clues | start.clues) for kind in (best, *shorter) for start in self._starts)
            best = max([best, *longer], key=merit)
        return best

    def propose(self, effects: Effects, tried: set[Kind]) -> list[Kind]:
        if not self._starts:
            return []
        gains = rough_gains(by_lever(effects.gradients, self._held), self._curvatures)
        # Some kinds call for one large change, and others for several smaller ones.
        subjects = np.unique([lever.name.partition(".")[0] or lever.sort for lever in menu()], return_inverse=True)[1]
        by_subject = np.stack([gains[:, subjects == each].max(axis=1) for each in range(subjects.max() + 1)], axis=1)
        broad = np.sort(by_subject, axis=1)[:, -MOST_SETTINGS:].sum(axis=1)
        kinds = [self._starts[n] for n in np.argsort(-broad, kind="stable") if self._starts[n] not in tried][:_SEEDS]
        for subject in np.argsort(-by_subject.max(axis=0), kind="stable")[:_SEEDS]:
            start, lever = np.unravel_index((gains * (subjects == subject)).argmax(), gains.shape)
            kinds.append(self._gathering(effects, menu()[lever], self._starts[start]))
        return [kind for kind in dict.fromkeys(kinds) if kind not in tried]


def _focused(effects: Effects, scout: _Scout, fault: Fault) -> Fault:
    """A draft gains most by mending several faults at once, though each may lie in only a part of its scope, or reach
    beyond it. So it moves to the scope of its first setting, and leaves any fault that lies elsewhere to a later draft.
    """
    kind = scout.sharpened(effects, fault, fault.lever)
    sharper = draft_for(effects, kind) if kind != fault.kind else None
    if sharper and (sharper.lever.overlaps(fault.lever) or sharper.merit > fault.merit):
        fault = sharper
    strays = [lever for lever in fault.large if scout.sharpened(effects, fault, lever) != fault.kind]
    kept = [lever for lever in fault.values if lever not in strays]
    return (draft_for(effects, fault.kind, kept) if strays else None) or fault


def _is_true_of(unmended: Residuals, fault: Fault) -> bool:
    """Whether the base itself has at least half of the fault. The rest is what earlier drafts overdid."""
    return bool((2 * unmended.clipped[fault.part.rows] - fault.part.clipped) @ fault.chief > 0)


def find_faults(effects: Effects) -> Iterator[Fault]:
    """Yield faults, costliest first. Each is found in the errors that the drafts before it would leave."""
    effects = effects.with_residuals(effects.residuals.rescaled(effects.residuals.excess))
    scout, tried, merits = _Scout(effects), set[Kind](), dict[Kind, float]()
    unmended, fruitless = effects.residuals, 0
    while True:
        merits |= dict.fromkeys(scout.propose(effects, tried), np.inf)
        tried.update(merits)
        # A draft seldom gains more after another has been applied, so only those that led last time are made again.
        drafts: dict[Kind, Fault] = {}
        while merits and (leader := max(merits, key=merits.__getitem__)) not in drafts:
            if fault := draft_for(effects, leader):
                drafts[leader], merits[leader] = fault, fault.merit
            else:
                del merits[leader]
        if not merits:
            if fruitless == _MOST_FRUITLESS:
                return
            fruitless += 1
            continue
        fault = drafts[max(merits, key=merits.__getitem__)]
        del merits[fault.kind]
        fault = _focused(effects, scout, fault)
        # One draft is enough for a kind of position, but a base may have many faults that are in none.
        tried = (tried | {fault.kind}) - {_ANY}
        merits.pop(fault.kind, None)
        if _is_true_of(unmended, fault):
            yield fault
        effects = effects.with_residuals(effects.residuals.after(fault.part, fault.solution))
