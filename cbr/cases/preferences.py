"""The moves that a case prefers. They are written as players write them, but belong to no one position."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import chess

from ..errors import InputError

DEFAULT_MARGIN, MAX_MARGIN = 30, 300  # centipawns
_MOVE = re.compile(r"([KQRBN]?)([a-h]?)([1-8]?)([-x]?)([a-h][1-8])((?:-[a-h][1-8])*)(?:=?([QRBN]))?")
_CASTLING = {"O-O": "short", "O-O-O": "long"}


@dataclass(frozen=True)
class Step:
    """One move, on a board where we are White."""

    kind: chess.PieceType = chess.KING
    origins: int = chess.BB_ALL
    target: chess.Square = 0
    captures: bool | None = False  # None if it may or may not
    promotion: chess.PieceType | None = None
    castles: str = ""

    def fits(self, board: chess.Board, move: chess.Move, other_wing: bool) -> bool:
        if self.castles or board.is_castling(move):
            short = board.is_kingside_castling(move) != other_wing
            return board.is_castling(move) and self.castles == ("short" if short else "long")
        turn = (0 if board.turn else 56) ^ (7 if other_wing else 0)
        return (
            board.piece_type_at(move.from_square) == self.kind
            and bool(self.origins & chess.BB_SQUARES[move.from_square ^ turn])
            and move.to_square ^ turn == self.target
            and self.captures in (None, board.is_capture(move))
            and move.promotion in (None, self.promotion or chess.QUEEN)
        )


def parse_steps(text: str) -> list[Step]:
    """A move such as `f4`, `Nbd2`, `Bxf6` or `O-O`, or each move of a route such as `Nf3-d2-c4`."""
    bare = re.sub(r"^\.+|[+#!?]+$", "", text.strip()).replace("0", "O")
    if bare in _CASTLING:
        return [Step(castles=_CASTLING[bare])]
    if len(bare) > 100 or not (match := _MOVE.fullmatch(bare)):
        raise InputError(f"{text[:100]!r} is not a move such as f4, Nbd2, Bxf6 or O-O, or a route such as Nf3-d2-c4")
    letter, file, rank, link, first, rest, promotion = match.groups()
    kind = chess.PIECE_SYMBOLS.index(letter.lower() or "p")
    origins = chess.BB_FILES[chess.FILE_NAMES.index(file)] if file else chess.BB_ALL
    origins &= chess.BB_RANKS[int(rank) - 1] if rank else chess.BB_ALL
    route = [chess.parse_square(name) for name in (first, *rest.split("-")[1:])]
    becomes = chess.PIECE_SYMBOLS.index(promotion.lower()) if promotion else None
    later = [Step(kind, chess.BB_SQUARES[origin], target, False, becomes) for origin, target in pairwise(route)]
    captures = None if letter and not link else link == "x"
    steps = [Step(kind, origins, route[0], captures, becomes), *later]
    if stuck := next((step for step in steps if not _is_possible(step)), None):
        raise InputError(f"in {text!r}, no {chess.piece_name(kind)} can reach {chess.square_name(stuck.target)} so")
    return steps


def _is_possible(step: Step) -> bool:
    """A pawn may go either way, since the text may be yet to be turned round."""
    board = chess.BaseBoard.empty()
    board.set_piece_at(step.target, chess.Piece(chess.QUEEN if step.kind == chess.PAWN else step.kind, chess.WHITE))
    return bool(board.attacks_mask(step.target) & step.origins)


def turn_move(text: str) -> str:
    """Write the move as from the other side of the board."""
    return re.sub("[1-8]", lambda rank: str(9 - int(rank[0])), text)


@dataclass(frozen=True)
class Preference:
    moves: tuple[str, ...]  # on a board where we are White
    margin: int  # the most centipawns that one may cost

    def moves_for(self, us: chess.Color) -> list[str]:
        """List the moves with the squares of a board on which we have that colour."""
        return [move if us else turn_move(move) for move in self.moves]

    def legal_in(self, board: chess.Board, other_wing: bool = False) -> Iterator[chess.Move]:
        """Yield the preferred moves that are legal, with the side to move as us."""
        steps = [step for text in self.moves for step in parse_steps(text)]
        return (move for move in board.legal_moves if any(step.fits(board, move, other_wing) for step in steps))
