"""The tactical motifs by which a line wins: forks, pins and the rest.

A motif is named only if it is on the board and the line cashes it in, so each is traced from a capture or the mate.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import chess

from ...cbr.explain.exchanges import after, gain_on, value_at
from ...cbr.explain.words.material import listed

_SOON = 4  # plies within which a motif must pay


@dataclass(frozen=True)
class Motif:
    name: str
    ply: int  # of the winner's move after which it stands; for a hanging piece, before which
    squares: tuple[chess.Square, ...]  # the piece that does it, if one does, and then those that suffer
    text: str

    @property
    def label(self) -> str:
        return self.name.replace("piece", "pawn") if self.text.startswith("the pawn") else self.name


def _piece(board: chess.Board, square: chess.Square) -> str:
    kind = board.piece_type_at(square) or chess.PAWN
    return "the king" if kind == chess.KING else f"the {chess.piece_name(kind)} on {chess.square_name(square)}"


class _Line:
    """The winner moves at even plies. `boards[n]` is the position before ply `n`."""

    def __init__(self, board: chess.Board, moves: Sequence[chess.Move]) -> None:
        self.moves, self.winner = list(moves), board.turn
        self.boards = [after(board, moves[:ply]) for ply in range(len(moves) + 1)]
        self.mates = self.boards[-1].is_checkmate()

    def taken_at(self, square: chess.Square, ply: int) -> int | None:
        """When the loser's piece that is on the square after that ply is taken, wherever it has gone by then."""
        for later, move in enumerate(self.moves[ply + 1 : ply + 1 + _SOON], ply + 1):
            if later % 2 and move.from_square == square:
                square = move.to_square
            elif not later % 2 and move.to_square == square:
                return later
        return None

    def is_target(self, board: chess.Board, square: chess.Square, attacker: chess.Square) -> bool:
        """Whether the loser's piece there cannot afford to be taken by the attacker."""
        defenders = board.attackers_mask(not self.winner, square, board.occupied ^ chess.BB_SQUARES[attacker])
        outnumbered = len(board.attackers(self.winner, square)) > defenders.bit_count()
        return value_at(board, square) > value_at(board, attacker) or (
            not defenders or (outnumbered and value_at(board, square) == value_at(board, attacker))
        )

    def screens(self, board: chess.Board) -> Iterator[tuple[chess.Square, chess.Square, chess.Square]]:
        """Each line piece of the winner's, with two of the loser's that stand one behind the other on its line."""
        theirs = board.occupied_co[not self.winner]
        for slider in chess.scan_forward(board.occupied_co[self.winner] & (board.bishops | board.rooks | board.queens)):
            for front in chess.scan_forward(board.attacks_mask(slider) & theirs):
                for back in chess.scan_forward(chess.ray(slider, front) & theirs):
                    if chess.between(slider, back) & board.occupied == chess.BB_SQUARES[front]:
                        yield slider, front, back


def _forks(line: _Line, ply: int) -> Iterator[Motif]:
    board, square = line.boards[ply + 1], line.moves[ply].to_square
    attacked = chess.scan_forward(board.attacks_mask(square) & board.occupied_co[not line.winner])
    targets = sorted((s for s in attacked if line.is_target(board, s, square)), key=lambda s: -value_at(board, s))
    pieces = [target for target in targets if value_at(board, target) > 1]
    targets = pieces if len(pieces) > 1 else targets[:2] if pieces else []
    reply = line.moves[ply + 1 : ply + 2]
    is_answered = (
        reply and reply[0].to_square == square and value_at(board, reply[0].from_square) <= value_at(board, square)
    )
    if len(targets) > 1 and not is_answered and any(line.taken_at(target, ply) for target in targets):
        text = f"{_piece(board, square)} attacks {listed(_piece(board, target) for target in targets[:3])} at once"
        yield Motif("fork", ply, (square, *targets[:3]), text)


