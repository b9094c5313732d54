"""The gate before the kernel, which trusts every position that it is given."""

import re
from collections.abc import Iterator

import chess

from ..errors import InputError

_QUOTES = "\"'`\u201c\u201d\u2018\u2019"
_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞", "KQRBNKQRBN", "♙♟")


def _faults(board: chess.Board) -> Iterator[str]:
    for colour, name in ((chess.WHITE, "White"), (chess.BLACK, "Black")):
        men = board.occupied_co[colour]
        kings = (men & board.kings).bit_count()
        if kings != 1:
            yield f"{name} has {f'{kings} kings' if kings else 'no king'}"
        if (men & board.pawns).bit_count() > 8:
            yield f"{name} has more than 8 pawns"
        if men.bit_count() > 16:
            yield f"{name} has more than 16 men"
    if board.pawns & chess.BB_BACKRANKS:
        yield "a pawn stands on the first or last rank"
    if board.was_into_check():
        yield "the side that is not to move is in check"


def require_playable(board: chess.Board) -> None:
    if board.uci_variant != "chess":
        raise InputError(f"the variant {board.uci_variant} is not supported")
    if faults := list(_faults(board)):
        raise InputError(f"illegal position {board.fen()!r}: {' and '.join(faults)}")


def read_fen(text: str, chess960: bool = False) -> chess.Board:
    """A playable board. Counters may be missing; impossible castling rights and en passant squares are dropped.

    Castling rights that name their files, as in `HAha`, mean Chess960. So do `KQkq` if `chess960` is set.
    """
    fields = text.strip().strip(_QUOTES).split()
    if len(fields) < 2:
        raise InputError(f"invalid FEN {text[:100]!r}: it needs the board and the side to move")
    try:
        board = chess.Board(" ".join(fields), chess960=True)
    except ValueError as error:
        raise InputError(f"invalid FEN: {str(error)[:200]}") from None
    board.promoted = chess.BB_EMPTY
    names_files = len(fields) > 2 and bool(set(fields[2]) - set("KQkq-"))
    board.chess960 = chess960 or (names_files and board.has_chess960_castling_rights())
    board.castling_rights = board.clean_castling_rights()
    if board.status() & chess.STATUS_INVALID_EP_SQUARE:
        board.ep_square = None
    require_playable(board)
    return board


def read_move(board: chess.Board, text: str) -> chess.Move:
    """A legal move, in algebraic notation with English letters or figurines, or as coordinates."""
    written = re.sub(r"\s|[!?+#]|e\.p\.", "", text).translate(_FIGURINES)
    try:
        move = (
            board.parse_uci(written) if re.fullmatch(r"([a-h][1-8]){2}[qrbn]?", written) else board.parse_san(written)
        )
    except chess.AmbiguousMoveError:
        raise InputError(f"the move {text[:30]!r} is ambiguous in {board.fen()}") from None
    except chess.IllegalMoveError:
        raise InputError(f"the move {text[:30]!r} is illegal in {board.fen()}") from None
    except ValueError:
        raise InputError(f"{text[:30]!r} is not a move in English algebraic notation") from None
    if not move:
        raise InputError(f"the null move {text[:30]!r} is not allowed")
    return move


def read_position(text: str, chess960: bool = False) -> chess.Board:
    """A FEN, `startpos`, or moves from the start such as `1. e4 c5`."""
    if text.count("/") > 1:
        return read_fen(text, chess960)
    board = chess.Board(chess960=chess960)
    words = re.sub(r"\d+\.+", " ", text.strip().strip(_QUOTES)).split()
    if not words:
        raise InputError("the position is empty; give a FEN, startpos, or moves")
    for word in words:
        if word not in ("startpos", "moves", "*", "1-0", "0-1", "1/2-1/2"):
            board.push(read_move(board, word))
    return board
