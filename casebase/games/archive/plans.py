"""What players usually did next: the pawn breaks and piece routes that recur among some precedents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import chess

from ....cbr.explain.evidence import Side
from ..epd import white_points
from .finding import CLOSE, GAMES_FOR_PLANS, Precedent

_PLIES = 24
_LEAST_GAMES = 3
_MOST_A_SIDE = 4


@dataclass(frozen=True)
class Plan:
    side: chess.Color  # in the position asked about
    text: str
    games: int
    score: float | None  # that side's share of the points, in those of the games that have a result


def _has_shelter(side: Side, short: bool) -> bool:
    """Nobody castles into a wing whose pawns have gone, whatever was done in games where they had not."""
    wing = side.pawns_by(chess.G1 if short else chess.B1, -1, 0, 1)
    return sum(side.rank(pawn) <= 3 for pawn in wing) >= 2


def _plans_in(precedent: Precedent, asked: chess.Board) -> Iterator[tuple[chess.Color, str]]:
    """Only what can still be done in the position asked about. A route starts where its piece stands there."""
    board, routes = precedent.aligned.copy(stack=False), dict[int, str]()
    for move in precedent.sequel(_PLIES):
        side, kind = board.turn, board.piece_type_at(move.from_square) or chess.PAWN
        origin, target = map(chess.square_name, (move.from_square, move.to_square))
        route, is_quiet = routes.pop(move.from_square, ""), not board.is_capture(move)
        routes.pop(move.to_square, None)
        if board.is_castling(move):
            short = board.is_kingside_castling(move)
            may = (asked.has_kingside_castling_rights if short else asked.has_queenside_castling_rights)(side)
            if may and _has_shelter(Side(asked, side), short):
                yield side, f"castling {'short' if short else 'long'}"
        elif kind == chess.PAWN:
            levers = chess.BB_PAWN_ATTACKS[side][move.to_square] & board.pieces_mask(chess.PAWN, not side)
            if is_quiet and Side(asked, side).can_advance_to(move.to_square):
                if levers & asked.pieces_mask(chess.PAWN, not side):
                    yield side, f"the pawn break {target}"
                elif (move.to_square if side else move.to_square ^ 56) >= chess.A4:
                    yield side, f"the advance {target}"
        elif is_quiet and not asked.pieces_mask(chess.PAWN, side) & chess.BB_SQUARES[move.to_square]:
            if not route and asked.piece_at(move.from_square) == chess.Piece(kind, side):
                route = chess.piece_symbol(kind).upper() + origin
            if route and target not in route:
                routes[move.to_square] = f"{route}-{target}"
                yield side, routes[move.to_square]
        board.push(move)


def alike_enough(precedents: Sequence[Precedent]) -> list[Precedent]:
    """Keep the precedents whose plans are worth counting."""
    return [each for each in precedents[:GAMES_FOR_PLANS] if each.distance <= 2 * CLOSE]


def usual_plans(precedents: Sequence[Precedent], asked: chess.Board) -> list[Plan]:
    """White's and then Black's, the commonest first."""
    points: dict[tuple[chess.Color, str], list[float | None]] = defaultdict(list)
    for precedent in precedents:
        result = white_points(precedent.aligned_result)
        for side, text in dict.fromkeys(_plans_in(precedent, asked)):
            points[side, text].append(result if result is None or side else 1 - result)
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
    plans.sort(key=lambda plan: -plan.games * (2 if "break" in plan.text else 1.3 if plan.text.count("-") > 1 else 1))
    return [plan for side in chess.COLORS for plan in [p for p in plans if p.side == side][:_MOST_A_SIDE]]