def _skewers(line: _Line, ply: int) -> Iterator[Motif]:
    board = line.boards[ply + 1]
    for slider, front, back in line.screens(board):
        is_fresh = (slider, front, back) not in line.screens(line.boards[ply])
        must_move = value_at(board, front) >= value_at(board, back) and line.is_target(board, front, slider)
        taken = line.taken_at(back, ply)
        if is_fresh and must_move and taken and line.moves[taken] == chess.Move(slider, back):
            text = f"{_piece(board, slider)} attacks {_piece(board, front)}, with {_piece(board, back)} behind it"
            yield Motif("skewer", ply, (slider, front, back), text)


def _discoveries(line: _Line, ply: int) -> Iterator[Motif]:
    before, board, move = line.boards[ply], line.boards[ply + 1], line.moves[ply]
    for target in chess.scan_forward(board.occupied_co[not line.winner]):
        for slider in board.attackers(line.winner, target) - before.attackers(line.winner, target):
            if slider != move.to_square and chess.between(slider, target) & chess.BB_SQUARES[move.from_square]:
                is_check, taken = target == board.king(not line.winner), line.taken_at(target, ply)
                # A piece that only joins in an exchange has not been uncovered against anything.
                if is_check or (taken and line.moves[taken] == chess.Move(slider, target)):
                    text = f"{before.san(move)} uncovers {_piece(board, slider)} against {_piece(board, target)}"
                    yield Motif("discovered attack", ply, (slider, target), text)


def _cannot_answer(line: _Line, ply: int, slider: chess.Square, front: chess.Square) -> bool:
    """Whether the pinned piece would otherwise take what has just moved, or block a mate."""
    board, move = line.boards[ply + 1], line.moves[ply]
    square, reach = move.to_square, board.attacks_mask(front) & ~chess.ray(slider, front)
    if board.is_checkmate():
        blocks = 0 if value_at(board, front) == 1 else chess.between(square, board.king(board.turn) or 0)
        return bool(reach & (chess.BB_SQUARES[square] | blocks))
    matters = line.boards[ply].is_capture(move) or board.is_check() or value_at(board, square) > 1
    is_taken = any(reply.to_square == square for reply in line.moves[ply + 1 : ply + 2])
    is_guarded = value_at(board, front) > value_at(board, square) and board.is_attacked_by(line.winner, square)
    return matters and bool(reach & chess.BB_SQUARES[square]) and not is_taken and not is_guarded


def _cannot_run(line: _Line, ply: int, slider: chess.Square, front: chess.Square) -> bool:
    """Whether the pinned piece is attacked, and is then won on the line of the pin."""
    board, square, taken = line.boards[ply + 1], line.moves[ply].to_square, line.taken_at(front, ply)
    if not taken or board.is_check() or not chess.ray(slider, front) & chess.BB_SQUARES[line.moves[taken].to_square]:
        return False
    is_even_trade = value_at(board, front) == value_at(board, slider) and board.is_attacked_by(board.turn, front)
    is_attacked = any(line.is_target(board, front, each) for each in board.attackers(line.winner, front))
    return is_attacked and not (square == slider and is_even_trade)


def _pins(line: _Line, ply: int) -> Iterator[Motif]:
    board = line.boards[ply + 1]
    for slider, front, back in line.screens(board):
        if value_at(board, back) <= value_at(board, front) or not line.is_target(board, back, slider):
            continue
        is_notable, fall = value_at(board, front) > 1 or back == board.king(board.turn), line.taken_at(back, ply)
        # It may move all the same, and leave what is behind it to be taken.
        breaks = fall and line.moves[fall] == chess.Move(slider, back) and line.moves[ply + 1].from_square == front
        if _cannot_answer(line, ply, slider, front) or (is_notable and _cannot_run(line, ply, slider, front)) or breaks:
            yield Motif("pin", ply, (slider, front, back), f"{_piece(board, front)} is pinned to {_piece(board, back)}")


def _traps(line: _Line, ply: int) -> Iterator[Motif]:
    board = line.boards[ply + 1]
    for square in chess.scan_forward(board.occupied_co[not line.winner] & ~board.pawns & ~board.kings):
        attackers = board.attackers(line.winner, square)
        if board.is_check() or board.is_pinned(not line.winner, square) or not line.taken_at(square, ply):
            continue
        escapes = (
            gain_on(after(board, [move]), move.to_square) <= value_at(board, move.to_square)
            for move in board.generate_legal_moves(chess.BB_SQUARES[square])
        )
        if any(line.is_target(board, square, each) for each in attackers) and not any(escapes):
            yield Motif("trapped piece", ply, (square,), f"{_piece(board, square)} has no safe square")


