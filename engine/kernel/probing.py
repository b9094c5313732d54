"""Asking the tablebases from inside the search.

python-chess reads the tables, so a probe calls back into Python and costs as much as some hundreds of nodes. The
search therefore rations its probes, and spends them where most depth remains.
"""

from ...cbr.board.squares import ALL
from ...cbr.native import inline
from ...cbr.native.primitives import call_back, popcount
from .nodes import draw_score
from .scores import NO_SCORE, TABLEBASE_WIN
from .state import Frame, Worker

UNKNOWN = 2  # what the callback returns if the tables cannot say; otherwise 1, 0 or -1 for the side to move
_NODES_PER_PROBE = 8192  # halved for each ply that remains


@inline
def tablebase_score(worker: Worker, frame: Frame, depth: int, on_pv: bool) -> int:
    """Return what the tablebases say of the position, or NO_SCORE. The tables of results hold only just after a capture
    or a pawn move."""
    position = frame.position
    if popcount(position.men[ALL]) > worker.tablebase_pieces or position.fifty or position.castling or frame.ply == 0:
        return NO_SCORE
    if not on_pv and (worker.probes * _NODES_PER_PROBE) >> min(depth, 30) > worker.nodes:
        return NO_SCORE
    worker.probes += 1
    outcome = call_back(worker.tablebase_probe, position)
    if outcome == UNKNOWN:
        return NO_SCORE
    worker.tablebase_hits += 1
    return outcome * (TABLEBASE_WIN - frame.ply) if outcome else draw_score(worker, frame)
