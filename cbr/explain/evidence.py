"""One side's pieces and pawns, and the plain facts about them that reasons are made of."""

from dataclasses import dataclass

import chess

from ..index.measuring import measure_boards
from ..scopes.features import parse_feature
from .exchanges import value_at
from .words.material import colour_name, men_words


@dataclass(frozen=True)
class Observation:
    text: str
    squares: tuple[chess.Square, ...]


@dataclass(frozen=True)
class Side:
    board: chess.Board
    colour: chess.Color

    def __str__(self) -> str:
        return colour_name(self.colour)

    @property
    def other(self) -> "Side":
        return Side(self.board, not self.colour)

    @property
    def king(self) -> chess.Square:
        return self.men(chess.KING)[0]

    @property
    def pieces(self) -> list[chess.Square]:
        return self.men(chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT)

    @property
    def pawn_attacks(self) -> chess.SquareSet:
        return chess.SquareSet(square for pawn in self.men(chess.PAWN) for square in self.board.attacks(pawn))

    def counted(self, name: str) -> list[chess.Square]:
        """List the squares of a set as the evaluation sees it, from this side's own edge of the board forward. It is
        named as in a case's tests, such as `us.backward_pawns`."""
        features = [parse_feature(f"{name}@{square}") for square in chess.SQUARE_NAMES]
        held = measure_boards([(self.board, self.colour)], features)[0]
        return [square if self.colour else square ^ 56 for square in held.nonzero()[0].tolist()]

    def men(self, *kinds: int) -> list[chess.Square]:
        return [square for kind in kinds for square in self.board.pieces(kind, self.colour)]

    def rank(self, square: chess.Square) -> int:
        """Return the square's rank, counted from 1 on this side's own edge of the board."""
        return 1 + (square >> 3 if self.colour else 7 - (square >> 3))

    def attackers(self, square: chess.Square) -> list[chess.Square]:
        return list(self.board.attackers(self.colour, square))

    def pawns_by(self, square: chess.Square, *files: int) -> list[chess.Square]:
        return [pawn for pawn in self.men(chess.PAWN) if (pawn & 7) - (square & 7) in files]

    def can_advance_to(self, target: chess.Square) -> bool:
        """Whether the square is empty and a pawn stands behind it, with no pawn in its way."""
        behind = range(target, -1, -8) if self.colour else range(target, 64, 8)
        first = next((square for square in behind if self.board.pawns & chess.BB_SQUARES[square]), target)
        return not self.board.piece_at(target) and self.board.color_at(first) == self.colour

    def is_behind(self, square: chess.Square, pawns: list[chess.Square]) -> bool:
        """Whether a piece there is still inside a chain of these pawns, with at least two of them further forward."""
        return sum(self.rank(pawn) > self.rank(square) for pawn in pawns) >= 2 and self.rank(square) <= 3

    def safe_moves(self, square: chess.Square) -> int:
        def is_safe(target: chess.Square) -> bool:
            foes = [value_at(self.board, foe) for foe in self.other.attackers(target)]
            return not foes or (min(foes) >= value_at(self.board, square) and len(self.attackers(target)) > len(foes))

        return sum(map(is_safe, self.board.attacks(square) & ~self.board.occupied_co[self.colour]))

    def weak_pawns(self) -> dict[str, list[chess.Square]]:
        """The evaluation counts only the front pawn of a doubled pair, but a player names both. Of a side's last two
        pawns, nobody remarks that they are isolated."""
        doubled_files = {pawn & 7 for pawn in self.counted("us.doubled_pawns")}
        return {
            "doubled": [pawn for file in sorted(doubled_files) for pawn in self.pawns_by(file, 0)],
            "isolated": self.counted("us.isolated_pawns") if len(self.men(chess.PAWN)) > 2 else [],
            "backward": self.counted("us.backward_pawns"),
        }

    def passed_pawns(self) -> list[chess.Square]:
        """The most advanced first."""
        return self.counted("us.passed_pawns")[::-1]

    def bare_files(self) -> list[int]:
        """List the files beside the king that have no pawn of its own just in front."""
        king, files = self.king, [step for step in (-1, 0, 1) if 0 <= (self.king & 7) + step < 8]
        covered = [f for f in files if any(0 <= self.rank(p) - self.rank(king) <= 2 for p in self.pawns_by(king, f))]
        return [(king & 7) + step for step in files if step not in covered]

    def says(self, squares: list[chess.Square], one: str, many: str = "", *more: chess.Square) -> Observation | None:
        """Make a remark about the first two of these pieces. `one` and `many` finish the sentence."""
        squares = squares[: 2 if many else 1]
        text = f"{self}'s {men_words(self.board, squares)} {many if len(squares) > 1 else one}"
        return Observation(text, (*squares, *more)) if squares else None
