"""The trees that play walks, as outlines, with the share of ordinary positions that reaches each node."""

import functools
import operator
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import chess
import numpy as np
from numpy.typing import NDArray

from ..cases.case import Case
from ..codes import TREES
from ..evaluator import Evaluator
from ..index.authored_trees import Branch, ChildNumbers
from ..index.compile_base import wings_of
from ..index.measuring import count_terms
from ..index.nodes import NodeRow
from .words.questions import question_words, reply_words

_BRANCHES_SHOWN, _CASES_SHOWN = 3, 4
_OTHERS = "Any other answer"


@dataclass(frozen=True)
class Subtree:
    answer: str  # that leads here
    share: float | None  # of the sample's views; None in the tree about pieces
    question: str = ""  # that is asked here
    cases: tuple[str, ...] = ()
    children: tuple["Subtree", ...] = ()  # the commonest
    hidden: int = 0  # cases here or beneath that are not shown


@dataclass(frozen=True)
class Drawing:
    authored: list[Subtree]
    depth: int  # of the deepest of those
    tested: float  # how many authored cases the trees leave to be tested, for one side of an ordinary position
    learned: list[Subtree]
    shares: dict[str, float]  # by authored case: of the ordinary positions in which it is retrieved


def _listing(answer: str, share: float | None, names: Sequence[str]) -> Subtree:
    names = list(dict.fromkeys(names))
    return Subtree(answer, share, cases=tuple(names[:_CASES_SHOWN]), hidden=len(names[_CASES_SHOWN:]))


def _authored_tree(title: str, tree: Branch, cases: list[Case], numbers: ChildNumbers, levels: int) -> Subtree:
    """Where the drawing stops, it lists the cases that the tree asks about and has not yet ruled out. Known endings
    come last, since there are hundreds, and few of them can arise with the material of an ordinary position."""
    asked_about = functools.reduce(operator.or_, (demand.users for demand in tree.demands))
    listed = sorted(enumerate(cases), key=lambda each: bool(each[1].ending))

    def listing(answer: str, here: NDArray[np.bool_], allowed: int) -> Subtree:
        left = allowed & asked_about
        return _listing(answer, float(here.mean()), [case.name for scope, case in listed if left >> scope & 1])

    def subtree(answer: str, branch: Branch, here: NDArray[np.bool_], depth: int) -> Subtree:
        if not (demand := branch.demand) or depth == levels:
            return listing(answer, here, branch.allowed)
        counts, question, children = np.bincount(numbers[demand][here]), demand.question, []
        shown = sorted(np.flatnonzero(counts).tolist(), key=lambda n: -counts[n])[:_BRANCHES_SHOWN]
        for child in shown:
            words = reply_words(question.answer(question.answers[child])).capitalize()
            children.append(subtree(words, branch.children[child], here & (numbers[demand] == child), depth + 1))
        if len(shown) < len(question.answers):
            drawn = functools.reduce(operator.or_, (branch.children[child].allowed for child in shown))
            rest = listing(_OTHERS, here & ~np.isin(numbers[demand], shown), branch.allowed & ~drawn)
            children += [rest] if rest.share or rest.cases else []
        return Subtree(answer, float(here.mean()), question_words(question), children=tuple(children))

    return subtree(title, tree, np.ones(len(next(iter(numbers.values()))), bool), 0)


def _piece_tree(evaluator: Evaluator, levels: int) -> Subtree:
    tree, names = evaluator.piece_tree, [case.name for case in evaluator.base.cases if case.man]

    def subtree(answer: str, row: NodeRow, depth: int) -> Subtree:
        if not row.child_count or depth >= levels:
            return _listing(answer, None, [names[number] for number in tree.cases_beneath(row)])
        question, rows = tree.builder.opened(row)
        answers = (reply_words(question.answer(value)).capitalize() for value in question.answers)
        children = tuple(subtree(words, child, depth + 1) for words, child in zip(answers, rows, strict=True))
        return Subtree(answer, None, question_words(question), children=children)

    rows = tree.builder.opened(tree.root_row)[1]
    beneath = {piece: cases for piece, row in enumerate(rows) if levels and (cases := tree.cases_beneath(row))}
    busiest = sorted(beneath, key=lambda piece: -len(beneath[piece]))
    shown, others = busiest[:_BRANCHES_SHOWN], busiest[_BRANCHES_SHOWN:]
    children = [subtree(f"A {chess.piece_name(p // 64)} on {chess.square_name(p % 64)}", rows[p], 1) for p in shown]
    if others:
        cases = [names[number] for piece in others for number in beneath[piece]]
        children.append(_listing("More pieces or squares, which are not drawn", None, cases))
    return Subtree("Tree about pieces", None, "Which piece is it, and on which square?", children=tuple(children))


def _learned_trees(evaluator: Evaluator, levels: int) -> list[Subtree]:
    if not (learned := evaluator.base.learned):
        return []
    counted = count_terms(evaluator.base.sample, evaluator.compiled, terms=False)
    deepest = np.concatenate([each.cases for each in counted])
    shares = learned.summed_up(np.bincount(deepest.ravel(), minlength=len(learned.nodes))) / len(deepest)
    sizes = learned.summed_up(np.ones(len(learned.nodes), int))

    def subtree(answer: str, node: int, depth: int) -> Subtree:
        below = sorted(range(*learned.children(node)), key=lambda child: -shares[child])
        shown = below[: _BRANCHES_SHOWN if depth < levels else 0]
        children = [subtree(reply_words(learned.answer(child)).capitalize(), child, depth + 1) for child in shown]
        hidden = int(sizes[below[len(shown) :]].sum())
        if shown and hidden:
            children.append(Subtree(_OTHERS, max(float(shares[node] - shares[shown].sum()), 0), hidden=hidden))
        question = question_words(learned.answer(below[0]).question) if shown or (below and not depth) else ""
        own = (learned.pattern(node).name,) if depth else ()
        return Subtree(answer, float(shares[node]), question, own, tuple(children), 0 if shown else hidden)

    trees = (tree for tree in range(TREES) if sizes[tree] > 1)
    return [subtree(f"Learned tree {number}", tree, 0) for number, tree in enumerate(trees, 1)]


def draw_index(evaluator: Evaluator, boards: Sequence[chess.Board], levels: int) -> Drawing:
    """Draw the top `levels` of each tree."""
    base, index = evaluator.base, evaluator.index
    trees, cases = index.all_trees, [base.cases[n] for n, _ in wings_of(base)]
    numbers = index.numbers_in(base.sample)
    authored = [_authored_tree(f"Tree {n}", tree, cases, numbers, levels) for n, tree in enumerate(trees, 1)]
    if any(case.man for case in base.cases):
        authored.append(_piece_tree(evaluator, levels))
    undecided = sum(1 << scope for scope in {scope for own in index.tests_left.values() for scope in own})
    leaves = ((tree.route(numbers, view)[-1].allowed for tree in trees) for view in range(2 * len(base.sample)))
    tested = np.mean([functools.reduce(operator.and_, own, undecided).bit_count() for own in leaves])
    met = Counter(name for board in boards for name in {match.case.name for match in evaluator.matches(board)})
    shares = {case.name: met[case.name] / len(boards) for case in base.cases if case.has_prototypes}
    depth = max((tree.depth for tree in trees), default=0)
    return Drawing(authored, depth, float(tested), _learned_trees(evaluator, levels), shares)
