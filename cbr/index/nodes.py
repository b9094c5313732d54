"""Laying trees out as the kernel's nodes and questions."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..kernel.arrays import CompiledQuestion, Node
from ..native.memory import filled
from ..questions.question import Question, yes_or_no
from ..scopes.features import NOTHING, Feature
from ..scopes.grammar import AtLeast, Formula, Not


class NodeRow(NamedTuple):
    """A `Node` that has not yet been given a place."""

    value: int = 0
    question: int = 0
    first_child: int = 0
    child_count: int = 0


FAILED, HELD = NodeRow(0), NodeRow(1)


def measurement(feature: Feature) -> tuple[int, ...]:
    return feature.mask, feature.method, feature.source, feature.partner, feature.region


def compile_questions(questions: Iterable[Question]) -> NDArray[Any]:
    rows = []
    for each in questions:
        answers, reads = each.answers, (measurement(each.feature), measurement(each.minus or NOTHING))
        ends = (answers[0], answers[-1]) if answers else (-(2**63), 2**63 - 1)
        rows.append((*reads, *ends, len(answers), answers.step.bit_length() - 1, each.minus is not None))
    return filled(CompiledQuestion, rows)


class TreeBuilder:
    """Collects trees whose nodes have a child for every answer. They are built from the leaves up."""

    def __init__(self) -> None:
        self._nodes, self._places, self._questions = list[NodeRow](), dict[NodeRow, int](), dict[Question, int]()
        for row in (FAILED, HELD):
            self.place(row)

    def place(self, row: NodeRow) -> int:
        """Give a root its number."""
        if row not in self._places:
            self._places[row] = len(self._nodes)
            self._nodes.append(row)
        return self._places[row]

    def asking(self, question: Question, children: Sequence[NodeRow]) -> NodeRow:
        """Several parents can share all that lies beneath a child, since each holds only a copy of its row."""
        self._nodes += children
        number = self._questions.setdefault(question, len(self._questions))
        return NodeRow(0, number, len(self._nodes) - len(children), len(children))

    def testing(self, formula: Formula, no: NodeRow = FAILED, yes: NodeRow = HELD) -> NodeRow:
        """Make a tree that decides a formula, asking no more than it must."""
        if isinstance(formula, AtLeast):
            return self.asking(yes_or_no(formula), (no, yes))
        if isinstance(formula, Not):
            return self.testing(formula.part, yes, no)
        for part in reversed(formula.parts):
            yes = self.testing(part, no, yes)
        return yes

    def opened(self, row: NodeRow) -> tuple[Question, list[NodeRow]]:
        """Return a node's question and its children."""
        return list(self._questions)[row.question], self.children(row)

    def children(self, row: NodeRow) -> list[NodeRow]:
        return self._nodes[row.first_child : row.first_child + row.child_count]

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"nodes": filled(Node, self._nodes), "questions": compile_questions(self._questions)}
