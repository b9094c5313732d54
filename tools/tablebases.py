"""Syzygy tablebases, through python-chess."""

import functools
import os
import struct
from pathlib import Path

import chess
import chess.syzygy

from ..cbr.errors import InputError

# What python-chess raises for a table that is missing, or damaged.
_NO_ANSWER = (KeyError, OSError, IndexError, ValueError, struct.error)


class Tablebases:
    def __init__(self, paths: str) -> None:
        """`paths` are folders, separated as in PATH."""
        self._tables, names = chess.syzygy.Tablebase(), []
        for folder in filter(None, paths.split(os.pathsep)):
            if not Path(folder).is_dir():
                raise InputError(f"{folder}: there is no such folder of Syzygy tables")
            self._tables.add_directory(folder)
            names += [path.stem for path in Path(folder).glob("K*vK*.rtbw")]
        if not names:
            raise InputError(f"{paths}: holds no Syzygy tables")
        self.most_men = max(len(name) - 1 for name in names)

    def _covers(self, board: chess.Board) -> bool:
        return board.occupied.bit_count() <= self.most_men and not board.castling_rights

    def outcome(self, board: chess.Board) -> int | None:
        """1, 0 or -1 for the side to move under the fifty-move rule, or None if the tables cannot say."""
        try:
            if not self._covers(board):
                return None
            wdl = self._tables.probe_wdl(board)
            if abs(wdl) == 2 and board.halfmove_clock and not board.is_checkmate():
                return wdl // 2 if abs(self._tables.probe_dtz(board)) + board.halfmove_clock <= 100 else 0
            return int(wdl / 2)
        except _NO_ANSWER:
            return None

    def distance(self, board: chess.Board) -> int | None:
        """Plies of best play to a capture, a pawn move or mate: below zero if the mover loses, and zero in a draw."""
        try:
            return self._tables.probe_dtz(board) if self._covers(board) else None
        except _NO_ANSWER:
            return None

    def _merit(self, board: chess.Board) -> tuple[int, int]:
        """For the side that has just moved: the outcome, then progress toward it."""
        if board.is_checkmate():
            return 2, 1
        if board.is_repetition(3):
            return 0, 0
        wdl = -self._tables.probe_wdl(board)
        plies = abs(self._tables.probe_dtz(board)) if board.halfmove_clock else 0
        if abs(wdl) == 2 and plies + board.halfmove_clock > 100:
            wdl //= 2
        return wdl, -plies if wdl > 0 else plies if wdl < 0 else 0

    def best_moves(self, board: chess.Board) -> tuple[list[chess.Move], int] | None:
        """The moves of perfect play, and the outcome for the side to move, if the position is in the tables."""
        if not self._covers(board):
            return None
        board, merits = board.copy(stack=100), {}
        try:
            for move in list(board.legal_moves):
                board.push(move)
                merits[move] = self._merit(board)
                board.pop()
            best = max(merits.values())
        except _NO_ANSWER:
            return None
        return [move for move, merit in merits.items() if merit == best], int(best[0] / 2)


open_tablebases = functools.lru_cache(maxsize=2)(Tablebases)
