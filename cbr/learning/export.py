"""From grown trees to a forest: rounded rows, and for each case its support, a typical position and its emphasis."""

from dataclasses import replace

import numpy as np

from ..components import COMPONENTS, FAMILY_OF_TERM
from ..components.view import BASIS_SIZE, BASIS_UNIT, FAMILIES, FULL_PHASE, LANES, ROW_UNIT
from ..index.measuring import count_terms
from ..model.forest import CASE, Forest
from ..model.trees import LEAF, NODE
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
    """For each row and component: the slope of what the row adds against the component's own score, in per cent."""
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


def with_weights(forest: Forest, examples: Examples, table: Array, basis: Array, root: Array) -> Forest:
    """The same trees with this basis, and for each case a row of its own from `table`."""
    cases, trees = forest.cases.copy(), forest.lineage[0]
    cases["row"], cases["bonus"] = np.arange(len(cases)), _rounded(BONUS_SCALE * table[:, BONUS_LANE] * ROW_UNIT)
    scales = _scales(examples, basis, [table[trees == tree] for tree in range(forest.trees)])
    rows = _rounded(table.reshape(-1, FAMILIES, LANES)[:, :, :BASIS_SIZE] * BASIS_UNIT / scales)
    forest = replace(forest, cases=cases, rows=rows, basis=_rounded(basis[:, :BASIS_SIZE] * scales[FAMILY_OF_TERM]))
    tapers = np.concatenate([counted.phases for counted in count_terms(cases["position"])]) / FULL_PHASE
    return replace(forest, emphasis=_emphasis(examples, root, forest.weights(), tapers))


def export_forest(
    examples: Examples,
    builders: list[TreeBuilder],
    coefficients: list[Array],
    basis: Array,
    questions: tuple[str, ...],
    root: Array,
) -> Forest:
    """`coefficients` is by tree and node."""
    trees, ones = len(builders), BITS.sum(axis=1).astype(np.uint8)
    roots, rest, cases = [], [], []
    for builder in builders:
        leaves, (views, starts) = builder.leaves, builder.groups(0, len(examples))
        typical = arithmetic.most_typical(views, starts, examples.answers, ones, _RIVALS)[leaves]
        nodes, own = np.zeros(len(builder.nodes), NODE), np.zeros(len(leaves), CASE)
        nodes["question"] = builder.nodes["question"]
        nodes["next"] = builder.nodes["next"].astype(np.int64) + trees - 1 + sum(map(len, rest))
        nodes["next"][nodes["question"] == LEAF] = sum(map(len, cases)) + np.arange(len(leaves))
        own["support"], own["us"] = np.diff(starts)[leaves], typical & 1
        own["position"] = examples.samples[typical >> 1]
        roots.append(nodes[:1])
        rest.append(nodes[1:])
        cases.append(own)
    table = np.concatenate([own[builder.leaves] for builder, own in zip(builders, coefficients, strict=True)])
    unknown = np.zeros(0, np.int16), np.zeros(0, np.int8)
    shape = Forest(questions, np.concatenate([*roots, *rest]), trees, np.concatenate(cases), *unknown)
    return with_weights(shape, examples, table, basis, root)
