"""Positions that our own search evaluates, for a teacher to label. Those are where a base has to be right."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...cbr.board.generation import list_legal_moves
from ...cbr.board.position import Position
from ...cbr.evaluator import Evaluator
from ...cbr.native import Span, Struct, allocate, attach, entry, kernel, struct, zeros
from ...cbr.native.memory import attach_within, filled
from ...cbr.native.primitives import copy, reduce_to
from ...engine.kernel.alphabeta import search
from ...engine.kernel.chance import next_chance
from ...engine.kernel.hashtable import new_table
from ...engine.kernel.scores import INFINITE, MAX_DEPTH
from ...engine.kernel.signal import Signal
from ...engine.kernel.state import PAST_KEYS, ROOT, Leaf, Worker
from ...engine.thread import UNLIMITED, SearchThread

_NODES_A_LEAF = 12  # that are searched, for each leaf that is wanted
_NEAR = 250  # centipawns from the root's score, beyond which a leaf's exact score seldom decides anything
_FAR_ONE_IN = 4  # of the other leaves is kept
_LOPSIDED = 500  # centipawns, beyond which a root gives only a few leaves


@struct
class _Harvest(Struct):
    roots: Span[Position]
    kept: Span[Leaf]
    kept_count: int
    origins: Span[int]  # by leaf: the number of its root, or -1 if it is not quiet


@kernel
def _search_briefly(worker: Worker, position: Position, nodes: int) -> None:
    root = worker.frames[ROOT]
    copy(root.position, position)
    worker.keys[PAST_KEYS], root.position.fifty = position.key, 0
    worker.table.age += 1
    worker.eval_state.own = position.side
    worker.root_best = worker.root_score = worker.nodes = worker.stopped = worker.leaf_count = 0
    worker.node_limit = nodes
    for depth in range(1, MAX_DEPTH if list_legal_moves(position, worker.root_moves) else 0):
        if worker.stopped == 0:
            worker.root_depth = depth
            search(worker, root, -INFINITE, INFINITE, depth, False)


@kernel
def _is_quiet(worker: Worker, position: Position) -> bool:
    """Whether the quiescence search would rather stand pat than capture. Fitting the other leaves too lowers the loss,
    but has won no games."""
    root = worker.frames[ROOT]
    copy(root.position, position)
    worker.node_limit, worker.stopped = UNLIMITED, 0
    search(worker, root, -INFINITE, INFINITE, 0, False)
    return root.line_length == 0


@kernel
def _draw(worker: Worker, root: Position, harvest: _Harvest, wanted: int) -> None:
    """Keep some of the last search's leaves, drawn without replacement. The root's key gives the chance."""
    chance, stop = root.key, harvest.kept_count + wanted
    while worker.leaf_count and harvest.kept_count < stop:
        chance = next_chance(chance)
        place = reduce_to(chance, worker.leaf_count)
        leaf = worker.leaves[place]
        for_root = leaf.evaluation if leaf.position.side == root.side else -leaf.evaluation
        if abs(for_root - worker.root_score) <= _NEAR or reduce_to(leaf.position.key, _FAR_ONE_IN) == 0:
            copy(harvest.kept[harvest.kept_count], leaf)
            harvest.kept_count += 1
        worker.leaf_count -= 1
        if place != worker.leaf_count:
            copy(leaf, worker.leaves[worker.leaf_count])


@entry
def _gather(worker: Worker, harvest: _Harvest, wanted: int) -> None:
    for number in range(len(harvest.roots)):
        root, first = harvest.roots[number], harvest.kept_count
        _search_briefly(worker, root, len(worker.leaves))
        _draw(worker, root, harvest, wanted if abs(worker.root_score) <= _LOPSIDED else (wanted + 3) >> 2)
        for place in range(first, harvest.kept_count):
            harvest.origins[place] = number if _is_quiet(worker, harvest.kept[place].position) else -1


def leaves_from(evaluator: Evaluator, roots: NDArray[Any], wanted: int) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """Search each root briefly, and draw at most so many of its leaves. Returns the quiet ones, and the number of each
    one's root."""
    harvest, thread, most = allocate(_Harvest), SearchThread(evaluator), wanted * len(roots)
    kept, origins = zeros(Leaf, most), np.full(most, -1, np.int64)
    attach_within(harvest, harvest, roots=filled(Position, roots), kept=kept, origins=origins)
    thread.begin(Position(), [0], False, new_table(0.25), Signal())
    attach(thread.worker, "leaves", zeros(Leaf, _NODES_A_LEAF * max(wanted, 8)))
    _gather(thread.worker, harvest, wanted)
    return kept[origins >= 0], origins[origins >= 0]
