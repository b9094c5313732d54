"""The gate before the kernel, which trusts every position that it is given."""

import re
from collections.abc import Iterator

import chess

from ..errors import NOTICES, InputError

_QUOTES = "\"'`\u201c\u201d\u2018\u2019"
_SYMBOLS = str.maketrans("♔♕♖♗♘♚♛♜♝♞:\u00d7X\u2013\u2014\u2212", "KQRBNKQRBNxxx---", "♙♟")
_PLAIN_MOVE = re.compile(r"[KQRBN]?[a-h]?x?[a-h][1-8]\+?")
_COORDINATES = re.compile(r"([a-h][1-8]){2}[qrbn]?")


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


def _is_shuffled(board: chess.Board, rights: int) -> bool:
    """Whether rights written as `KQkq` can only be Chess960's. They must all hold so, for both sides, with the kings
    on one file; anything less is more often an ordinary position whose rights were never cleared."""
    held = board.clean_castling_rights()
    white, black = held & chess.BB_RANK_1, held >> 56
    kings_agree = board.kings & chess.BB_RANK_1 == board.kings >> 56
    return held.bit_count() == rights and kings_agree and bool(white and black) and (white | black).bit_count() <= 2


def read_fen(text: str, chess960: bool | None = None) -> chess.Board:
    """A playable board. Counters may be missing. Impossible castling rights are dropped, with a notice.

    Castling rights that name their files, as in `HAha`, mean Chess960. So do `KQkq` if `chess960` is set or, unless it
    is False, if the kings and rooks show it.
    """
    fields = text.strip().strip(_QUOTES).split()
    if len(fields) < 2:
        raise InputError(f"invalid FEN {text[:100]!r}: it needs the board and the side to move")
    try:
        board = chess.Board(" ".join(fields), chess960=True)
    except ValueError as error:
        raise InputError(f"invalid FEN: {str(error)[:200]}") from None
    board.promoted, rights = chess.BB_EMPTY, set(fields[2] if len(fields) > 2 else "") - {"-"}
    shown = bool(rights - set("KQkq")) or (chess960 is None and _is_shuffled(board, len(rights)))
    board.chess960 = bool(chess960) or (shown and board.has_chess960_castling_rights())
    board.castling_rights = board.clean_castling_rights()
    if board.status() & chess.STATUS_INVALID_EP_SQUARE:
        board.ep_square = None
    require_playable(board)
    if board.castling_rights.bit_count() < len(rights):
        NOTICES.warning(
            f"in {' '.join(fields[:3])}, the kings and rooks do not allow those castling rights, "
            f"so they are read as {board.castling_xfen()}"
        )
    return board


def _in_standard_notation(board: chess.Board, text: str) -> str:
    written = re.sub(r"[\s!?+#\u2020\u2021]|e\.p\.?|(?<=[36])ep", "", text).translate(_SYMBOLS)
    if re.fullmatch(r"[oO0]-?[oO0](-?[oO0])?", written):
        return "-".join("O" * len(written.replace("-", "")))
    # Any other capital is a piece in some language, so it is never taken for a file.
    if re.fullmatch(r"[A-H][1-8](-?[A-H][1-8])?", written):
        written = written.lower()
    written = re.sub(r"^[nrqk]", lambda letter: letter[0].upper(), written.removeprefix("P").removesuffix("x"))
    written = re.sub(r"(?<=[18])[=/(]?([QRBNqrbn])\)?$", lambda letter: letter[1].lower(), written)
    if files := re.fullmatch(r"([a-h])x?([a-h])", written):
        origin, target = (chess.BB_FILES[chess.FILE_NAMES.index(name)] for name in files.groups())
        captures = list(board.generate_legal_captures(board.pawns & origin, target))
        if len(captures) > 1:
            raise chess.AmbiguousMoveError
        return captures[0].uci() if captures else written
    return written.replace("-", "") if re.fullmatch(r"[a-h][1-8]-[a-h][1-8][qrbn]?", written) else written


def read_move(board: chess.Board, text: str) -> chess.Move:
    """A legal move, in short or long algebraic notation with English letters or figurines, or as coordinates."""
    try:
        written = text if _PLAIN_MOVE.fullmatch(text) else _in_standard_notation(board, text)
        move = board.parse_uci(written) if _COORDINATES.fullmatch(written) else board.parse_san(written)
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
        return read_fen(text, chess960 or None)
    board = chess.Board(chess960=chess960)
    words = re.sub(r"\d+\.+", " ", text.strip().strip(_QUOTES)).split()
    if not words:
        raise InputError("the position is empty; give a FEN, startpos, or moves")
    for word in words:
        if word not in ("startpos", "moves", "*", "1-0", "0-1", "1/2-1/2"):
            board.push(read_move(board, word))
    return board
