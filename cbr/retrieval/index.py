"""The index: a tree of slow questions that narrows all the scopes to a short list of candidates."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..features import Feature
from ..scopes import Formula, Not, Question, conjuncts

_NODES_PER_SCOPE = 8
_UNBOUNDED = (0, 1 << 20)

Bounds = dict[Feature, tuple[int, int]]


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


def _best_question(scopes: Sequence[Bounds], asked: frozenset[Question]) -> Question | None:
    """The question that rules out most scopes whichever way it is answered, if any beats simply testing them."""
    ranges: dict[Feature, Counter[tuple[int, int]]] = defaultdict(Counter)
    for bounds in scopes:
        for feature, allowed in bounds.items():
            ranges[feature][allowed] += 1
    best, most = None, (max(2, len(scopes) // 8), -1)
    for feature, counts in ranges.items():
        for threshold in sorted({edge for low, high in counts for edge in (low, high + 1)} - {0, _UNBOUNDED[1] + 1}):
            need_yes = sum(number for (low, _), number in counts.items() if low >= threshold)
            need_no = sum(number for (_, high), number in counts.items() if high < threshold)
            merit = (need_yes + need_no, min(need_yes, need_no))
            if merit > most and Question(feature, threshold) not in asked:
                best, most = Question(feature, threshold), merit
    return best


def grow_index(scopes: Sequence[Bounds]) -> Branch:
    """A scope that does not care about a question goes down both branches, so growth is held to a budget."""
    root = Branch(list(range(len(scopes))))
    waiting, budget = deque([(root, frozenset[Question]())]), _NODES_PER_SCOPE * len(scopes)
    while waiting and budget:
        branch, asked = waiting.popleft()
        question = branch.question = _best_question([scopes[scope] for scope in branch.candidates], asked)
        if question:
            allowed = {scope: scopes[scope].get(question.feature, _UNBOUNDED) for scope in branch.candidates}
            no = [scope for scope, (low, _) in allowed.items() if low < question.threshold]
            yes = [scope for scope, (_, high) in allowed.items() if high >= question.threshold]
            branch.children = [Branch(no), Branch(yes)]
            waiting.extend((child, asked | {question}) for child in branch.children)
            budget -= 1
    return root
