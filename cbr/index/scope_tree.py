"""A tree of slow questions that shows people how the scopes divide positions. The kernel asks them all at once."""

import functools
import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..model.cases import Induction
from ..model.conditions import feature_text
from ..model.features import Feature
from ..model.scopes import Formula, Not, Question, conjuncts, questions_in

# The budget for growing, counted in candidates looked over.
_SPARE_WORK = 14_000
_WORK_PER_SCOPE = 24
_LEAST_RULED_OUT = 0.4
_UNBOUNDED = (0, 1 << 20)

Bounds = dict[Feature, tuple[int, int]]
_Weigher = Callable[[Feature], float]


@dataclass
class Branch:
    candidates: list[int]
    question: Question | None = None
    children: list["Branch"] = field(default_factory=list)  # no, yes


def bounds_of(formula: Formula) -> Bounds:
    """The least and the greatest value that the formula allows each slow feature, where that is plain."""
    bounds: Bounds = {}
    for part in conjuncts(formula):
        question = part.part if isinstance(part, Not) else part
        if isinstance(question, Question) and question.minus is None and question.feature.slow:
            low, high = bounds.get(question.feature, _UNBOUNDED)
            limit = question.threshold
            bounds[question.feature] = (max(low, limit), high) if part is question else (low, min(high, limit - 1))
    return bounds


@functools.lru_cache(maxsize=8192)
def _chance_of_yes(feature: Feature, threshold: int) -> float:
    """A rough guess: a piece is seldom on one of a few given squares."""
    return 0.25**threshold if feature.most <= 4 else 0.5


def _best_question(scopes: Sequence[Bounds], asked: frozenset[Question], weight: _Weigher) -> Question | None:
    """The question that can be expected to rule out most scopes, if any beats simply testing them."""
    ranges: dict[Feature, Counter[tuple[int, int]]] = defaultdict(Counter)
    for bounds in scopes:
        for feature, allowed in bounds.items():
            ranges[feature][allowed] += 1
    best, most = None, max(_LEAST_RULED_OUT, len(scopes) / 32)
    for feature, counts in ranges.items():
        for threshold in sorted({edge for low, high in counts for edge in (low, high + 1)}):
            if not 0 < threshold <= feature.most:
                continue
            need_yes = sum(number for (low, _), number in counts.items() if low >= threshold)
            need_no = sum(number for (_, high), number in counts.items() if high < threshold)
            yes = _chance_of_yes(feature, threshold)
            ruled_out = (need_yes * (1 - yes) + need_no * yes) * weight(feature)
            if ruled_out > most and Question(feature, threshold) not in asked:
                best, most = Question(feature, threshold), ruled_out
    return best


def grow_index(scopes: Sequence[Bounds], induction: Induction) -> Branch:
    """A scope that does not care about a question goes down both branches, so growth is held to a budget.

    The budget goes first to the branches where most testing can be expected.
    """
    first = [question for test in induction.first for question in questions_in(test.formula)]
    weight = functools.cache(lambda feature: induction.weight(feature_text(feature)))
    root, order = Branch(list(range(len(scopes)))), itertools.count()
    waiting, budget = (
        [(0.0, next(order), 1.0, root, frozenset[Question]())],
        _SPARE_WORK + _WORK_PER_SCOPE * len(scopes),
    )
    while waiting and budget > 0:
        _, _, chance, branch, asked = heapq.heappop(waiting)
        if len(asked) == induction.depth or not branch.candidates:
            continue
        question = branch.question = next((question for question in first if question not in asked), None) or (
            _best_question([scopes[scope] for scope in branch.candidates], asked, weight)
        )
        if question is None:
            continue
        allowed = {scope: scopes[scope].get(question.feature, _UNBOUNDED) for scope in branch.candidates}
        no = [scope for scope, (low, _) in allowed.items() if low < question.threshold]
        yes = [scope for scope, (_, high) in allowed.items() if high >= question.threshold]
        branch.children, budget = [Branch(no), Branch(yes)], budget - len(branch.candidates)
        likely = _chance_of_yes(question.feature, question.threshold)
        for child, share in zip(branch.children, (1 - likely, likely), strict=True):
            entry = (-chance * share * len(child.candidates), next(order), chance * share, child, asked | {question})
            heapq.heappush(waiting, entry)
    return root
