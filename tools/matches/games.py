"""Playing one game between two engines."""

import hashlib
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

import chess
import chess.engine

from ...cbr.explain.words.material import colour_name
from ...engine.tablebases import open_tablebases
from .engines import Engine, Forfeit, engine_for, engine_pool
from .players import Player

MATE_SCORE = 32_000
_RESIGN_PLIES = 6
_DRAW_PLIES = 16
_DRAW_FROM_PLY = 70
_GRACE = 1.0  # seconds past its flag that an engine is given before it is restarted


@dataclass(frozen=True)
class Rules:
    resign_score: int | None = None
    draw_score: int | None = None
    syzygy: str | None = None
    time_margin: float = 0.0
    patience: float = 60.0  # for a move that has no clock


@dataclass(frozen=True)
class Opening:
    fen: str
    moves: tuple[str, ...] = ()
    chess960: bool = False

    @classmethod
    def of(cls, board: chess.Board) -> "Opening":
        return cls(board.root().fen(), tuple(move.uci() for move in board.move_stack), board.chess960)

    def board(self) -> chess.Board:
        board = chess.Board(self.fen, chess960=self.chess960)
        for move in self.moves:
            board.push_uci(move)
        return board


@dataclass(frozen=True)
class Fixture:
    number: int  # games 2n and 2n + 1 are a pair: one opening, with the colours exchanged
    white: Player
    black: Player
    opening: Opening
    rules: Rules


@dataclass
class MatchGame:
    number: int
    white: str
    black: str
    opening: Opening
    date: str
    moves: list[str] = field(default_factory=list)
    scores: list[int | None] = field(default_factory=list)  # each mover's own
    depths: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    points: float = 0.5  # White's
    termination: str = "normal"
    reason: str = ""
    searching: float = 0.0  # the seconds that the engines say they spent
    duration: float = 0.0

    def final_board(self) -> chess.Board:
        return Opening(self.opening.fen, (*self.opening.moves, *self.moves), self.opening.chess960).board()

    def points_of(self, name: str) -> float:
        return self.points if name == self.white else 1 - self.points

    @property
    def identity(self) -> str:
        return hashlib.sha256(repr((self.white, self.black, self.opening, self.moves)).encode()).hexdigest()

    @property
    def forfeited(self) -> bool:
        return self.termination not in ("normal", "adjudication")


_Ending = tuple[float, str, str]


def _win_for(colour: chess.Color, termination: str, reason: str) -> _Ending:
    return float(colour), termination, reason


def _by_the_rules(board: chess.Board) -> _Ending | None:
    if not any(board.generate_legal_moves()):
        if board.is_check():
            return _win_for(not board.turn, "normal", f"{colour_name(not board.turn)} mates")
        return 0.5, "normal", "Draw by stalemate"
    if board.is_insufficient_material():
        return 0.5, "normal", "Draw by insufficient mating material"
    if board.halfmove_clock >= 100:
        return 0.5, "normal", "Draw by fifty moves rule"
    if board.halfmove_clock >= 8 and board.is_repetition(3):
        return 0.5, "normal", "Draw by 3-fold repetition"
    return None


def _by_adjudication(board: chess.Board, scores: list[int | None], rules: Rules) -> _Ending | None:
    """Scores decide only when both engines have agreed for several moves."""
    outcome = open_tablebases(rules.syzygy).outcome(board) if rules.syzygy else None
    if outcome == 0:
        return 0.5, "adjudication", "Draw by the tablebases"
    if outcome:
        winner = board.turn == (outcome > 0)
        return _win_for(winner, "adjudication", f"{colour_name(winner)} wins by the tablebases")
    for_mover = [None if s is None else s if n % 2 else -s for n, s in enumerate(reversed(scores[-_DRAW_PLIES:]))]
    if rules.resign_score is not None and len(scores) >= _RESIGN_PLIES:
        for winner, sign in ((board.turn, 1), (not board.turn, -1)):
            if all(s is not None and sign * s >= rules.resign_score for s in for_mover[:_RESIGN_PLIES]):
                return _win_for(winner, "adjudication", f"{colour_name(winner)} wins by adjudication")
    level = rules.draw_score is not None and all(s is not None and abs(s) <= rules.draw_score for s in for_mover)
    if level and len(scores) >= _DRAW_PLIES and board.ply() >= _DRAW_FROM_PLY:
        return 0.5, "adjudication", "Draw by adjudication"
    return None


