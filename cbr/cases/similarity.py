"""How alike two positions are to a player: pawn skeleton first, then material, kings, and the other pieces.

A position is eight words of bits, and a distance is a weighted count of the bits in which two differ.
"""

from collections.abc import Sequence
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..board.samples import from_boards, unpack_boards

WORDS = 8
_BLACK = 8  # in a square's code
_CENTRAL = (chess.BB_FILE_C | chess.BB_FILE_D | chess.BB_FILE_E | chess.BB_FILE_F) & 0x0000FFFFFFFF0000
_LIGHT = np.array([bool((chess.BB_LIGHT_SQUARES >> square) & 1) for square in chess.SQUARES])
# Each side's pawns, the material with the pawns' files, the kings with the turn, and then the pieces.
_WEIGHTS, _CENTRAL_WEIGHT = (2, 2, 3, 1), 4

Codes = NDArray[np.uint8]
"""By position and square: 0, or python-chess's kind of piece, with 8 added for Black's."""
Profiles = NDArray[np.uint64]


def _word(bits: Any) -> Any:
    padded = np.zeros((len(bits), 64), bool)
    padded[:, : bits.shape[1]] = bits
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")[:, 0]


def _at_least(values: Any, *thresholds: int) -> Any:
    """Unary, so that a difference of two costs twice a difference of one. A repeated threshold weighs more."""
    return values[:, None] >= np.array(thresholds)


def _material(codes: Codes, shift: int) -> list[Any]:
    pawns, knights, bishops, rooks, queens = (codes == kind + shift for kind in range(chess.PAWN, chess.KING))
    return [
        pawns.reshape(-1, 8, 8).any(axis=1),
        _at_least(knights.sum(axis=1), 1, 2),
        *(_at_least((bishops & colour).sum(axis=1), 1) for colour in (_LIGHT, ~_LIGHT)),
        _at_least((knights | bishops).sum(axis=1), 1, 1, 2, 3, 4),
        _at_least(rooks.sum(axis=1), 1, 1, 1, 2, 2),
        _at_least(queens.sum(axis=1), 1, 1, 1, 1, 1, 2),
    ]


def _king(codes: Codes, shift: int) -> list[Any]:
    square = (codes == chess.KING + shift).argmax(axis=1)
    return [_at_least(square & 7, 1, 2, 3, 3, 3, 4, 5, 5, 6, 7), _at_least(square >> 3, *range(1, 8))]


def profiles_of(codes: Codes, black_to_move: Any) -> Profiles:
    kinds, pawns = codes & 7, [codes == chess.PAWN + shift for shift in (0, _BLACK)]
    lead = _at_least(pawns[0].sum(axis=1) - pawns[1].sum(axis=1), -2, -1, 0, 0, 1, 1, 2, 3)
    pieces = (kinds > chess.PAWN) & (kinds < chess.KING)
    words = [
        *pawns,
        np.hstack([*_material(codes, 0), *_material(codes, _BLACK), lead]),
        np.hstack([*_king(codes, 0), *_king(codes, _BLACK), _at_least(np.asarray(black_to_move), 1, 1)]),
        pieces & (codes < _BLACK),
        pieces & (codes > _BLACK),
        (kinds == chess.BISHOP) | (kinds == chess.QUEEN),
        (kinds == chess.ROOK) | (kinds == chess.QUEEN),
    ]
    return np.stack([_word(bits) for bits in words], axis=1)


def sample_profiles(samples: NDArray[Any], turned: Any = False) -> Profiles:
    """Where `turned`, with the colours exchanged."""
    codes, turned = unpack_boards(samples), np.broadcast_to(turned, len(samples))
    other = codes.reshape(-1, 8, 8)[:, ::-1].reshape(-1, 64)
    return profiles_of(
        np.where(turned[:, None], other ^ ((other > 0) * np.uint8(_BLACK)), codes), samples["side"] ^ turned
    )


def board_profiles(boards: Sequence[tuple[chess.Board, chess.Color]]) -> Profiles:
    """Each as if the colour beside it were White."""
    return sample_profiles(from_boards([board for board, _ in boards]), np.array([not us for _, us in boards], bool))


def distances(profiles: Profiles, others: Profiles) -> NDArray[np.uint16]:
    """The two broadcast against each other in all but their last axis."""
    differ = [profiles[..., word] ^ others[..., word] for word in range(WORDS)]
    total = np.bitwise_count(differ[4] | differ[5] | differ[6] | differ[7]).astype(np.uint16)
    for word, weight in enumerate(_WEIGHTS):
        total += weight * np.bitwise_count(differ[word])
    for word in range(2):
        total += _CENTRAL_WEIGHT * np.bitwise_count(differ[word] & np.uint64(_CENTRAL))
    return total
