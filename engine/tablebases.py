"""Syzygy tablebases, through python-chess. A cursed win, which the fifty-move rule would undo, counts as a draw."""

import functools
import os
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import chess
import chess.syzygy

from ..cbr.errors import NOTICES, InputError

_DAMAGE = (OSError, IndexError, ValueError, struct.error, ZeroDivisionError)  # what python-chess raises for a bad table
_FIFTY_MOVES = 100  # plies
_SLACK = 20  # plies of those that a winning side keeps in hand; with fewer left, it takes the shortest way


@dataclass(frozen=True)
class _Merit:
    """What a move achieves for the side that makes it."""

    outcome: int
    plies: int | None  # to the next capture, pawn move or mate, if the tables give distances
    clock: int
    mates: bool = False


class Tablebases:
    def __init__(self, paths: str) -> None:
        """`paths` are folders, separated as in PATH."""
        self._tables, names, self._reported = chess.syzygy.Tablebase(), [], set[str]()
        for folder in filter(None, paths.split(os.pathsep)):
            if not Path(folder).is_dir():
                raise InputError(f"{folder}: there is no such folder of Syzygy tables")
            self._tables.add_directory(folder)
            names += [path.stem for path in Path(folder).glob("K*vK*.rtbw")]
        if not names:
            raise InputError(f"{paths}: holds no Syzygy tables")
        self.most_men = max(len(name) - 1 for name in names)

    def _probe(self, probe: Callable[[chess.Board], int], board: chess.Board) -> int | None:
        if board.occupied.bit_count() > self.most_men or board.castling_rights:
            return None
        try:
            return probe(board.copy(stack=False))  # a probe that fails leaves its moves on the board
        except KeyError:  # the table is missing
            return None
        except _DAMAGE as error:
            if (name := chess.syzygy.normalize_tablename(chess.syzygy.calc_key(board))) not in self._reported:
                self._reported.add(name)
                NOTICES.warning(f"a Syzygy table for {name}, or for an ending after it, is damaged: {error}")
            return None

    def distance(self, board: chess.Board) -> int | None:
        """Plies of best play to a capture, a pawn move or mate: below zero if the mover loses, and zero in a draw.
        It may be one ply short."""
        return self._probe(self._tables.probe_dtz, board)

    def covers(self, board: chess.Board) -> bool:
        return self._probe(self._tables.probe_wdl, board) is not None

    def _look_up(self, board: chess.Board, hurried: bool = False) -> tuple[int | None, int | None]:
        """The outcome for the side to move, and the plies to it. Those cost far more, so a hurry leaves them out."""
        wdl = self._probe(self._tables.probe_wdl, board)
        if wdl is None or abs(wdl) < 2 or not board.halfmove_clock or board.is_checkmate():
            return wdl and int(wdl / 2), 0
        plies = None if hurried else self.distance(board)
        return wdl // 2 if abs(plies or 0) + board.halfmove_clock <= _FIFTY_MOVES else 0, plies and abs(plies)

    def outcome(self, board: chess.Board) -> int | None:
        """1, 0 or -1 for the side to move under the fifty-move rule, or None if the tables cannot say."""
        return self._look_up(board)[0]

    def _merit(self, board: chess.Board, hurried: bool) -> _Merit | None:
        """Judge the position for the side that has just moved."""
        if board.is_checkmate():
            return _Merit(1, 0, 0, mates=True)
        outcome, plies = self._look_up(board, hurried)
        if outcome is None:
            return None
        # The loser would claim a draw, even one that needs a move of its own. A loser cannot count on one.
        drawn = board.is_repetition(3) or board.is_fifty_moves() or (outcome < 0 and board.can_claim_draw())
        return _Merit(0 if drawn else -outcome, plies, board.halfmove_clock)

    def _best(self, board: chess.Board, hurried: Callable[[], bool] = bool) -> dict[chess.Move, _Merit]:
        """The moves with the best outcome, or none if the tables cannot say."""
        if not self.covers(board):
            return {}
        board, merits = board.copy(stack=_FIFTY_MOVES), {}
        for move in list(board.legal_moves):
            board.push(move)
            merits[move] = self._merit(board, hurried())
            board.pop()
        known = {move: merit for move, merit in merits.items() if merit}
        best = max((merit.outcome for merit in known.values()), default=0)
        return {move: merit for move, merit in known.items() if merit.outcome == best and (best > 0 or known == merits)}

    def best_moves(self, board: chess.Board) -> tuple[list[chess.Move], int] | None:
        """The moves that keep the best result and the best distance, and the outcome for the side to move."""
        return _shortest(merits) if (merits := self._best(board)) else None

    def safe_moves(self, board: chess.Board, hurried: Callable[[], bool] = bool) -> tuple[list[chess.Move], int] | None:
        """The moves among which a search may choose, and the outcome for the side to move. In a win, those are all that
        keep it with time in hand, unless the game has begun to repeat itself. Once `hurried()`, the moves that are
        left are judged without their distances."""
        if not (merits := self._best(board, hurried)):
            return None
        perfect, outcome = _shortest(merits)
        if outcome <= 0 or _has_repeated(board):
            return perfect, outcome
        in_time = (move for move, merit in merits.items() if (merit.plies or 0) + merit.clock <= _FIFTY_MOVES - _SLACK)
        return list(dict.fromkeys([*perfect, *in_time])), outcome


def _shortest(merits: dict[chess.Move, _Merit]) -> tuple[list[chess.Move], int]:
    outcome = next(iter(merits.values())).outcome
    # Without distances, a move that resets the clock is the only progress that can be seen.
    ranks = {move: (m.mates, -outcome * (_FIFTY_MOVES if m.plies is None else m.plies)) for move, m in merits.items()}
    return [move for move, rank in ranks.items() if rank == max(ranks.values())], outcome


def _has_repeated(board: chess.Board) -> bool:
    replay, seen = board.copy(stack=min(board.halfmove_clock, _FIFTY_MOVES)), [board.epd()]
    while replay.move_stack:
        replay.pop()
        seen.append(replay.epd())
    return len(set(seen)) < len(seen)


open_tablebases = functools.lru_cache(maxsize=2)(Tablebases)