def _removals(line: _Line, ply: int) -> Iterator[Motif]:
    if ply + 2 >= len(line.moves):
        return
    board, (move, reply, blow) = line.boards[ply], line.moves[ply : ply + 3]
    target, last = blow.to_square, line.boards[ply + 3]
    is_prize = board.color_at(target) == (not line.winner) and not gain_on(board, target)
    if target in (move.to_square, reply.to_square) or not (is_prize or last.is_checkmate()) or gain_on(last, target):
        return
    gone = board.attackers(not line.winner, target) - line.boards[ply + 2].attackers(not line.winner, target)
    guarded = _piece(board, target) if is_prize else chess.square_name(target)
    if move.to_square in gone:
        text = f"{board.san(move)} takes {_piece(board, move.to_square).split(' on ')[0]} that guards {guarded}"
        yield Motif("removed defender", ply, (move.to_square, target), text)
    is_forced = reply.to_square == move.to_square or line.boards[ply + 1].is_check()
    if is_forced and reply.from_square in gone and not last.is_attacked_by(not line.winner, target):
        text = f"{board.san(move)} draws {_piece(board, reply.from_square)} away from {guarded}"
        yield Motif("removed defender", ply, (reply.from_square, target), text)


def _hanging(line: _Line) -> Iterator[Motif]:
    board, square = line.boards[0], line.moves[0].to_square
    if board.color_at(square) == (not line.winner) and gain_on(board, square) > 0:
        if not any(line.boards[1].generate_legal_captures(to_mask=chess.BB_SQUARES[square])):
            state = "is not defended"
        elif value_at(board, line.moves[0].from_square) < value_at(board, square):
            state = f"can be taken by {_piece(board, line.moves[0].from_square)}"
        else:
            state = "is not defended often enough"
        # A defender that is only pinned makes it a pin.
        if state != "is not defended" or not board.attackers_mask(not line.winner, square) & ~board.kings:
            yield Motif("hanging piece", 0, (square,), f"{_piece(board, square)} {state}")


def _back_rank(line: _Line) -> Iterator[Motif]:
    board, loser = line.boards[-1], not line.winner
    king, rank = board.king(loser) or 0, chess.BB_RANK_1 if loser else chess.BB_RANK_8
    exits = chess.BB_KING_ATTACKS[king] & ~rank
    along = board.checkers_mask() & rank & (board.rooks | board.queens)
    if (
        line.mates
        and rank & chess.BB_SQUARES[king]
        and along
        and (exits & ~board.occupied_co[loser]).bit_count() <= (exits.bit_count() > 2)
    ):
        yield Motif("back rank", len(line.moves) - 1, (chess.lsb(along), king), "the king cannot leave the back rank")


def _promotions(line: _Line, ply: int) -> Iterator[Motif]:
    move = line.moves[ply]
    if move.promotion:
        yield Motif("promotion", ply, (move.to_square,), f"the pawn promotes on {chess.square_name(move.to_square)}")


_AT_EACH_MOVE: tuple[Callable[[_Line, int], Iterator[Motif]], ...] = (
    *(_discoveries, _forks, _skewers, _pins, _traps, _removals, _promotions),
)


def motifs_in(board: chess.Board, moves: Sequence[chess.Move]) -> list[Motif]:
    """List the first of each motif, in order, in a line by which the side to move wins something or mates."""
    if not moves:
        return []
    line = _Line(board, moves)
    found = [motif for ply in range(0, len(moves), 2) for find in _AT_EACH_MOVE for motif in find(line, ply)]
    # A piece that is simply taken is the whole story, unless a pin is why it can be.
    hanging = [] if line.mates or (found and found[0].ply == 0 and found[0].name == "pin") else list(_hanging(line))
    is_chief = hanging and gain_on(board, moves[0].to_square) > 1
    found = [*hanging, *found] if is_chief else [*found, *_back_rank(line)] or hanging
    return [motif for number, motif in enumerate(found) if all(motif.name != each.name for each in found[:number])]
