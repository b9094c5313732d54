"""From grown trees to a forest: rounded rows, and for each case its support, a typical position and its emphasis."""

import numpy as np

from ..components import COMPONENTS
from ..forest import CASE, LEAF, NODE, Forest
from ..view import ROW_UNIT
from . import arithmetic
from .arithmetic import Array
from .examples import Examples
from .rows import term_matrix
from .saplings import BITS, Sapling

_SURVEY_VIEWS = 20_000
_RIVALS = 16  # positions among which a case's most typical is chosen
_MOST = np.iinfo(np.int16).max


def _emphasis(examples: Examples, root: Array, rows: Array, tapers: Array) -> Array:
    """For each row and component: the slope of what the row adds against the component's own score, in per cent."""
    terms = term_matrix(examples, _SURVEY_VIEWS)
    terms -= terms.mean(axis=0)
    blend = np.stack([tapers, 1 - tapers], axis=1)
    usual, added = blend @ root.T, np.einsum("rtp,rp->rt", rows, blend)
    emphasis = np.zeros((len(rows), len(COMPONENTS)))
    for number, component in enumerate(COMPONENTS.values()):
        own = slice(component.span.start, component.span.stop)
        spread = usual[:, own] @ (terms[:, own].T @ terms[:, own] / len(terms))
        emphasis[:, number] = (spread * added[:, own]).sum(axis=1) / ((spread * usual[:, own]).sum(axis=1) + 4)
    return np.rint(100 * emphasis).clip(-100, 127).astype(np.int8)


def _rounded(centipawns: Array) -> Array:
    return np.rint(centipawns * ROW_UNIT).clip(-_MOST, _MOST).astype(np.int16)


def harvest(
    examples: Examples,
    saplings: list[Sapling],
    weights: list[Array],
    questions: tuple[str, ...],
    root: Array,
) -> Forest:
    trees, ones = len(saplings), BITS.sum(axis=1).astype(np.uint8)
    roots, rest, cases, rows, tapers = [], [], [], [], []
    for sapling, tree_weights in zip(saplings, weights, strict=True):
        leaves, (views, starts) = sapling.leaves, sapling.groups(0, len(examples))
        typical = arithmetic.most_typical(views, starts, examples.answers, ones, _RIVALS)[leaves]
        used, row_numbers = np.unique(sapling.nodes["row"][leaves], return_inverse=True)
        nodes, own = np.zeros(len(sapling.nodes), NODE), np.zeros(len(leaves), CASE)
        nodes["question"] = sapling.nodes["question"]
        nodes["next"] = sapling.nodes["next"].astype(np.int64) + trees - 1 + sum(map(len, rest))
        nodes["next"][nodes["question"] == LEAF] = sum(map(len, cases)) + np.arange(len(leaves))
        own["row"], own["bonus"] = row_numbers + sum(map(len, rows)), _rounded(sapling.nodes["bonus"][leaves])
        own["support"], own["us"], own["position"] = (
            np.diff(starts)[leaves],
            typical & 1,
            examples.samples[typical >> 1],
        )
        roots.append(nodes[:1])
        rest.append(nodes[1:])
        cases.append(own)
        rows.append(tree_weights[used])
        tapers.append(np.bincount(row_numbers, examples.terms[2][typical >> 1]) / np.bincount(row_numbers))
    all_rows = np.concatenate(rows)
    emphasis = _emphasis(examples, root, all_rows, np.concatenate(tapers))
    nodes, all_cases = np.concatenate([*roots, *rest]), np.concatenate(cases)
    return Forest(questions, nodes, trees, all_cases, _rounded(all_rows), emphasis)
