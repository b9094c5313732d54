"""Positions that our own search evaluates, for a teacher to label. A base is needed nowhere else."""

from typing import Any

from numpy.typing import NDArray

from ...cbr.board.generation import list_legal_moves
from ...cbr.board.position import Position
from ...cbr.evaluator import Evaluator
from ...cbr.native import Span, Struct, allocate, attach, entry, kernel, struct, zeros
from ...cbr.native.primitives import copy, multiply, reduce_to
from ...engine.kernel.alphabeta import search
from ...engine.kernel.hashtable import new_table
from ...engine.kernel.scores import INFINITE, MAX_DEPTH
from ...engine.kernel.signal import Signal
from ...engine.kernel.state import PAST_KEYS, ROOT, Leaf, Worker
from ...engine.thread import SearchThread

_NODES_A_LEAF = 12  # that are searched, for each leaf that is wanted
_NEAR = 250  # centipawns from the root's score, beyond which a leaf's exact score seldom decides anything
_FAR_ONE_IN = 4  # of the other leaves is kept
_LOPSIDED = 500  # centipawns, beyond which a root gives only a few leaves


@struct
class _Harvest(Struct):
    roots: Span[Position]
    kept: Span[Leaf]
    kept_count: int
    ends: Span[int]  # by root: how many leaves had been kept after it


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


@entry
def _gather(worker: Worker, harvest: _Harvest, wanted: int) -> None:
    for number in range(len(harvest.roots)):
        root = harvest.roots[number]
        _search_briefly(worker, root, len(worker.leaves))
        stop = harvest.kept_count + (wanted if abs(worker.root_score) <= _LOPSIDED else (wanted + 3) >> 2)
        # They are drawn without replacement, and the root's key gives the chance.
        chance = root.key
        while worker.leaf_count and harvest.kept_count < stop:
            chance = multiply(chance, 6364136223846793005) + 1442695040888963407
            leaf = worker.leaves[reduce_to(chance, worker.leaf_count)]
            for_root = leaf.evaluation if leaf.position.side == root.side else -leaf.evaluation
            if abs(for_root - worker.root_score) <= _NEAR or reduce_to(leaf.position.key, _FAR_ONE_IN) == 0:
                copy(harvest.kept[harvest.kept_count], leaf)
                harvest.kept_count += 1
            worker.leaf_count -= 1
            if worker.leaves[worker.leaf_count].position.key != leaf.position.key:
                copy(leaf, worker.leaves[worker.leaf_count])
        harvest.ends[number] = harvest.kept_count


def leaves_from(evaluator: Evaluator, roots: NDArray[Any], wanted: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Search each root briefly, and draw at most so many of its leaves. Returns them, and how many each root gave."""
    harvest, thread, ends = allocate(_Harvest), SearchThread(evaluator), zeros(int, len(roots) + 1)
    own, kept = zeros(Position, len(roots)), zeros(Leaf, wanted * len(roots))
    own[:] = roots
    for name, array in (("roots", own), ("kept", kept), ("ends", ends[1:])):
        attach(harvest, name, array)
    thread.begin(Position(), [0], False, new_table(0.25), Signal())
    attach(thread.worker, "leaves", zeros(Leaf, _NODES_A_LEAF * max(wanted, 8)))
    _gather(thread.worker, harvest, wanted)
    return kept[: harvest.kept_count], ends[1:] - ends[:-1]
