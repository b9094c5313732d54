"""Between games and an archive's records of them."""

import re
import struct
from collections.abc import Iterator, Sequence
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ...casebase.formats.archives import CASTLING, MOST_LETTERS, MOST_PLIES, Record
from ...cbr.board.legality import read_fen
from ...cbr.board.samples import NO_LABEL, NO_RESULT, SAMPLE, from_boards, unpack_boards
from ...cbr.errors import InputError
from ...cbr.model.likeness import Codes
from ..formats.names import surname
from ..formats.pgn import Game
from ..text import harmless

_CASTLERS = [chess.A1, chess.E1, chess.H1, chess.A8, chess.E8, chess.H8]
_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}


def record_of(game: Game) -> Record:
    root, tags = game.board.root(), {name.lower(): text for name, text in game.tags.items()}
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
    facts = [harmless(tags.get(name, "?"))[:MOST_LETTERS] for name in ("white", "black", "event", "date")]
    fen = root.shredder_fen() if root.chess960 else "" if root.fen() == chess.STARTING_FEN else root.fen()
    result = "*" if game.result is None else _RESULTS[game.result]
    return Record(facts[0], facts[1], facts[2], facts[3], result, fen, struct.pack(f"<{len(codes)}H", *codes))


def year_of(record: Record) -> int | None:
    return int(year[0]) if (year := re.search(r"[0-9]{4}", record.date)) else None


def citation_of(record: Record) -> str:
    players = " - ".join(map(surname, (record.white, record.black)))
    place = " ".join(filter(None, (record.event.strip("?"), str(year_of(record) or ""))))
    return f"{players}, {place}".removesuffix(", ")


def board_of(record: Record, plies: int = MOST_PLIES) -> chess.Board:
    """After so many plies, with them on its stack."""
    board = read_fen(record.fen) if record.fen else chess.Board()
    for (code,) in struct.iter_unpack("<H", record.moves[: 2 * plies]):
        move = chess.Move(code & 63, (code >> 6) & 63, None if code >> 12 == CASTLING else code >> 12 or None)
        if move and not board.is_legal(move):
            raise InputError(f"the archive's game {record.white} - {record.black} is damaged: {move} is illegal")
        board.push(move)
    return board


def replay(records: Sequence[Record]) -> Iterator[tuple[int, NDArray[np.intp], Codes, NDArray[np.uint8]]]:
    """All the games at once, a ply at a time: the ply, the games that last so long, their boards, and the turn."""
    fens = {fen: number for number, fen in enumerate(dict.fromkeys(record.fen for record in records))}
    starts = from_boards([read_fen(fen or chess.STARTING_FEN) for fen in fens])[[fens[r.fen] for r in records]]
    lengths, boards = np.array([len(record.moves) // 2 for record in records]), unpack_boards(starts)
    moves, firsts = np.frombuffer(b"".join(record.moves for record in records), "<u2"), np.cumsum(lengths) - lengths
    for ply in range(lengths.max() + 1):
        games = np.flatnonzero(lengths >= ply)
        if ply:
            _make_moves(boards, games, moves[firsts[games] + ply - 1].astype(np.intp))
        yield ply, games, boards[games], starts["side"][games] ^ np.uint8(ply & 1)


def samples_of(records: Sequence[Record], first: int) -> NDArray[Any]:
    """Every position, game by game, with the games numbered from `first`. Only games from the usual start castle."""
    lengths = np.array([len(record.moves) // 2 + 1 for record in records])
    samples, starts = np.zeros(lengths.sum(), SAMPLE), np.cumsum(lengths) - lengths
    half_points = {text: round(2 * points) for points, text in _RESULTS.items()}
    samples["result"] = np.repeat([half_points.get(record.result, NO_RESULT) for record in records], lengths)
    samples["game"], samples["score"] = np.repeat(first + np.arange(len(records)), lengths), NO_LABEL
    unmoved, home = np.array([[not record.fen] * 6 for record in records]), unpack_boards(from_boards([chess.Board()]))
    for ply, games, boards, sides in replay(records):
        unmoved[games] &= boards[:, _CASTLERS] == home[:, _CASTLERS]
        still, places = unmoved[games].reshape(-1, 2, 3), starts[games] + ply
        samples["castling"][places] = still[:, :, 1] * (still[:, :, 0] + 128 * still[:, :, 2])
        samples["board"][places], samples["side"][places] = boards[:, ::2] | (boards[:, 1::2] << 4), sides
    return samples


def _make_moves(boards: Codes, games: NDArray[np.intp], codes: NDArray[np.intp]) -> None:
    origins, targets, specials = codes & 63, (codes >> 6) & 63, (codes >> 12) & 7
    men, victims, castles = boards[games, origins], boards[games, targets], specials == CASTLING
    passing = (men & 7 == chess.PAWN) & ((origins ^ targets) & 7 > 0) & (victims == 0)
    boards[games[passing], (origins & 56 | targets & 7)[passing]] = 0
    boards[games, origins] = boards[games, targets] = 0
    short = targets > origins
    boards[games[castles], (origins & 56 | np.where(short, 5, 3))[castles]] = victims[castles]
    targets = np.where(castles, origins & 56 | np.where(short, 6, 2), targets)
    boards[games, targets] = np.where((specials > 0) & ~castles, men & 8 | specials, men)
