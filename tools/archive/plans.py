"""What players usually did next: the pawn breaks and piece routes that recur among some precedents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import chess

from ..formats.epd import white_points
from .finding import Precedent

_PLIES = 20
_LEAST_GAMES = 3
_MOST_A_SIDE = 4


@dataclass(frozen=True)
class Plan:
    side: chess.Color  # in the position asked about
    text: str
    games: int
    score: float | None  # that side's share of the points, in those of the games that have a result


def _plans_in(precedent: Precedent, asked: chess.Board) -> Iterator[tuple[chess.Color, str]]:
    """A route counts only if its piece starts where it stands in the position asked about."""
    board, flip, routes = precedent.board.copy(stack=False), 56 * precedent.turned, dict[int, str]()
    for move in filter(None, precedent.following[:_PLIES]):
        side, kind = board.turn != precedent.turned, board.piece_type_at(move.from_square) or chess.PAWN
        origin, target = (chess.square_name(square ^ flip) for square in (move.from_square, move.to_square))
        route, is_quiet = routes.pop(move.from_square, ""), not board.is_capture(move)
        routes.pop(move.to_square, None)
        if board.is_castling(move):
            yield side, f"castling {'short' if board.is_kingside_castling(move) else 'long'}"
        elif kind == chess.PAWN and is_quiet:
            if chess.BB_PAWN_ATTACKS[board.turn][move.to_square] & board.pieces_mask(chess.PAWN, not board.turn):
                yield side, f"the pawn break {target}"
        elif kind != chess.PAWN and is_quiet:
            if not route and asked.piece_at(move.from_square ^ flip) == chess.Piece(kind, side):
                route = chess.piece_symbol(kind).upper() + origin
            if route:
                routes[move.to_square] = f"{route}-{target}"
                yield side, routes[move.to_square]
        board.push(move)


def usual_plans(precedents: Sequence[Precedent], asked: chess.Board) -> list[Plan]:
    """White's and then Black's, the commonest first."""
    points: dict[tuple[chess.Color, str], list[float | None]] = defaultdict(list)
    for precedent in precedents:
        result = white_points(precedent.record.result)
        for side, text in dict.fromkeys(_plans_in(precedent, asked)):
            points[side, text].append(result if result is None or side != precedent.turned else 1 - result)
    plans = []
    for (side, text), own in points.items():
        known = [each for each in own if each is not None]
        # A route that nearly always went on is told only in its longer form.
        goes_on = any(
            s == side and t.startswith(f"{text}-") and 3 * len(o) >= 2 * len(own) and len(o) >= _LEAST_GAMES
            for (s, t), o in points.items()
        )
        if len(own) >= _LEAST_GAMES and not goes_on:
            plans.append(Plan(side, text, len(own), sum(known) / len(known) if known else None))
    plans.sort(key=lambda plan: -plan.games * (1.5 if "break" in plan.text else 1))
    return [plan for side in chess.COLORS for plan in [p for p in plans if p.side == side][:_MOST_A_SIDE]]
