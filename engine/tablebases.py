"""Syzygy tablebases, through python-chess. A cursed win, which the fifty-move rule would undo, counts as a draw.

Any table may be missing or damaged. What depends on such a table is unknown, and is left to the search.
"""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import chess
import chess.syzygy

from ..cbr.errors import NOTICES, InputError

_RESULTS, _DISTANCES = ".rtbw", ".rtbz"
_FIFTY_MOVES = 100  # plies
_SLACK = 20  # plies of those that a winning side keeps in hand; with fewer left, it takes the shortest way


@dataclass(frozen=True)
class Merit:
    """What a move achieves for the side that makes it."""

    outcome: int  # 1, 0 or -1
    leaning: int  # what the outcome would be without the fifty-move rule
    plies: int | None = 0  # to the next capture, pawn move or mate, if the tables give distances
    clock: int = 0
    mates: bool = False


@dataclass(frozen=True)
class Verdict:
    """What the tables say of a position and its moves."""

    board: chess.Board
    outcome: int
    merits: dict[chess.Move, Merit]
    unknown: list[chess.Move]  # the moves that lead to a missing or damaged table

    def _keeping(self) -> dict[chess.Move, Merit]:
        """The moves that are known to keep the result, and with it any hope that the fifty-move rule has spoiled."""
        keeping = {move: merit for move, merit in self.merits.items() if merit.outcome == self.outcome}
        leaning = max((merit.leaning for merit in keeping.values()), default=0)
        return {move: merit for move, merit in keeping.items() if merit.leaning == leaning}

    @property
    def perfect(self) -> list[chess.Move]:
        """The moves that keep the result, without those known to be slower for a winner or quicker for a loser."""
        merits = self._keeping()
        quickest = min((merit.plies for merit in merits.values() if merit.plies), default=1)

        def rank(merit: Merit) -> tuple[bool, int]:
            hoped_for = quickest if merit.leaning > 0 else _FIFTY_MOVES
            return merit.mates, -merit.leaning * (hoped_for if merit.plies is None else merit.plies)

        best = max(map(rank, merits.values()), default=None)
        return [move for move, merit in merits.items() if rank(merit) == best]

    @property
    def safe(self) -> list[chess.Move]:
        """The moves among which a search may choose. In a win, those are all that keep it with time in hand, unless
        the game has begun to repeat itself. A move that the tables cannot judge may be the best of all."""
        if self.outcome == 0:
            return self.perfect or self.unknown
        roomy = self._keeping() if self.outcome > 0 and not _has_repeated(self.board) else {}
        in_time = (move for move, merit in roomy.items() if (merit.plies or 0) + merit.clock <= _FIFTY_MOVES - _SLACK)
        return list(dict.fromkeys([*self.perfect, *in_time, *self.unknown]))


