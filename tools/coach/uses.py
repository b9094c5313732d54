"""What a piece does on its square, and what a player would hold against the square."""

from collections.abc import Iterator

import chess

from ...cbr.explain.evidence import Side
from ...cbr.explain.good_squares import is_at_home, moved_to
from ...cbr.explain.words.material import men_words, squares_words

HOMES = {chess.KNIGHT: (1, 6), chess.BISHOP: (2, 5)}  # files
BEARS_ON, _CENTRAL = "bears on", "stands in the centre"
_FREER = 3  # more safe moves, which are worth a remark


def posted(us: Side) -> list[chess.Square]:
    return sorted(set(us.counted("us.minors@b-g@4-6")) - set(us.counted("them.pawn_reach")))


def is_masked(side: Side, square: chess.Square) -> bool:
    """Tell whether this is a fianchettoed bishop behind its own knight, which can uncover it at any time."""
    knights = side.board.attacks(square) & side.board.pieces(chess.KNIGHT, side.colour)
    is_fianchettoed = square in side.men(chess.BISHOP) and side.rank(square) == 2 and square & 7 in (1, 6)
    return is_fianchettoed and any(side.rank(knight) == 3 and 2 <= knight & 7 <= 5 for knight in knights)


def is_contested(us: Side, rook: chess.Square) -> bool:
    """Tell whether the other side has as many rooks on this rook's file, and no pawn to shut them in."""
    ours, theirs = ([each for each in side.men(chess.ROOK) if each & 7 == rook & 7] for side in (us, us.other))
    return len(theirs) >= len(ours) and not us.other.pawns_by(rook, 0)


def aims_at_king(us: Side, square: chess.Square) -> bool:
    """A piece that only faces its like beside the king is offering an exchange, and is no attacker."""
    alike = us.board.pieces_mask(us.board.piece_type_at(square) or chess.PAWN, not us.colour)
    return bool(us.men(chess.QUEEN) and us.board.attacks(square) & chess.BB_KING_ATTACKS[us.other.king] & ~alike)


def _uses_on_its_file(us: Side, rook: chess.Square) -> Iterator[str]:
    board, file = us.board, chess.FILE_NAMES[rook & 7]
    for pawn in us.pawns_by(rook, 0):
        if us.rank(pawn) > us.rank(rook) and board.attacks(pawn) & board.pieces(chess.PAWN, not us.colour):
            yield f"is ready for the {file}-file to open"
        if pawn in board.attacks(rook) and us.rank(pawn) > 3:
            yield f"supports the {men_words(board, [pawn])}"
    for queen in us.other.men(chess.QUEEN):
        if queen & 7 == rook & 7 and (chess.between(rook, queen) & board.occupied).bit_count() <= 2:
            yield f"faces the {men_words(board, [queen])}"


def uses(board: chess.Board, square: chess.Square, against_king: bool = True) -> Iterator[str]:
    """Yield what the piece on that square plainly does there, as in `has the open c-file`, the most telling first."""
    us, kind = Side(board, bool(board.color_at(square))), board.piece_type_at(square) or chess.PAWN
    file, targets = chess.FILE_NAMES[square & 7], board.attacks(square)
    if kind == chess.KING:
        return
    if kind == chess.ROOK and us.rank(square) == 7:
        yield "is on the seventh rank"
    if kind == chess.ROOK and not us.pawns_by(square, 0):
        verb = "contests" if is_contested(us, square) else "has"
        yield f"{verb} the {'half-' * bool(us.other.pawns_by(square, 0))}open {file}-file"
    if kind in HOMES and (ahead := square + (8 if us.colour else -8)) in us.other.passed_pawns():
        yield f"blocks the passed {men_words(board, [ahead])}"
    if square in posted(us):
        yield "cannot be driven off by a pawn"
    if pawns := [pawn for pawn in us.other.men(chess.PAWN) if pawn in targets and pawn not in us.other.pawn_attacks]:
        yield f"presses on the {men_words(board, pawns[:2])}"
    if against_king and aims_at_king(us, square) and not board.has_castling_rights(not us.colour):
        yield f"aims at the squares round the king on {chess.square_name(us.other.king)}"
    if kind == chess.ROOK:
        yield from _uses_on_its_file(us, square)
    if kind in HOMES and chess.BB_SQUARES[square] & chess.BB_CENTER:
        yield _CENTRAL
    # A pawn in the centre is in a bishop's way, but is a knight's business.
    elif kind in HOMES and (central := targets & chess.BB_CENTER & ~(board.pawns * (kind == chess.BISHOP))):
        yield f"{BEARS_ON} {squares_words(central)}"


def new_use(board: chess.Board, origin: chess.Square, target: chess.Square) -> str:
    """Say what the piece would do on the target that it does not do now, or nothing if that is not plain."""
    moved, now, us = moved_to(board, origin, target), set(uses(board, origin)), bool(board.color_at(origin))
    here, there, kind = Side(board, us), Side(moved, us), board.piece_type_at(origin)
    fresh = (each for each in uses(moved, target) if each not in now)
    if use := next((each for each in fresh if not (_CENTRAL in now and each.startswith(BEARS_ON))), ""):
        return use
    if kind == chess.KING:
        return "is nearer the centre" * (not board.queens)
    if kind in HOMES and here.rank(origin) == 1 and origin & 7 in HOMES[kind]:
        # The rights outlast a blocked way, so this is said only of the last piece in it.
        rooks = chess.scan_forward(board.clean_castling_rights() & board.occupied_co[us])
        if any(chess.between(here.king, rook) & board.occupied == chess.BB_SQUARES[origin] for rook in rooks):
            return "is out of the way of castling"
    before, later = here.safe_moves(origin), there.safe_moves(target)
    return f"has {later} safe moves instead of {before}" * (later >= before + _FREER)


def drawback(side: Side, square: chess.Square) -> str:
    """Say what a player would hold against that piece's square, or nothing if that is not plain."""
    board, kind, rank = side.board, side.board.piece_type_at(square), side.rank(square)
    if kind == chess.ROOK:
        is_idle = side.pawns_by(square, 0) and not board.has_castling_rights(side.colour)
        return "is still in the corner" if is_idle and is_at_home(chess.ROOK, side.colour, square) else ""
    if kind not in HOMES:
        return ""
    if rank == 1:
        return "is still at home" if square & 7 in HOMES[kind] else "is on the back rank"
    if kind == chess.KNIGHT and square & 7 in (0, 7):
        return "is on the rim" + ", and has no safe move" * (not side.safe_moves(square))
    return "reaches no central square" * (
        rank == 2 and not board.attacks(square) & chess.BB_CENTER and not is_masked(side, square)
    )
