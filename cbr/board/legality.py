"""The gate before the kernel, which trusts every position that it is given."""

import re
import unicodedata
from collections.abc import Iterator

import chess

from ..errors import NOTICES, InputError

_QUOTES = "\"'`\u201c\u201d\u2018\u2019"
PLAIN_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_SYMBOLS = str.maketrans("♔♕♖♗♘♚♛♜♝♞:\u00d7X", "KQRBNKQRBNxxx", "♙♟") | PLAIN_DASHES
# What a word processor or a web page puts in the place of a space, a hyphen or a quote, and what cannot be seen.
_LOOKALIKE = re.compile("[\u00a0\u00ad\u2000-\u2015\u2018-\u201f\u2028-\u202f\u2060\u2212\u3000\ufeff]")
_FOREIGN = re.compile("[^\0-\x7f]")
_PLAIN_MOVE = re.compile(r"[KQRBN]?[a-h]?x?[a-h][1-8]\+?")
_COORDINATES = re.compile(r"([a-h][1-8]){2}[qrbn]?")


def _named(found: re.Match[str] | None) -> str:
    if not found:
        return ""
    return f"; it holds the character {unicodedata.name(found[0], 'with no name').lower()} (U+{ord(found[0]):04X})"


def lookalike_in(text: str) -> str:
    """Words to add to a complaint about `text`, if it has a character that only looks like the one that was meant."""
    return _named(_LOOKALIKE.search(text))


def _faults(board: chess.Board) -> Iterator[str]:
    for colour, name in ((chess.WHITE, "White"), (chess.BLACK, "Black")):
        men = board.occupied_co[colour]
        kings = (men & board.kings).bit_count()
        if kings != 1:
            yield f"{name} has {f'{kings} kings' if kings else 'no king'}"
        if (men & board.pawns).bit_count() > 8:
            yield f"{name} has more than 8 pawns"
        if men.bit_count() > 16:
            yield f"{name} has more than 16 pieces and pawns"
    if board.pawns & chess.BB_BACKRANKS:
        yield "a pawn stands on the first or last rank"
    if board.was_into_check():
        yield "the side that is not to move is in check"


def require_playable(board: chess.Board) -> None:
    if board.uci_variant != "chess":
        raise InputError(f"the variant {board.uci_variant} is not supported")
    if faults := list(_faults(board)):
        raise InputError(f"illegal position {board.fen()!r}: {' and '.join(faults)}")


def _is_shuffled(board: chess.Board, rights: set[str], by_kings: bool) -> bool:
    """Whether the castling rights, as they are written, can only be Chess960's. Anything less is more often an ordinary
    position whose rights were never cleared, for which some editors write `H` as others write `K`."""
    held = board.clean_castling_rights()
    white, black, files = held & chess.BB_RANK_1, held >> 56, rights - set("KQkq")
    kings_agree = board.kings & chess.BB_RANK_1 == board.kings >> 56
    if held.bit_count() < len(rights):
        inner = (chess.square("abcdefgh".index(f.lower()), 7 * f.islower()) for f in files - set("AHah"))
        return any(held & chess.BB_SQUARES[square] for square in inner)
    if files:
        return files == rights or kings_agree or not (white and black)
    return by_kings and kings_agree and bool(white and black) and (white | black).bit_count() <= 2


def read_fen(text: str, chess960: bool | None = None) -> chess.Board:
    """A playable board. Counters may be missing. Impossible castling rights are dropped, with a notice.

    Castling rights that name their rooks' files, as in `GBgb`, mean Chess960. So do `KQkq` if `chess960` is set or,
    unless it is False, if the kings and rooks show it.
    """
    fields = text.strip().strip(_QUOTES).translate(PLAIN_DASHES).split()
    if len(fields) < 2:
        raise InputError(f"invalid FEN {text[:100]!r}: it needs the board and the side to move")
    try:
        board = chess.Board(" ".join(fields), chess960=True)
    except ValueError as error:
        raise InputError(f"invalid FEN: {str(error)[:200]}{_named(_FOREIGN.search(' '.join(fields)))}") from None
    board.promoted, rights = chess.BB_EMPTY, set(fields[2] if len(fields) > 2 else "") - {"-"}
    board.chess960 = bool(chess960) or (
        _is_shuffled(board, rights, chess960 is None) and board.has_chess960_castling_rights()
    )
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
        stray = _named(_FOREIGN.search(text.translate(_SYMBOLS))) or lookalike_in(text)
        raise InputError(f"{text[:30]!r} is not a move in English algebraic notation{stray}") from None
    if not move:
        raise InputError(f"the null move {text[:30]!r} is not allowed")
    return move


def read_position(text: str, chess960: bool = False) -> chess.Board:
    """A FEN, `startpos`, or moves from the start such as `1. e4 c5`."""
    if text.count("/") > 2:
        return read_fen(text, chess960 or None)
    board = chess.Board(chess960=chess960)
    words = re.sub(r"\d+[.\u2026]+", " ", text.strip().strip(_QUOTES)).split()
    if not words:
        raise InputError("the position is empty; give a FEN, startpos, or moves")
    for word in words:
        if word.translate(PLAIN_DASHES) not in ("startpos", "moves", "*", "1-0", "0-1", "1/2-1/2"):
            board.push(read_move(board, word))
    return board