class Tablebases:
    def __init__(self, paths: str) -> None:
        """`paths` are folders, separated as in PATH."""
        self._tables, self._damaged, self.most_men = chess.syzygy.Tablebase(), set[str](), 0
        for folder in filter(None, paths.split(os.pathsep)):
            if not Path(folder).is_dir():
                raise InputError(f"{folder}: there is no such folder of Syzygy tables")
            for path in Path(folder).glob("K*vK*.rtb[wz]"):
                if chess.syzygy.is_tablename(path.stem) and path.is_file():
                    self._add(path)
        if not self.most_men:
            raise InputError(f"{paths}: holds no Syzygy tables that can be used")

    def _add(self, path: Path) -> None:
        if not _lists_its_pieces(path):
            NOTICES.warning(f"the Syzygy table {path} is damaged, so it is not used")
        elif self._tables.add_file(str(path)) and path.suffix == _RESULTS:
            self.most_men = max(self.most_men, len(path.stem) - 1)

    def _distrust(self, board: chess.Board, suffix: str, cause: str) -> None:
        if (name := _ending(board) + suffix) not in self._damaged:
            self._damaged.add(name)
            NOTICES.warning(f"the Syzygy table {name}, or one for an ending after it, is damaged ({cause})")

    def _probe(self, board: chess.Board, suffix: str, is_sound: Callable[[int], bool]) -> int | None:
        if board.occupied.bit_count() > self.most_men or board.castling_rights:
            return None
        if self._damaged and _ending(board) + suffix in self._damaged:
            return None
        probe = self._tables.probe_wdl if suffix == _RESULTS else self._tables.probe_dtz
        try:
            value = probe(board.copy(stack=False))  # a probe that fails leaves its moves on the board
        except chess.syzygy.MissingTableError:
            return None
        except Exception as error:  # python-chess trusts a table's bytes, so damage can raise anything
            return self._distrust(board, suffix, str(error) or type(error).__name__)
        return value if is_sound(value) else self._distrust(board, suffix, f"it gave the value {value}")

    def _wdl(self, board: chess.Board) -> int | None:
        return self._probe(board, _RESULTS, lambda wdl: abs(wdl) <= 2)

    def _dtz(self, board: chess.Board, wdl: int) -> int | None:
        def fits(dtz: int) -> bool:
            return _sign(dtz) == _sign(wdl) and (abs(wdl) < 2 or abs(dtz) <= _FIFTY_MOVES + 1)

        return self._probe(board, _DISTANCES, fits)

    def distance(self, board: chess.Board) -> int | None:
        """Plies of best play to a capture, a pawn move or mate: below zero if the mover loses, and zero in a draw.
        It may be one ply short."""
        return None if (wdl := self._wdl(board)) is None else self._dtz(board, wdl)

    def _plies(self, board: chess.Board, wdl: int, hurried: bool = False) -> int | None:
        """The plies that count against the fifty-move rule. They cost far more to find, so a hurry leaves them out."""
        if not wdl or not board.halfmove_clock or board.is_checkmate():
            return 0
        distance = None if hurried else self._dtz(board, wdl)
        return distance and abs(distance)

    def outcome(self, board: chess.Board) -> int | None:
        """1, 0 or -1 for the side to move under the fifty-move rule, or None if the tables cannot be sure."""
        if (wdl := self._wdl(board)) is None:
            return None
        if abs(wdl) < 2:
            return 0
        plies = self._plies(board, wdl)
        if plies is None or (plies and plies + board.halfmove_clock == _FIFTY_MOVES):  # it may be one ply short
            return None
        return _sign(wdl) if not plies or plies + board.halfmove_clock < _FIFTY_MOVES else 0

    def merit(self, board: chess.Board, hurried: bool = False) -> Merit | None:
        """Judge the position for the side that has just moved. A win of unknown length is taken to be in time."""
        if board.is_checkmate():
            return Merit(1, 1, mates=True)
        if (wdl := self._wdl(board)) is None:
            return Merit(0, 0) if board.is_stalemate() or board.is_insufficient_material() else None
        plies = self._plies(board, wdl, hurried)
        # The loser would claim a draw, even one that needs a move of its own. A loser cannot count on one.
        drawn = board.is_repetition(3) or board.is_fifty_moves() or (wdl < 0 and board.can_claim_draw())
        in_time = abs(wdl) == 2 and (plies or 0) + board.halfmove_clock < _FIFTY_MOVES
        return Merit(0, 0) if drawn else Merit(-_sign(wdl) * in_time, -_sign(wdl), plies, board.halfmove_clock)

    def verdict(self, board: chess.Board, hurried: Callable[[], bool] = bool) -> Verdict | None:
        """None if the position is not in the tables, or has no moves. Once `hurried()`, the moves that are left are
        judged without their distances."""
        if (wdl := self._wdl(board)) is None or not any(board.legal_moves):
            return None
        afters = {move: board.copy(stack=_FIFTY_MOVES) for move in board.legal_moves}
        for move, after in afters.items():
            after.push(move)
        # Most damage gives values that look possible, but then a position seldom agrees with its own moves.
        replies = [self._wdl(after) for after in afters.values()]
        best = max((-_sign(reply) for reply in replies if reply is not None), default=-1)
        if best > _sign(wdl) or (best < _sign(wdl) and None not in replies):
            for suspect in (board, *(after for after in afters.values() if not after.is_insufficient_material())):
                self._distrust(suspect, _RESULTS, "a position disagrees with its moves")
            return None
        merits = {move: merit for move, after in afters.items() if (merit := self.merit(after, hurried()))}
        unknown = [move for move in afters if move not in merits]
        outcomes = [merit.outcome for merit in merits.values()] + [int(wdl / 2)] * bool(unknown)
        return Verdict(board, max(outcomes), merits, unknown)

    def best_moves(self, board: chess.Board) -> tuple[list[chess.Move], int] | None:
        """The perfect moves and the outcome for the side to move, if the tables can judge every move."""
        verdict = self.verdict(board)
        return (verdict.perfect, verdict.outcome) if verdict and not verdict.unknown else None


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _ending(board: chess.Board) -> str:
    return chess.syzygy.normalize_tablename(chess.syzygy.calc_key(board))


def _lists_its_pieces(path: Path) -> bool:
    """Whether a table's header lists the pieces in its name. If it does not, python-chess looks for them for ever.

    The header has a list for each file of the leading pawn, after one or two other bytes. A byte holds a piece's kind
    and colour in its low four bits, and in a table of results again in its high four, for the other side to move.
    """
    sides, men = path.stem.split("v"), len(path.stem) - 1
    with path.open("rb") as file:
        header = file.read(64)[5:]
    gap = 1 + all("P" in side for side in sides)
    for start in range(gap, (4 if "P" in path.stem else 1) * (gap + men), gap + men):
        for shift in (0, 4) if path.suffix == _RESULTS else (0,):
            codes = [byte >> shift & 15 for byte in header[start : start + men]]
            listed = (sorted("?PNBRQK?"[code & 7] for code in codes if code >> 3 == colour) for colour in (0, 1))
            if sorted(listed) != sorted(map(sorted, sides)):
                return False
    return True


def _has_repeated(board: chess.Board) -> bool:
    replay, seen = board.copy(stack=min(board.halfmove_clock, _FIFTY_MOVES)), [board.epd()]
    while replay.move_stack:
        replay.pop()
        seen.append(replay.epd())
    return len(set(seen)) < len(seen)


open_tablebases = functools.lru_cache(maxsize=2)(Tablebases)
