"""Between games and an archive's records of them."""

import re
import struct
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import chess
import numpy as np
from numpy.typing import NDArray

from ....cbr.board.legality import read_fen
from ....cbr.board.samples import NO_LABEL, NO_RESULT, SAMPLE
from ....cbr.cases.similarity import Codes
from ....cbr.errors import InputError
from ...formats.archives import CASTLING, MOST_LETTERS, MOST_PLIES, ArchivedGame
from ...formats.safe_text import harmless, plain_apostrophes
from ..names import surname
from ..pgn import RESULTS, Game

_CASTLERS = [chess.A1, chess.E1, chess.H1, chess.A8, chess.E8, chess.H8]


def facts_of(game_tags: dict[str, str]) -> tuple[str, str, str, str]:
    """The two players, the event and the date, as an archive holds them."""
    tags = {name.lower(): plain_apostrophes(text) for name, text in game_tags.items()}
    if not tags.get("event", "").strip("?") and "://" not in tags.get("site", "://"):
        tags["event"] = tags["site"]  # older collections give only the town
    white, black, event, date = (harmless(tags.get(n, "?"))[:MOST_LETTERS] for n in ("white", "black", "event", "date"))
    return white, black, event, date


def record_of(game: Game) -> ArchivedGame:
    root = game.board.root()
    if len(game.board.move_stack) > MOST_PLIES:
        raise InputError(f"it is longer than an archive's limit of {MOST_PLIES:,} plies")
    # Only the kings are followed, since playing the game again would take half as long as reading it.
    kings, codes = [root.king(chess.BLACK), root.king(chess.WHITE)], []
    board = root.copy() if root.chess960 else None
    for ply, move in enumerate(game.board.move_stack):
        mover, origin, target, special = root.turn ^ (ply & 1), move.from_square, move.to_square, move.promotion or 0
        if board:
            special = CASTLING if board.is_castling(move) else special
            board.push(move)
        elif move and origin == kings[mover]:
            kings[mover] = target
            if abs(target - origin) == 2:
                target, special = origin & 56 | (7 * (target > origin)), CASTLING
        codes.append(origin | (target << 6) | (special << 12))
    fen = root.shredder_fen() if root.chess960 else "" if root.fen() == chess.STARTING_FEN else root.fen()
    result = "*" if game.result is None else RESULTS[game.result]
    return ArchivedGame(*facts_of(game.tags), result, fen, struct.pack(f"<{len(codes)}H", *codes))


def year_of(record: ArchivedGame) -> int | None:
    return int(year[0]) if (year := re.search(r"[0-9]{4}", record.date)) else None


def citation_of(record: ArchivedGame) -> str:
    players = " - ".join(map(surname, (record.white, record.black)))
    event, year = record.event.strip("?"), str(year_of(record) or "")
    place = event if year in event else f"{event} {year}".strip()
    return f"{players}, {place}".removesuffix(", ")


def decoded(code: int) -> chess.Move:
    """Castling is given as the king taking its own rook."""
    return chess.Move(code & 63, (code >> 6) & 63, None if code >> 12 == CASTLING else code >> 12 or None)


def moves_of(record: ArchivedGame, board: chess.Board, start: int, end: int) -> Iterator[chess.Move]:
    """Plays those plies on the board, and gives each."""
    for (code,) in struct.iter_unpack("<H", record.moves[2 * start : 2 * end]):
        if (move := decoded(code)) and not board.is_legal(move):
            raise InputError(f"the archive's game {record.white} - {record.black} is damaged: {move} is illegal")
        board.push(move)
        yield board.peek()


def board_of(record: ArchivedGame, plies: int = MOST_PLIES) -> chess.Board:
    """Play so many plies of the game, and leave them on the board's stack."""
    board = read_fen(record.fen) if record.fen else chess.Board()
    deque(moves_of(record, board, 0, plies), 0)
    return board


class Ply(NamedTuple):
    number: int
    games: NDArray[np.intp]  # those that last so long. All but `boards` have one entry for each
    boards: Codes  # of every game; the next ply changes them
    black_to_move: NDArray[np.bool_]
    is_new_pattern: NDArray[np.bool_]  # the move was a pawn's, a capture or castling
    targets: NDArray[np.intp]


