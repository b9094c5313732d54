"""Positions of one ending, as games and searches reach them, with their results from the tables."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ...casebase.formats.archives import read_part
from ...casebase.games.archive.records import samples_of
from ...cbr.board.samples import NO_RESULT, to_board, unpack_boards
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.explain.exchanges import is_quiet
from ...cbr.explain.words.material import Men, ending_words
from ...cbr.kernel.arrays import RATIO_UNIT
from ...engine.tablebases import Tablebases

_WALK = 10  # plies of random play from each start
# How often a walk starts from a game that reached the ending, from one that had a piece or pawn more, and at random.
_SHARES = (0.5, 0.3, 0.2)
_TRUSTED_GAMES = 100  # with fewer, their share falls, so that no rule is fitted to a handful of games


def small_positions(parts: Sequence[Path], most_men: int) -> NDArray[Any]:
    """Every position of an archive's games that has at most so many pieces and pawns."""
    found, games = [], 0
    for records in map(read_part, parts):
        samples, games = samples_of(records, games), games + len(records)
        found.append(samples[np.count_nonzero(unpack_boards(samples), axis=1) <= most_men])
    return np.concatenate(found)


def with_both_colours(samples: NDArray[Any]) -> NDArray[Any]:
    """The samples, and then each again with the colours exchanged."""
    boards, turned = unpack_boards(samples), samples.copy()
    swapped = np.where(boards, boards ^ 8, 0)[:, np.arange(64) ^ 56]
    turned["board"], turned["side"] = swapped[:, ::2] | (swapped[:, 1::2] << 4), 1 - samples["side"]
    turned["result"] = np.where(samples["result"] == NO_RESULT, NO_RESULT, 2 - samples["result"])
    return np.concatenate([samples, turned])


@dataclass(frozen=True)
class Ending:
    """Its positions always have White as us."""

    ours: str
    theirs: str

    @classmethod
    def named(cls, text: str) -> "Ending":
        match = re.fullmatch(r"(K[QRBNP]{0,5})\s*(?:VS?)?\s*(K[QRBNP]{0,5})", text.strip().upper())
        if not match or len(match[1]) == 1:
            raise InputError(f"cannot read the ending {text[:30]!r}; write the side that may win first, as in KRvKN")
        return cls(*("".join(sorted(army, key="KQRBNP".index)) for army in match.groups()))

    @property
    def signature(self) -> str:
        return f"{self.ours} v {self.theirs}"

    @property
    def men(self) -> list[chess.Piece]:
        return [chess.Piece.from_symbol(letter) for letter in self.ours + self.theirs.lower()]

    @property
    def title(self) -> str:
        armies = (Men(chess.PIECE_SYMBOLS.index(c) for c in army[1:].lower()) for army in (self.ours, self.theirs))
        return ending_words(*armies).removeprefix("a ").replace("against a ", "against ").capitalize()

    def reached_in(self, samples: NDArray[Any], spare: int = 0) -> NDArray[Any]:
        """The samples that have this material, and `spare` men besides. Those of Black's are turned round."""
        both = with_both_colours(samples)
        boards, needed = unpack_boards(both), Counter(man.piece_type + 8 * (not man.color) for man in self.men)
        fits = np.count_nonzero(boards, axis=1) == len(self.men) + spare
        for code, count in needed.items():
            fits &= np.count_nonzero(boards == code, axis=1) >= count
        return both[fits]

    def _at_random(self, chance: random.Random) -> chess.Board:
        board = chess.Board(None)
        board.set_piece_map(dict(zip(chance.sample(chess.SQUARES, len(self.men)), self.men, strict=True)))
        board.turn = chance.random() < 0.5
        return board

    def _from_game(self, sample: Any, chance: random.Random) -> chess.Board:
        board = to_board(sample)
        board.castling_rights, board.chess960 = 0, False
        for spare in (Counter(board.piece_map().values()) - Counter(self.men)).elements():
            board.remove_piece_at(chance.choice(list(board.pieces(spare.piece_type, spare.color))))
        return board

    def positions(self, samples: NDArray[Any], chance: random.Random) -> Iterator[chess.Board]:
        """Yield quiet positions without end. Most lie within a few random moves of one of the samples."""
        pools = [self.reached_in(samples, spare) for spare in (0, 1)]
        trust = [min(len(np.unique(pool["game"])) / _TRUSTED_GAMES, 1) for pool in pools]
        while True:
            (pool,) = chance.choices([*pools, None], np.multiply(_SHARES, [*trust, 1]).tolist())
            board = (
                self._at_random(chance) if pool is None else self._from_game(pool[chance.randrange(len(pool))], chance)
            )
            if board.is_valid() and not _has_like_bishops(board):
                yield from walk(board, chance)


def _has_like_bishops(board: chess.Board) -> bool:
    """Whether a side has two bishops of one colour, which games hardly ever reach."""
    shades = (chess.BB_LIGHT_SQUARES, chess.BB_DARK_SQUARES)
    return any((board.bishops & side & shade).bit_count() > 1 for side in board.occupied_co for shade in shades)


def walk(board: chess.Board, chance: random.Random) -> Iterator[chess.Board]:
    """Play random moves that keep the material, taking back any that leaves something to be won."""
    for _ in range(_WALK):
        moves = [move for move in board.generate_legal_moves(to_mask=~board.occupied) if not move.promotion]
        if not is_quiet(board) and not board.is_check():
            if not board.move_stack:
                return
            board.pop()
            continue
        if not moves or board.has_legal_en_passant():
            return
        if not board.is_check():
            board.halfmove_clock = 0
            yield board.copy(stack=False)
        # A piece is chosen first, so that kings and pawns move as often as rooks do.
        origin = chance.choice(sorted({move.from_square for move in moves}))
        board.push(chance.choice([move for move in moves if move.from_square == origin]))


def scores_and_scales(evaluator: Evaluator, boards: Sequence[chess.Board], plays_on: bool = False) -> NDArray[Any]:
    """White's scores, and the factors by which the base would multiply a new bonus."""
    scores = (evaluator.score(each, plays_on=plays_on) * (1 if each.turn else -1) for each in boards)
    pairs = [(score, evaluator.state.scale / RATIO_UNIT) for score in scores]
    return np.reshape(pairs, (-1, 2)).T


def result_for_white(tables: Tablebases, board: chess.Board) -> int:
    if (outcome := tables.outcome(board)) is None:
        raise InputError(f"the tables do not cover {board.fen()}: one that it needs is damaged or missing")
    return outcome if board.turn else -outcome
