"""From grown trees to a forest: rounded rows, and for each case its support, a typical position and its emphasis."""

from dataclasses import replace

import numpy as np

from ..components import COMPONENTS, FAMILY_OF_TERM
from ..components.view import BASIS_SIZE, BASIS_UNIT, FAMILIES, LANES, ROW_UNIT
from ..model.forest import CASE, LEAF, NODE, Forest
from . import arithmetic
from .arithmetic import Array
from .basis import BONUS_LANE, BONUS_SCALE, basis_scores
from .examples import Examples
from .tree_builder import BITS, TreeBuilder

_SAMPLE_VIEWS = 20_000
_RIVALS = 16  # positions among which a case's most typical is chosen
_MOST = np.iinfo(np.int16).max
_GREATEST_LANE = 5000  # in a sample, which leaves room for stranger positions


def _emphasis(examples: Examples, root: Array, rows: Array, tapers: Array) -> Array:
    """For each row and component: the gradient of what the row adds against the component's own score, in per cent."""
    terms = examples.term_matrix(_SAMPLE_VIEWS)
    terms -= terms.mean(axis=0)
    blend = np.stack([tapers, 1 - tapers], axis=1)
    usual, added = blend @ root.T, np.einsum("rtp,rp->rt", rows, blend)
    emphasis = np.zeros((len(rows), len(COMPONENTS)))
    for number, component in enumerate(COMPONENTS.values()):
        own = slice(component.span.start, component.span.stop)
        spread = usual[:, own] @ (terms[:, own].T @ terms[:, own] / len(terms))
        emphasis[:, number] = (spread * added[:, own]).sum(axis=1) / ((spread * usual[:, own]).sum(axis=1) + 4)
    return np.rint(100 * emphasis).clip(-100, 127).astype(np.int8)


def _rounded(values: Array) -> Array:
    return np.rint(values).clip(-_MOST, _MOST).astype(np.int16)


def _scales(examples: Examples, weights: Array, tables: list[Array]) -> Array:
    """A factor for each basis vector, by which neither its scores nor its coefficients overflow 16 bits."""
    scores = abs(basis_scores(examples, weights, 0, min(len(examples), _SAMPLE_VIEWS))).max(axis=0)
    coefficients = np.sum([abs(table).max(axis=0) for table in tables], axis=0)
    return np.maximum(_GREATEST_LANE / (scores + 1), coefficients * BASIS_UNIT / _MOST).reshape(FAMILIES, LANES)[
        :, :BASIS_SIZE
    ]


def export_forest(
    examples: Examples,
    builders: list[TreeBuilder],
    coefficients: list[Array],
    weights: Array,
    questions: tuple[str, ...],
    root: Array,
) -> Forest:
    """`coefficients` is by tree and node, and `weights` is the basis."""
    trees, ones = len(builders), BITS.sum(axis=1).astype(np.uint8)
    roots, rest, cases, tables, tapers = [], [], [], [], []
    for builder, tree_coefficients in zip(builders, coefficients, strict=True):
        leaves, (views, starts) = builder.leaves, builder.groups(0, len(examples))
        typical = arithmetic.most_typical(views, starts, examples.answers, ones, _RIVALS)[leaves]
        used, row_numbers = np.unique(builder.nodes["row"][leaves], return_inverse=True)
        nodes, own = np.zeros(len(builder.nodes), NODE), np.zeros(len(leaves), CASE)
        nodes["question"] = builder.nodes["question"]
        nodes["next"] = builder.nodes["next"].astype(np.int64) + trees - 1 + sum(map(len, rest))
        nodes["next"][nodes["question"] == LEAF] = sum(map(len, cases)) + np.arange(len(leaves))
        bonuses = builder.nodes["bonus"][leaves] + BONUS_SCALE * tree_coefficients[used[row_numbers], BONUS_LANE]
        own["row"], own["bonus"] = row_numbers + sum(map(len, tables)), _rounded(bonuses * ROW_UNIT)
        own["support"], own["us"] = np.diff(starts)[leaves], typical & 1
        own["position"] = examples.samples[typical >> 1]
        roots.append(nodes[:1])
        rest.append(nodes[1:])
        cases.append(own)
        tables.append(tree_coefficients[used])
        tapers.append(np.bincount(row_numbers, examples.terms[2][typical >> 1]) / np.bincount(row_numbers))
    scales = _scales(examples, weights, tables)
    rows = _rounded(np.concatenate(tables).reshape(-1, FAMILIES, LANES)[:, :, :BASIS_SIZE] * BASIS_UNIT / scales)
    basis = _rounded(weights[:, :BASIS_SIZE] * scales[FAMILY_OF_TERM])
    nodes, unknown = np.concatenate([*roots, *rest]), np.zeros(0, np.int8)
    forest = Forest(questions, nodes, trees, np.concatenate(cases), rows, unknown, basis)
    return replace(forest, emphasis=_emphasis(examples, root, forest.weights(), np.concatenate(tapers)))