class Mover(Protocol):
    """What the game loop needs of an engine."""

    def play(self, board: chess.Board, limit: chess.engine.Limit, patience: float) -> chess.engine.PlayResult: ...


class _Seat:
    """A player at the board, with its clock."""

    def __init__(self, player: Player, engine: Mover) -> None:
        self.allowance, self.engine = player.allowance, engine
        self.ponderer = engine if player.ponders and isinstance(engine, Engine) else None
        clock = self.allowance.clock
        # A clock of increment only must allow the first move too.
        self.remaining = (clock.seconds or clock.increment) if clock else None
        self.increment = clock.increment if clock else None
        self.moves_to_go = (clock.moves or None) if clock else None

    def charge(self, seconds: float, margin: float) -> None:
        clock = self.allowance.clock
        if clock is None or self.remaining is None:
            return
        if seconds > self.remaining + margin:
            raise Forfeit("time forfeit", f"loses on time (by {1000 * (seconds - self.remaining):.0f} ms)")
        self.remaining = max(self.remaining - seconds, 0) + clock.increment
        if self.moves_to_go == 1:
            self.remaining, self.moves_to_go = self.remaining + clock.seconds, clock.moves
        elif self.moves_to_go:
            self.moves_to_go -= 1


def _limit_for(seat: _Seat, seats: dict[chess.Color, _Seat]) -> chess.engine.Limit:
    limit = chess.engine.Limit(seat.allowance.move_time, seat.allowance.depth, seat.allowance.nodes)
    if seat.remaining is not None:
        white, black = seats[chess.WHITE], seats[chess.BLACK]
        limit.white_clock = seat.remaining if white.remaining is None else white.remaining
        limit.black_clock = seat.remaining if black.remaining is None else black.remaining
        limit.white_inc, limit.black_inc, limit.remaining_moves = white.increment, black.increment, seat.moves_to_go
    return limit


def _play_move(board: chess.Board, seats: dict[chess.Color, _Seat], game: MatchGame, rules: Rules) -> None:
    seat = seats[board.turn]
    limit, patience = _limit_for(seat, seats), rules.patience + (seat.allowance.move_time or 0)
    if seat.remaining is not None:
        patience = seat.remaining + rules.time_margin + _GRACE
    start = time.perf_counter()
    answer = seat.engine.play(board, limit, patience)
    spent = time.perf_counter() - start
    seat.charge(spent, rules.time_margin)
    assert answer.move
    board.push(answer.move)
    if seat.ponderer:
        seat.ponderer.ponder(board, _limit_for(seat, seats))
    score = answer.info.get("score")
    game.moves.append(answer.move.uci())
    game.scores.append(score.relative.score(mate_score=MATE_SCORE) if score else None)
    game.depths.append(answer.info.get("depth", 0))
    game.seconds.append(round(spent, 3))
    game.searching += min(answer.info.get("time", spent), spent)


def play_game(fixture: Fixture, mover_for: Callable[[Player], Mover] = engine_for) -> MatchGame:
    """`mover_for` gives a player's engine, ready for a new game."""
    board, rules, seats = fixture.opening.board(), fixture.rules, {}
    today = f"{date.today():%Y.%m.%d}"
    game = MatchGame(fixture.number, fixture.white.name, fixture.black.name, fixture.opening, today)
    start, on_call = time.perf_counter(), chess.WHITE
    try:
        with engine_pool(), ExitStack() as at_the_end:
            for on_call, player in ((chess.WHITE, fixture.white), (chess.BLACK, fixture.black)):
                seats[on_call] = _Seat(player, mover_for(player))
                if ponderer := seats[on_call].ponderer:
                    at_the_end.callback(ponderer.stop_pondering)
            while not (ending := _by_the_rules(board) or _by_adjudication(board, game.scores, rules)):
                on_call = board.turn
                _play_move(board, seats, game, rules)
    except Forfeit as forfeit:
        ending = _win_for(not on_call, forfeit.termination, f"{colour_name(on_call)} {forfeit}")
        if forfeit.termination == "time forfeit" and board.has_insufficient_material(not on_call):
            ending = (0.5, ending[1], f"{ending[2]}, but {colour_name(not on_call)} could never mate")
    game.points, game.termination, game.reason = ending
    game.duration = time.perf_counter() - start
    return game
