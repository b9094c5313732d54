"""From grown trees to a forest: rounded rows, and for each case its support, a typical position and its emphasis."""

from dataclasses import replace

import numpy as np

from ..components import COMPONENTS, FAMILY_OF_TERM
from ..forest import CASE, LEAF, NODE, Forest
from ..view import FAMILIES, LANES, ROW_UNIT, THEME_UNIT, THEMES
from . import arithmetic
from .arithmetic import Array
from .examples import Examples
from .saplings import BITS, Sapling
from .themes import BONUS_LANE, BONUS_SCALE, themed_scores

_SURVEY_VIEWS = 20_000
_RIVALS = 16  # positions among which a case's most typical is chosen
_MOST = np.iinfo(np.int16).max
_GREATEST_LANE = 5000  # in the survey, which leaves room for stranger positions


def _emphasis(examples: Examples, root: Array, rows: Array, tapers: Array) -> Array:
    """For each row and component: the slope of what the row adds against the component's own score, in per cent."""
    terms = examples.term_matrix(_SURVEY_VIEWS)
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
    """By family and theme: what to multiply its weights by, so that neither its scores nor its gains overflow."""
    scores = abs(themed_scores(examples, weights, 0, min(len(examples), _SURVEY_VIEWS))).max(axis=0)
    gains = np.sum([abs(table).max(axis=0) for table in tables], axis=0)
    return np.maximum(_GREATEST_LANE / (scores + 1), gains * THEME_UNIT / _MOST).reshape(FAMILIES, LANES)[:, :THEMES]


def harvest(
    examples: Examples,
    saplings: list[Sapling],
    gains: list[Array],
    weights: Array,
    questions: tuple[str, ...],
    root: Array,
) -> Forest:
    """`gains` is by tree and node, and `weights` is the themes'."""
    trees, ones = len(saplings), BITS.sum(axis=1).astype(np.uint8)
    roots, rest, cases, tables, tapers = [], [], [], [], []
    for sapling, tree_gains in zip(saplings, gains, strict=True):
        leaves, (views, starts) = sapling.leaves, sapling.groups(0, len(examples))
        typical = arithmetic.most_typical(views, starts, examples.answers, ones, _RIVALS)[leaves]
        used, row_numbers = np.unique(sapling.nodes["row"][leaves], return_inverse=True)
        nodes, own = np.zeros(len(sapling.nodes), NODE), np.zeros(len(leaves), CASE)
        nodes["question"] = sapling.nodes["question"]
        nodes["next"] = sapling.nodes["next"].astype(np.int64) + trees - 1 + sum(map(len, rest))
        nodes["next"][nodes["question"] == LEAF] = sum(map(len, cases)) + np.arange(len(leaves))
        bonuses = sapling.nodes["bonus"][leaves] + BONUS_SCALE * tree_gains[used[row_numbers], BONUS_LANE]
        own["row"], own["bonus"] = row_numbers + sum(map(len, tables)), _rounded(bonuses * ROW_UNIT)
        own["support"], own["us"] = np.diff(starts)[leaves], typical & 1
        own["position"] = examples.samples[typical >> 1]
        roots.append(nodes[:1])
        rest.append(nodes[1:])
        cases.append(own)
        tables.append(tree_gains[used])
        tapers.append(np.bincount(row_numbers, examples.terms[2][typical >> 1]) / np.bincount(row_numbers))
    scales = _scales(examples, weights, tables)
    rows = _rounded(np.concatenate(tables).reshape(-1, FAMILIES, LANES)[:, :, :THEMES] * THEME_UNIT / scales)
    themes = _rounded(weights[:, :THEMES] * scales[FAMILY_OF_TERM])
    nodes, unknown = np.concatenate([*roots, *rest]), np.zeros(0, np.int8)
    forest = Forest(questions, nodes, trees, np.concatenate(cases), rows, unknown, themes)
    return replace(forest, emphasis=_emphasis(examples, root, forest.weights(), np.concatenate(tapers)))
