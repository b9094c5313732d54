"""What a person notices about a move before calculating anything, in words. Squares are named as if the mover were
White."""

from collections.abc import Iterator

import chess

_WORTH = (0, 1, 3, 3, 5, 9, 20)  # in pawns, by kind of piece
_ENDING = 6  # pieces other than kings and pawns, at most
_OPENING = 12  # moves
_FAR = 5  # squares
_SAFE, _DEFENDED, _OUTNUMBERED, _LOOSE = "safe", "attacked but defended", "outnumbered", "attacked and undefended"
_CHASED = "attacked by a lesser piece"


def _worth(board: chess.Board, square: chess.Square) -> int:
    return _WORTH[board.piece_type_at(square) or 0]


def _name(board: chess.Board, square: chess.Square) -> str:
    return chess.piece_name(board.piece_type_at(square) or chess.PAWN)  # en passant takes on an empty square


def _plight(board: chess.Board, square: chess.Square, colour: chess.Color) -> str:
    """How the piece on a square stands, by a count of attackers and defenders."""
    if not (attackers := board.attackers_mask(not colour, square)):
        return _SAFE
    if not (defenders := board.attackers_mask(colour, square)):
        return _LOOSE
    if min(_worth(board, attacker) for attacker in chess.scan_forward(attackers)) < _worth(board, square):
        return _CHASED
    return _OUTNUMBERED if attackers.bit_count() > defenders.bit_count() else _DEFENDED


def _in_danger(board: chess.Board, colour: chess.Color) -> int:
    """The squares of a side's pieces and pawns that could be taken with profit."""
    attacked = 0
    for square in chess.scan_reversed(board.occupied_co[not colour]):
        attacked |= board.attacks_mask(square)
    squares = chess.scan_reversed(attacked & board.occupied_co[colour] & ~board.kings)
    return sum(1 << square for square in squares if _plight(board, square, colour) != _DEFENDED)


def _dearest(board: chess.Board, squares: int) -> str:
    return chess.piece_name(max(board.piece_type_at(square) or 0 for square in chess.scan_reversed(squares)))


def _change(difference: int, less: str, same: str, more: str) -> str:
    return less if difference < 0 else more if difference else same


