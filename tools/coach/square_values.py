"""Where the cases of a position say that one piece belongs, square by square."""

import re
from collections.abc import Iterator

import chess

from ...cbr.cases.case import Case
from ...cbr.codes import ADD
from ...cbr.components import TERMS
from ...cbr.evaluator import Evaluator
from ...cbr.explain.evidence import Side
from ...cbr.explain.explanation import explain
from ...cbr.explain.good_squares import lasting_score, moved_to

_NOTABLE = 8  # centipawns


def placements(case: Case) -> Iterator[tuple[bool, chess.PieceType, chess.Square, float]]:
    """Yield each square with a bonus: whether the piece is ours, its kind, the square as if we were White, and the mean
    of the middlegame's amount and the endgame's."""
    for setting in case.function.settings:
        named = re.fullmatch(r"placement\.([a-z]+)_([a-h][1-8])", TERMS[setting.terms[0]].name)
        if named and setting.action == ADD:
            kind, square = chess.PIECE_NAMES.index(named[1]), chess.parse_square(named[2])
            for ours in {"us": (True,), "them": (False,), "both": (True, False)}[setting.whose]:
                yield ours, kind, square ^ (0 if ours else 56), sum(setting.amounts) / 2


def belonging(evaluator: Evaluator, board: chess.Board, origin: chess.Square) -> dict[chess.Square, int]:
    """What the position gains with the piece on each square that its cases speak of, in centipawns against the mean
    of those. A learned case holds only what it adds to others, so the whole evaluation is asked, with all applied."""
    if not (piece := board.piece_at(origin)) or piece.piece_type == chess.PAWN:
        return {}
    found, kind, us, named = explain(evaluator, board), piece.piece_type, piece.color, chess.SquareSet()
    for path in (path for path in found.paths if path.us == us and path.places_pieces):
        named |= path.usual(kind)
    for match in found.matches:
        turn, own = (0 if match.us else 56) ^ (7 * match.mirrored), (match.us == us, kind)
        named |= [square ^ turn for *whose, square, _ in placements(match.case) if tuple(whose) == own]
    colour = chess.BB_LIGHT_SQUARES if chess.BB_SQUARES[origin] & chess.BB_LIGHT_SQUARES else chess.BB_DARK_SQUARES
    guarded = Side(board, not us).pawn_attacks
    targets = (named & (colour if kind == chess.BISHOP else chess.BB_ALL)) - board.occupied - guarded
    tried = {square: moved_to(board, origin, square) for square in (origin, *targets)}
    scores = {s: lasting_score(evaluator, us, board.turn, moved) for s, moved in tried.items() if moved.is_valid()}
    mean = sum(scores.values()) / max(len(scores), 1)
    return {square: round(score - mean) for square, score in scores.items() if abs(score - mean) >= _NOTABLE}
