"""Correction history: learning during a game where the static evaluation tends to be wrong."""

from ...cbr.board.squares import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK
from ...cbr.codes import DRAWISH
from ...cbr.kernel.evaluation import MAX_SCORE
from ...cbr.kernel.state import SCRAMBLE
from ...cbr.native import inline, kernel
from ...cbr.native.primitives import divide, flip, multiply, prefetch_item, shift_down
from .history import earlier, with_gravity
from .state import CORRECTION_BITS, CORRECTION_KEYS, Frame, Worker

_LIMIT = 1024


@inline
def _locate(worker: Worker, frame: Frame, kind: int, key: int) -> None:
    slot = frame.correction_slots[kind] = shift_down(multiply(key, SCRAMBLE), 64 - CORRECTION_BITS)
    prefetch_item(worker.history.correction[frame.position.side][kind], slot)


@inline
def _error(worker: Worker, frame: Frame, kind: int) -> int:
    return worker.history.correction[frame.position.side][kind][frame.correction_slots[kind]]


@inline
def _folded(squares: int) -> int:
    """A product's top bits hardly depend on a factor's own top bits, so Black's ranks are brought down."""
    return squares ^ shift_down(flip(squares), 3)


@inline
def locate_corrections(worker: Worker, frame: Frame) -> None:
    """Find the position's slot in each table. It comes before the evaluation, so that they can be fetched."""
    position, men = frame.position, frame.position.men
    _locate(worker, frame, 0, _folded(men[PAWN]))
    _locate(worker, frame, 1, position.piece_keys[position.side])
    _locate(worker, frame, 2, position.piece_keys[position.side ^ 1])
    _locate(worker, frame, 3, _folded(men[KNIGHT] | men[BISHOP] | men[KING]))
    _locate(worker, frame, 4, _folded(men[ROOK] | men[QUEEN] | men[KING]))
    _locate(worker, frame, 5, position.material_key)
    _locate(worker, frame, 6, (earlier(frame, 1).man_square << 10) | earlier(frame, 2).man_square)


@inline
def corrected(worker: Worker, frame: Frame, evaluation: int) -> int:
    """Add the errors remembered under each key, and fade the score toward the fifty-move draw."""
    position, margins = frame.position, worker.margins
    error = margins.by_pawns * _error(worker, frame, 0) + margins.by_our_pieces * _error(worker, frame, 1)
    error += margins.by_their_pieces * _error(worker, frame, 2) + margins.by_minors * _error(worker, frame, 3)
    error += margins.by_majors * _error(worker, frame, 4) + margins.by_material * _error(worker, frame, 5)
    error = divide(error + margins.by_moves * _error(worker, frame, 6), _LIMIT)
    # What the search learned in positions outside the case's scope must not overrule its author.
    error = 0 if frame.tt.hints & DRAWISH else error
    frame.correction = abs(error)
    evaluation += error - divide(evaluation * min(position.fifty, 100) * margins.fifty_fade, 1 << 16)
    return max(-MAX_SCORE, min(evaluation, MAX_SCORE))


@kernel
def update_correction(worker: Worker, frame: Frame, score: int, depth: int) -> None:
    tables = worker.history.correction[frame.position.side]
    bonus = divide((score - frame.evaluation) * depth * worker.margins.correction_rate, 256)
    bonus = max(-_LIMIT // 4, min(bonus, _LIMIT // 4))
    for kind in range(CORRECTION_KEYS):
        slot = frame.correction_slots[kind]
        tables[kind][slot] = with_gravity(tables[kind][slot], bonus, _LIMIT)
