"""The one walk. It serves learned cases, authored cases and their tests, and cases about one piece."""

from ..components.view import View
from ..native import inline, kernel
from ..native.primitives import popcount
from .arrays import CompiledQuestion, Node, Trees
from .measures import measure


@inline
def answer_to(question: CompiledQuestion, view: View) -> int:
    value = measure(view, question.feature)
    if question.has_minus:
        value -= measure(view, question.minus)
    return max(question.low, min(value, question.high))


@inline
def _child_with(trees: Trees, node: Node, answer: int) -> int:
    """Search the children for the one with this answer. Returns -1 if there is none."""
    low, high = node.first_child, node.first_child + node.child_count
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if trees.answers[middle] <= answer else (low, middle)
    return low if trees.answers[low] == answer else -1


@kernel
def _nearest_child(trees: Trees, node: Node, answer: int) -> int:
    least, nearest = 65, -1
    for child in range(node.first_child, node.first_child + node.child_count):
        if popcount(trees.answers[child] ^ answer) < least:
            least, nearest = popcount(trees.answers[child] ^ answer), child
    return nearest


@inline
def walk(trees: Trees, view: View, place: int) -> int:
    """Go down from a node until no child has the view's answer. Returns the node reached."""
    while trees.nodes[place].child_count:
        node = trees.nodes[place]
        question = trees.questions[node.question]
        answer = answer_to(question, view)
        if node.child_count == question.answer_count:
            place = node.first_child + ((answer - question.low) >> question.shift)
            continue
        child = _nearest_child(trees, node, answer) if trees.nearest else _child_with(trees, node, answer)
        if child < 0:
            break
        place = child
    return place


@kernel
def value_at(trees: Trees, view: View, place: int) -> int:
    """Walk from a node, and return what the node reached holds."""
    return trees.nodes[walk(trees, view, place)].value