def codes_of(board: chess.Board) -> Codes:
    """This needs no compiled code, so that an archive can be searched before there is any."""
    pieces = map(board.piece_at, chess.SQUARES)
    return np.array([piece.piece_type + 8 * (not piece.color) if piece else 0 for piece in pieces], np.uint8)


def replay(records: Sequence[ArchivedGame]) -> Iterator[Ply]:
    """All the games at once, a ply at a time."""
    fens = {fen: number for number, fen in enumerate(dict.fromkeys(record.fen for record in records))}
    starts, roots = [fens[record.fen] for record in records], [read_fen(fen or chess.STARTING_FEN) for fen in fens]
    boards, turns = np.array([codes_of(root) for root in roots])[starts], np.array([not r.turn for r in roots])[starts]
    lengths = np.array([len(record.moves) // 2 for record in records])
    moves, firsts = np.frombuffer(b"".join(record.moves for record in records), "<u2"), np.cumsum(lengths) - lengths
    yield Ply(0, np.arange(len(records)), boards, turns, np.ones(len(records), bool), np.zeros(len(records), np.intp))
    for ply in range(1, lengths.max() + 1):
        games = np.flatnonzero(lengths >= ply)
        codes = moves[firsts[games] + ply - 1].astype(np.intp)
        is_new_pattern = _make_moves(boards, games, codes)
        yield Ply(ply, games, boards, turns[games] ^ bool(ply & 1), is_new_pattern, (codes >> 6) & 63)


def _castlers_at(fen: str) -> list[bool]:
    """Which of `_CASTLERS` may still castle. A king may if either of its rooks may."""
    rights = read_fen(fen or chess.STARTING_FEN).castling_rights | chess.BB_E1 | chess.BB_E8
    return [bool(rights & chess.BB_SQUARES[square]) for square in _CASTLERS]


def samples_of(records: Sequence[ArchivedGame], first: int) -> NDArray[Any]:
    """Every position, game by game, with the games numbered from `first`. Only a king and rook on their usual squares
    keep a right to castle."""
    lengths = np.array([len(record.moves) // 2 + 1 for record in records])
    samples, starts = np.zeros(lengths.sum(), SAMPLE), np.cumsum(lengths) - lengths
    half_points = {text: round(2 * points) for points, text in RESULTS.items()}
    samples["result"] = np.repeat([half_points.get(record.result, NO_RESULT) for record in records], lengths)
    samples["game"], samples["score"] = np.repeat(first + np.arange(len(records)), lengths), NO_LABEL
    castlers = {fen: _castlers_at(fen) for fen in {record.fen for record in records}}
    unmoved, home = np.array([castlers[record.fen] for record in records]), codes_of(chess.Board())
    for ply, games, every_board, sides, *_ in replay(records):
        boards = every_board[games]
        unmoved[games] &= boards[:, _CASTLERS] == home[_CASTLERS]
        still, places = unmoved[games].reshape(-1, 2, 3), starts[games] + ply
        samples["castling"][places] = still[:, :, 1] * (still[:, :, 0] + 128 * still[:, :, 2])
        samples["board"][places], samples["side"][places] = boards[:, ::2] | (boards[:, 1::2] << 4), sides
    return samples


def _make_moves(boards: Codes, games: NDArray[np.intp], codes: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Returns which of them change the pawns or the material, or castle."""
    origins, targets, specials = codes & 63, (codes >> 6) & 63, (codes >> 12) & 7
    men, victims, castles = boards[games, origins], boards[games, targets], specials == CASTLING
    passing = (men & 7 == chess.PAWN) & ((origins ^ targets) & 7 > 0) & (victims == 0)
    boards[games[passing], (origins & 56 | targets & 7)[passing]] = 0
    boards[games, origins] = boards[games, targets] = 0
    short = targets > origins
    boards[games[castles], (origins & 56 | np.where(short, 5, 3))[castles]] = victims[castles]
    targets = np.where(castles, origins & 56 | np.where(short, 6, 2), targets)
    boards[games, targets] = np.where((specials > 0) & ~castles, men & 8 | specials, men)
    return (men & 7 == chess.PAWN) | (victims > 0)
