"""Compiling the cases of learned formats 1 to 3 for the kernel's slow path."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cases.older import LEAF, ROW_UNIT, Forest, ManForest, OlderCases, parse_man_question
from ..components import TERMS
from ..components.regions import region_masks
from ..kernel.arrays import MAN_ROOTS, CompiledBase, ManTest, OlderLeaf, OlderRow
from ..kernel.evaluation import GRAIN
from ..kernel.older import OLDER_UNIT
from ..native import I32, zeros
from ..native.memory import attach_within, filled
from ..scopes.grammar import parse_questions
from .compile_pieces import man_functions
from .compile_scopes import Questions


def _roots(forest: Forest, questions: Questions) -> list[int]:
    """The trees join the scopes' nodes, each walk ending with its case's number."""
    asked, places = parse_questions(forest.questions), [0] * len(forest.nodes)
    for node, (question, link) in reversed(list(enumerate(forest.nodes.tolist()))):
        places[node] = ~link if question == LEAF else questions.add(asked[question], places[link], places[link + 1])
    return places[: forest.trees]


def _man_nodes(men: ManForest) -> NDArray[Any]:
    """Case `n` has function `n + 1`. A piece whose square has no tree gets function 0, which is never weighed."""
    nodes, asks, roots = zeros(ManTest, MAN_ROOTS + len(men.nodes)), men.nodes["question"], men.roots[men.node_trees]
    own = nodes[MAN_ROOTS:]
    for number, question in enumerate(map(parse_man_question, men.questions)):
        here = np.flatnonzero(asks == number)
        feature = question.feature
        regions = region_masks(feature.around).ravel()[roots[here]] if feature.around else -1
        own["mask"][here], own["word"][here] = regions & feature.mask, feature.source
        own["threshold"][here], own["next"][here] = question.threshold, MAN_ROOTS + men.nodes["next"][here]
    own["mask"][men.leaves] = 1 + np.arange(len(men.leaves))
    nodes[men.roots] = own[: men.trees]
    return nodes


def attach_older(compiled: CompiledBase, older: OlderCases, questions: Questions) -> None:
    forest, men = older.forest, older.men
    forest.check()
    rows, leaves = zeros(OlderRow, len(forest.rows)), zeros(OlderLeaf, len(forest.cases))
    rows["weights"][:, : len(TERMS)] = np.rint(forest.rows * OLDER_UNIT)
    leaves["row"], leaves["bonus"] = forest.cases["row"], forest.cases["bonus"] * np.int32(GRAIN // ROW_UNIT)
    attach_within(compiled, compiled.older, roots=filled(I32, _roots(forest, questions)), rows=rows, leaves=leaves)
    if men:
        men.check()
        functions = man_functions(np.concatenate([men.weights[:1], men.weights]))
        attach_within(compiled, compiled.older, man_nodes=_man_nodes(men), man_functions=functions)
