"""What a line of play wins or loses, once the captures are over."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import chess

from .words.material import VALUES, Men, army_words, material_lead, men_of, surplus, worth

_TACTICAL_PLIES, _LASTING_PLIES = 10, 16  # within which a gain is a tactic, and for which it must then be kept
_PIECE = 3  # pawns
_DEEPEST = 6  # captures


def after(board: chess.Board, moves: Sequence[chess.Move]) -> chess.Board:
    board = board.copy(stack=False)
    for move in moves:
        board.push(move)
    return board


def value_at(board: chess.Board, square: chess.Square) -> int:
    """A king is worth more than anything."""
    return VALUES.get(kind, 100) if (kind := board.piece_type_at(square)) else 0


def _take(board: chess.Board, move: chess.Move) -> int:
    taken = 1 if board.is_en_passant(move) else value_at(board, move.to_square)
    return taken + (VALUES[move.promotion] - 1 if move.promotion else 0)


def gain_on(board: chess.Board, square: chess.Square) -> int:
    """What the side to move wins there, in pawns."""
    return _exchange(board, square)[0]


def _exchange(board: chess.Board, square: chess.Square, depth: int = _DEEPEST) -> tuple[int, list[chess.Move]]:
    """The gain and the captures on one square that are worth making, each by the least piece that may."""
    captures = [m for m in board.generate_legal_captures(to_mask=1 << square) if m.promotion in (None, chess.QUEEN)]
    if not (captures and depth):
        return 0, []
    move = min(captures, key=lambda each: value_at(board, each.from_square))
    lost, rest = _exchange(after(board, [move]), square, depth - 1)
    return (gain, [move, *rest]) if (gain := _take(board, move) - lost) > 0 else (0, [])


def _best_exchange(board: chess.Board) -> tuple[int, list[chess.Move]]:
    squares = sorted({move.to_square for move in board.generate_legal_captures()})
    return max((_exchange(board, square) for square in squares), key=lambda each: each[0], default=(0, []))


def best_capture(board: chess.Board) -> int:
    """The most that the side to move wins by captures on any one square."""
    return _best_exchange(board)[0]


def with_turn(board: chess.Board, mover: chess.Color) -> chess.Board:
    board = board.copy(stack=False)
    board.turn, board.ep_square = mover, None
    return board


def threat(board: chess.Board, us: chess.Color) -> int:
    """The most that the other side would win by captures on any one square, if it were to move."""
    return best_capture(with_turn(board, not us))


def pending_exchange(board: chess.Board) -> list[chess.Move]:
    """The captures that are as good as made: those that win back material, or win more than a pawn."""
    gain, moves = _best_exchange(board)
    return moves if gain > 1 or material_lead(board, board.turn) < 0 else []


def is_quiet(board: chess.Board) -> bool:
    return not board.is_check() and not best_capture(board)


@dataclass(frozen=True)
class Spoils:
    """The material that a line wins or loses for the side that moves first.

    In `won` and `lost`, a promoted pawn is still a pawn. So giving a queen for one is losing a queen for a pawn.
    """

    won: Men
    lost: Men
    moves: tuple[chess.Move, ...] = ()  # up to the quiet position in which it is so
    promoted: tuple[Men, Men] = field(default_factory=lambda: (Men(), Men()))  # that side's new pieces, and the other's

    @property
    def gain(self) -> int:
        ours, theirs = (worth(men) - men.total() for men in self.promoted)
        return worth(self.won) - worth(self.lost) + ours - theirs

    @property
    def promotion_words(self) -> str:
        """Name what the side that comes out ahead has promoted to, as in `a new queen`."""
        return army_words(self.promoted[self.gain < 0], "a new ")

    @property
    def words(self) -> str:
        """Say what that side has gained by captures, as in `a rook for a pawn`, or nothing if it has not."""
        more, less = (self.won, self.lost) if self.gain > 0 else (self.lost, self.won)
        if worth(more) <= worth(less):
            return ""
        if list(more.elements()) == [chess.ROOK] and less.total() == 1 and worth(less) == _PIECE:
            return "the exchange"
        return army_words(more, "a ") + (f" for {army_words(less, 'a ')}" if less else "")


def _armies(board: chess.Board, side: chess.Color) -> tuple[Men, Men]:
    """Return a side's men with its promoted pieces counted as pawns, and then those pieces."""
    new = Men(piece.piece_type for piece in board.piece_map(mask=board.promoted & board.occupied_co[side]).values())
    return men_of(board, side) - new + Men({chess.PAWN: new.total()}), new


def spoils(board: chess.Board, line: Sequence[chess.Move]) -> Spoils:
    """The gain or loss that the line comes to, and keeps. An exchange that it leaves half done is finished."""
    moves, mover = list(line[:_LASTING_PLIES]), board.turn
    moves += _exchange(after(board, moves), moves[-1].to_square)[1] if moves else []
    replay, points = board.copy(stack=False), list[Spoils]()
    ours, theirs = men_of(board, mover), men_of(board, not mover)
    replay.promoted = 0
    for ply, move in enumerate(moves, 1):
        replay.push(move)
        following = moves[ply] if ply < len(moves) else None
        if replay.is_check() or (following and (replay.is_capture(following) or following.promotion)):
            continue
        (our_men, our_new), (their_men, their_new) = _armies(replay, mover), _armies(replay, not mover)
        here = Spoils(*surplus(theirs + our_men, ours + their_men), tuple(moves[:ply]), (our_new, their_new))
        # The side that is behind must have nothing to take back.
        if not here.gain or (here.gain > 0) == (replay.turn == mover) or best_capture(replay) < min(abs(here.gain), 2):
            points.append(here)
    found = Spoils(Men(), Men())
    for here in (point for point in points if len(point.moves) <= _TACTICAL_PLIES or point is points[0]):
        # A pawn that changes hands well after a piece has is no part of the tactic.
        is_late = len(here.moves) > len(found.moves) + 2
        if (here.won, here.lost, here.promoted) != (found.won, found.lost, found.promoted):
            found = found if abs(found.gain) >= _PIECE and abs(here.gain - found.gain) <= 1 and is_late else here
    sign, later = (1 if found.gain > 0 else -1), [p.gain for p in points if len(p.moves) > len(found.moves)]
    return found if all(2 * sign * gain >= abs(found.gain) for gain in later) else Spoils(Men(), Men())


def is_recapture(board: chess.Board, move: chess.Move) -> bool:
    before = board.copy(stack=1)
    last = before.pop() if before.move_stack else None
    return bool(last and last.to_square == move.to_square and before.is_capture(last))


def winning_words(board: chess.Board, found: Spoils) -> str:
    """Say what is won, as in `wins a pawn`, or `wins back a pawn` if that side was as far behind."""
    gainer = board.turn == (found.gain > 0)
    is_regained = material_lead(board, not gainer) >= abs(found.gain)
    wins = found.words and f"wins {'back ' * is_regained}{found.words}"
    return " and ".join(filter(None, [wins, found.promotion_words and f"makes {found.promotion_words}"]))
