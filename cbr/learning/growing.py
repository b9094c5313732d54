"""Growing the trees: each pattern that enough positions share becomes a candidate for a case."""

from dataclasses import dataclass

import numpy as np

from ..cases.learned import FACTS, NO_SOURCE, NODE, LearnedCases, PatternTrees
from ..components.pattern_keys import LEVEL_MASKS, MASKS, MAX_LEVELS, TREES
from ..index.compile_patterns import bare_trees
from ..index.measuring import count_terms
from .losses import Array
from .streaming import Samples

_LEAST_SUPPORT = 100  # views; fewer come from a game or two


@dataclass(frozen=True)
class Candidates:
    trees: PatternTrees
    facts: Array  # by case: its support and a position, with no games as yet
    inherited: Array  # for each node of the base that is being refined: its node here


def common_keys(keys: Array, most: int, least: float) -> dict[tuple[int, int], Array]:
    """Find the commonest patterns of each tree and level. No pattern is more common than its parent, and a tie goes to
    the more general, so the parent of each is among them."""
    counted = {}
    for tree, masks in enumerate(LEVEL_MASKS):
        whole, counts = np.unique(keys[:, tree], return_counts=True)
        for level, mask in enumerate(masks):
            patterns, places = np.unique(whole & mask, return_inverse=True)
            counted[tree, level] = patterns, np.bincount(places, counts)
    supports = np.concatenate([counts for _, counts in counted.values()])
    kept = supports >= least
    kept[np.argsort(-supports, kind="stable")[most:]] = False
    shares = np.split(kept, np.cumsum([len(counts) for _, counts in counted.values()])[:-1])
    return {place: patterns[own] for (place, (patterns, _)), own in zip(counted.items(), shares, strict=True)}


def linked(patterns: dict[tuple[int, int], Array]) -> tuple[PatternTrees, dict[tuple[int, int, int], int]]:
    """The trees, and the node of each tree, level and key."""
    nodes, numbers = [(-1, 0)] * TREES, {(tree, -1, 0): tree for tree in range(TREES)}
    for level in range(MAX_LEVELS):
        children = [
            (numbers[tree, level - 1, key & MASKS[tree][level - 1] if level else 0], key, tree)
            for tree in range(TREES)
            for key in patterns.get((tree, level), np.zeros(0)).tolist()
        ]
        for parent, key, tree in sorted(children):
            numbers[tree, level, key] = len(nodes)
            nodes.append((parent, key))
    return PatternTrees(np.array(nodes, NODE)), numbers


def _facts(trees: PatternTrees, samples: Samples, weight: float) -> Array:
    deepest = np.concatenate([counted.cases for counted in count_terms(samples, bare_trees(trees), terms=False)])
    views, size = np.arange(deepest.size) // TREES, len(trees.nodes)
    examples, facts = np.zeros(size, np.intp), np.zeros(size, FACTS)
    examples[deepest.ravel()] = views
    examples = trees.summed_up(examples, np.maximum)
    facts["support"] = np.rint(trees.summed_up(np.bincount(deepest.ravel(), minlength=size)) * weight)
    facts["source"], facts["us"], facts["position"] = NO_SOURCE, examples & 1, samples[examples >> 1]
    return facts[TREES:]


def grow(samples: Samples, weight: float, most: int, start: LearnedCases | None) -> Candidates:
    """Each sample stands for `weight` positions. All the cases of `start` are candidates, however rare."""
    keys = np.concatenate([counted.keys for counted in count_terms(samples, terms=False)])
    patterns = common_keys(keys, most, _LEAST_SUPPORT / weight)
    for (tree, level), found in patterns.items() if start else ():
        assert start
        patterns[tree, level] = np.union1d(found, start.nodes["key"][(start.trees == tree) & (start.depths == level)])
    trees, numbers = linked(patterns)
    facts, inherited = _facts(trees, samples, weight), np.arange(TREES)
    if start:
        places = zip(start.trees.tolist(), start.depths.tolist(), start.nodes["key"].tolist(), strict=True)
        inherited = np.array([numbers[place] for place in places])
        own = inherited[TREES:] - TREES
        for name in ("us", "position"):
            facts[name][own] = start.facts[name]
    return Candidates(trees, facts, inherited)