class Scene:
    """A position and the two moves that led to it."""

    def __init__(self, board: chess.Board) -> None:
        self._board, self._us = board, board.turn
        self._after = board.copy(stack=False)
        self._flip = 0 if board.turn else 56
        self._our_last, self._their_last = [None, None, *board.move_stack[-2:]][-2:]
        earlier = board.copy(stack=1)
        self._they_took = bool(self._their_last) and earlier.is_capture(earlier.pop())
        self._their_weak, self._our_weak = _in_danger(board, not self._us), _in_danger(board, self._us)
        is_ending = (board.occupied & ~board.pawns & ~board.kings).bit_count() <= _ENDING
        self._stage = "ending" if is_ending else "opening" if board.fullmove_number <= _OPENING else "middlegame"
        ours, theirs = (
            sum(_worth(board, square) for square in chess.scan_reversed(board.occupied_co[colour]))
            for colour in (self._us, not self._us)
        )
        self._standing = _change(int((ours - theirs) / 2), "behind", "level", "ahead")

    def traits(self, move: chess.Move) -> list[str]:
        piece = _name(self._board, move.from_square)
        self._after.push(move)
        if self._board.is_castling(move):
            side = "short" if self._board.is_kingside_castling(move) else "long"
            found = [f"castles {side}", *self._of_other_pieces(move)]
        else:
            found = [
                *self._of_squares(move, piece),
                *self._of_safety(move, piece),
                *self._of_other_pieces(move),
                *self._of_threats(move, piece),
                *self._of_the_last_moves(move, piece),
                *(self._of_a_pawn(move) if piece == "pawn" else self._of_a_piece(move, piece)),
            ]
        self._after.pop()
        return found

    def _of_squares(self, move: chess.Move, piece: str) -> Iterator[str]:
        origin, target = move.from_square ^ self._flip, move.to_square ^ self._flip
        direction = _change((target >> 3) - (origin >> 3), "back", "sideways", "forward")
        yield f"{piece} goes {direction} in the {self._stage}"
        yield f"{piece} leaves rank {(origin >> 3) + 1} in the {self._stage}"
        if self._stage == "ending":
            yield f"{piece} goes to rank {(target >> 3) + 1} in the ending"
            yield f"{piece} goes {min(target & 7, 7 - (target & 7))} files from the edge in the ending"
        else:
            yield f"{piece} goes to {chess.square_name(target)}"
            yield f"{piece} leaves the {chess.FILE_NAMES[origin & 7]}-file"
        if self._stage == "opening":
            yield f"{piece} goes from {chess.square_name(origin)} to {chess.square_name(target)} in the opening"

    def _of_safety(self, move: chess.Move, piece: str) -> Iterator[str]:
        board, after = self._board, self._after
        plight = _plight(after, move.to_square, self._us)
        yield f"{piece} was {_plight(board, move.from_square, self._us)}"
        if board.is_capture(move):
            price = 0 if plight == _SAFE else _worth(board, move.from_square)
            gain = _change(max(_worth(board, move.to_square), 1) - price, "at a loss", "in trade", "at a profit")
            yield f"takes a {_name(board, move.to_square)} {gain}"
            yield f"takes {gain} when {self._standing}"
            yield f"{piece} takes and is then {plight}"
        else:
            yield f"{piece} is then {plight}"
        if board.is_check():
            yield f"{piece} answers a check"

    def _of_other_pieces(self, move: chess.Move) -> Iterator[str]:
        if left := _in_danger(self._after, self._us) & ~(1 << move.to_square):
            yield f"{'leaves' if left & self._our_weak else 'puts'} another {_dearest(self._after, left)} in danger"

    def _of_threats(self, move: chess.Move, piece: str) -> Iterator[str]:
        after = self._after
        how = "safely" if _plight(after, move.to_square, self._us) in (_SAFE, _DEFENDED) else "riskily"
        threatened = _in_danger(after, not self._us) & ~self._their_weak
        if threatened:
            yield f"{how} threatens a {_dearest(after, threatened)}"
        if threatened.bit_count() + after.is_check() > 1:
            yield f"{how} makes two threats"
        if after.is_check():
            yield "mates" if after.is_checkmate() else f"{piece} {how} checks"
        hit = after.attacks_mask(move.to_square) & after.occupied_co[not self._us] & ~after.kings & ~threatened
        if hit:
            yield f"{piece} bears on a {_dearest(after, hit)}"

    def _of_the_last_moves(self, move: chess.Move, piece: str) -> Iterator[str]:
        if theirs := self._their_last:
            distance = min(chess.square_distance(move.to_square, theirs.to_square), _FAR)
            if distance:
                yield f"lands {distance} from the piece that has just moved"
            else:
                yield "takes back" if self._they_took else "takes the piece that has just moved"
            if self._board.attacks_mask(theirs.to_square) >> move.from_square & 1:
                yield f"{piece} has just been attacked"
            if self._after.attacks_mask(move.to_square) >> theirs.to_square & 1:
                yield f"{piece} attacks the piece that has just moved"
        if ours := self._our_last:
            if move.from_square == ours.to_square:
                does = "returns" if move.to_square == ours.from_square else "moves again"
                yield f"{piece} {does} in the {self._stage}"
            elif move.to_square == ours.from_square:
                yield "fills the square that our last move left"
            elif chess.between(move.from_square, move.to_square) >> ours.from_square & 1:
                yield "uses the line that our last move opened"
            elif self._board.attacks_mask(ours.to_square) >> move.to_square & 1:
                yield "goes where our last move prepared"

    def _of_a_pawn(self, move: chess.Move) -> Iterator[str]:
        board, file, rank = self._board, move.to_square & 7, (move.to_square ^ self._flip) >> 3
        if move.promotion:
            yield "promotes to a queen" if move.promotion == chess.QUEEN else "underpromotes"
        rivals = chess.scan_reversed(board.pieces_mask(chess.PAWN, not self._us))
        if not any(abs((rival & 7) - file) <= 1 and (rival ^ self._flip) >> 3 > rank for rival in rivals):
            yield f"passed pawn advances in the {self._stage}"
        if self._after.attackers_mask(self._us, move.to_square) & self._after.pawns:
            yield "pawn is backed by a pawn"
        for colour, whose in ((self._us, "our"), (not self._us, "their")):
            if abs(((board.king(colour) or 0) & 7) - file) <= 1:
                yield f"pawn moves on {whose} king's side in the {self._stage}"

    def _of_a_piece(self, move: chess.Move, piece: str) -> Iterator[str]:
        board, after, king = self._board, self._after, self._board.king(not self._us) or 0
        before, now = board.attacks_mask(move.from_square), after.attacks_mask(move.to_square)
        nearer = chess.square_distance(move.from_square, king) - chess.square_distance(move.to_square, king)
        yield f"{piece} goes {_change(nearer, 'away from', 'no nearer', 'toward')} their king in the {self._stage}"
        yield f"{piece} {_change(int((now.bit_count() - before.bit_count()) / 3), 'loses', 'keeps', 'gains')} scope"
        if (now & chess.BB_KING_ATTACKS[king]).bit_count() > (before & chess.BB_KING_ATTACKS[king]).bit_count():
            yield f"{piece} takes aim near their king"
        if board.castling_rights & ~after.castling_rights & (chess.BB_RANK_1 if self._us else chess.BB_RANK_8):
            yield f"{piece} gives up castling"
        if piece == "rook" and (move.from_square ^ move.to_square) & 7:
            count = (board.pawns & chess.BB_FILES[move.to_square & 7]).bit_count()
            yield f"rook goes to a file with {min(count, 2)} pawns"
        if piece == "king" and self._stage == "ending" and (pawns := list(chess.scan_reversed(board.pawns))):
            then, later = (
                min(chess.square_distance(end, p) for p in pawns) for end in (move.from_square, move.to_square)
            )
            yield f"king goes {_change(then - later, 'away from', 'no nearer', 'toward')} the pawns"
