"""What a move gives away for good: the lasting weaknesses that are there after it, and were not before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import chess

from ...cbr.explain.evidence import Side
from ...cbr.explain.exchanges import after, is_quiet
from ...cbr.explain.words.material import men_words

_EXCHANGE_PLIES, _POST_PLIES = 3, 6
_CRAMPED, _FREE = 1, 4  # safe moves


@dataclass(frozen=True)
class Concession:
    component: str
    text: str  # it follows the move, as in `leaves the pawn on d4 isolated`
    squares: tuple[chess.Square, ...]


def settled(board: chess.Board, moves: Sequence[chess.Move]) -> tuple[chess.Board, Sequence[chess.Move]] | None:
    """The quiet position after the first move and any exchange that it starts, and the moves that lead there."""
    for plies in range(1, min(len(moves), _EXCHANGE_PLIES) + 1):
        end = after(board, moves[:plies])
        if plies == len(moves) or not end.is_capture(moves[plies]):
            return (end, moves[:plies]) if is_quiet(end) else None
    return None


def _fresh(old: list[chess.Square], new: list[chess.Square]) -> list[chess.Square]:
    """Pawns are known by their files, so one that merely advances, or captures, is no news."""
    return [pawn for pawn in new if all(pawn & 7 != each & 7 for each in old)] if len(new) > len(old) else []


def _pawns(old: Side, new: Side) -> Iterator[Concession]:
    before = old.weak_pawns()
    for name, pawns in new.weak_pawns().items():
        if fresh := _fresh(before[name], pawns):
            yield Concession("pawn_structure", f"leaves {new}'s {men_words(new.board, fresh)} {name}", tuple(fresh))
    if fresh := _fresh(old.other.passed_pawns(), new.other.passed_pawns())[:1]:
        yield Concession("passed_pawns", f"gives {new.other} a passed {men_words(new.board, fresh)}", tuple(fresh))


def _king(old: Side, new: Side) -> Iterator[Concession]:
    if not new.other.men(chess.QUEEN):
        return
    if old.board.has_castling_rights(old.colour) and not new.board.has_castling_rights(new.colour):
        if new.king & 7 in (3, 4, 5) and new.king != old.king:
            yield Concession("king_shelter", f"leaves {new}'s king in the centre, unable to castle", (new.king,))
    elif (
        new.king == old.king and new.king & 7 not in (3, 4) and (bare := set(new.bare_files()) - set(old.bare_files()))
    ):
        text = f"leaves {new}'s king with no pawn close in front of it on the {chess.FILE_NAMES[min(bare)]}-file"
        yield Concession("king_shelter", text, (new.king,))


def _pieces(old: Side, new: Side, moves: Sequence[chess.Move]) -> Iterator[Concession]:
    if len(old.men(chess.BISHOP)) == 2 > len(new.men(chess.BISHOP)) and len(old.other.men(chess.BISHOP)) == len(
        new.other.men(chess.BISHOP)
    ):
        yield Concession("bishop_pair", "gives up the pair of bishops", ())
    origin, target = moves[0].from_square, moves[0].to_square
    if (
        target in new.pieces
        and origin in old.pieces
        and new.safe_moves(target) <= _CRAMPED
        and old.safe_moves(origin) >= _FREE
    ):
        amount = "only one safe move" if new.safe_moves(target) else "no safe move"
        yield Concession("mobility", f"leaves the {men_words(new.board, [target])} with {amount}", (target,))
    given_up = set(old.counted("us.pawn_reach@3-4")) - set(new.counted("us.pawn_reach"))
    for ply in range(1, min(len(moves), _POST_PLIES), 2):
        hole, there = moves[ply].to_square, after(old.board, moves[: ply + 1])
        if hole in given_up and there.piece_type_at(hole) == chess.KNIGHT and origin in old.men(chess.PAWN):
            text = f"gives up {chess.square_name(hole)}, where no pawn can now disturb {new.other}'s knight"
            yield Concession("weak_squares", text, (hole,))


def concessions(board: chess.Board, moves: Sequence[chess.Move]) -> list[Concession]:
    """List what the side to move gives away by the first of a line's moves. There are none unless the position then
    settles."""
    if not (found := settled(board, moves)):
        return []
    old, new = Side(board, board.turn), Side(found[0], board.turn)
    return [*_pawns(old, new), *_king(old, new), *_pieces(old, new, moves)]
