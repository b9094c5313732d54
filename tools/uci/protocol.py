"""The text of `position`, `go` and `info`."""

import re
from dataclasses import dataclass

import chess

from ...cbr.board.legality import read_fen
from ...cbr.errors import InputError
from ...cbr.kernel.evaluation import MAX_SCORE
from ...engine.clock import Limits
from ...engine.results import CurrentMove, Result
from ...engine.wdl import wdl

_NUMBERS = ("wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime")
_LIMITS = {"depth", "nodes", "movetime", "mate"}
_KEYWORDS = (*_NUMBERS, "searchmoves", "ponder", "infinite")


def _parse_move(board: chess.Board, text: str) -> chess.Move:
    try:
        move = board.parse_uci(text.lower())
    except ValueError:
        move = chess.Move.null()
    if not move:
        raise InputError(f"illegal move {text[:20]!r} in {board.fen()}")
    if board.is_castling(move) and not board.chess960:  # some GUIs write e1h1 in ordinary games
        return chess.Move(move.from_square, move.from_square + (2 if move.to_square > move.from_square else -2))
    return move


def recent_copy(board: chess.Board) -> chess.Board:
    """Copy only the moves that a repetition can reach back to, and the two that a level reacts to. Copying a whole
    game is slow."""
    return board.copy(stack=min(board.halfmove_clock + 2, 100))


class GameTracker:
    """The client sends the whole game before every move; only what is new is replayed."""

    def __init__(self) -> None:
        self.board: chess.Board | None = chess.Board()  # None after a position has been refused
        self._start: tuple[list[str], bool] = (["startpos"], False)
        self._moves: list[str] = []

    def set(self, words: list[str], chess960: bool) -> None:
        split = words.index("moves") if "moves" in words else len(words)
        start, moves, board, self.board = words[:split], words[split + 1 :], self.board, None
        if board and (start, chess960) == self._start and moves[: len(self._moves)] == self._moves:
            board = recent_copy(board)  # a search may be reading the former one
        elif start == ["startpos"]:
            board = chess.Board(chess960=chess960)
        elif start[:1] == ["fen"]:
            board = read_fen(" ".join(start[1:]), chess960)
        else:
            raise InputError("position takes `startpos` or `fen FEN`, and then `moves`")
        for text in moves[len(self._moves) if board.move_stack else 0 :]:
            board.push(_parse_move(board, text))
        self.board, self._start, self._moves = board, (start, chess960), moves


@dataclass(frozen=True)
class Go:
    limits: Limits
    infinite: bool
    ponder: bool
    complaints: tuple[str, ...]


def parse_go(words: list[str], board: chess.Board) -> Go:
    numbers: dict[str, int] = {}
    moves, complaints, keyword = [], [], ""
    for word in words:
        if word in _KEYWORDS:
            keyword = word
        elif keyword in _NUMBERS and re.fullmatch(r"[-+]?[0-9]{1,30}(\.[0-9]*)?", word):
            numbers[keyword], keyword = max(-1, min(int(word.split(".")[0]), 10**15)), ""
        elif keyword == "searchmoves":
            try:
                moves.append(_parse_move(board, word))
            except InputError as error:
                complaints.append(f"searchmoves: {error}")
        else:
            complaints.append(f"go: cannot read {word[:20]!r}")
    missing = [word for word in _NUMBERS if word in words and word not in numbers]
    complaints += [f"go: {word} needs a number" for word in missing]
    if numbers.get("mate", 1) < 1:
        complaints.append("go: mate needs a number of moves above 0")
        del numbers["mate"]
    own, other = ("w", "b") if board.turn else ("b", "w")
    remaining = numbers.get(f"{own}time")
    infinite = "infinite" in words or not (numbers or complaints or "ponder" in words)
    if remaining is not None and remaining < 0:
        complaints.append(f"go: {own}time is negative, so moving at once")
    elif remaining is None and (numbers or complaints) and "infinite" not in words and not numbers.keys() & _LIMITS:
        # With no limit that could be read, a client would wait for ever.
        remaining = max(numbers.get(f"{own}inc", 0), 0) if f"{other}time" not in numbers else 0
        when = "within the increment" if remaining else "at once"
        lack = f"{own}time is missing and there is no other limit" if numbers else "no limit is left"
        complaints.append(f"go: {lack}, so moving {when}")
    limits = Limits(
        depth=numbers.get("depth"),
        nodes=numbers.get("nodes"),
        mate=numbers.get("mate"),
        move_time=numbers["movetime"] / 1000 if "movetime" in numbers and not infinite else None,
        remaining=remaining / 1000 if remaining is not None and not infinite else None,
        increment=numbers.get(f"{own}inc", 0) / 1000,
        moves_to_go=max(numbers.get("movestogo", 0), 0) or None,
        root_moves=tuple(moves),
        move_number=board.fullmove_number,
    )
    return Go(limits, infinite, "ponder" in words, tuple(complaints[:5]))


def _effort(nodes: int, seconds: float, extra: str = "") -> str:
    return f"nodes {nodes} nps {round(nodes / max(seconds, 1e-3))}{extra} time {round(seconds * 1000)}"


def current_move_line(current: CurrentMove, nodes: int, seconds: float) -> str:
    effort = _effort(nodes, seconds)
    return f"info depth {current.depth} currmove {current.move} currmovenumber {current.number} {effort}"


def info_lines(result: Result, board: chess.Board, show_wdl: bool, extra: str = "") -> list[str]:
    extra += f" tbhits {result.tablebase_hits}" if result.tablebase_hits else ""
    effort = _effort(result.nodes, result.seconds, extra)
    lines = []
    for rank, variation in enumerate(result.variations, 1):
        centipawns = max(-MAX_SCORE, min(variation.score, MAX_SCORE))
        score = f"cp {centipawns}" if variation.mate is None else f"mate {variation.mate}"
        score += " lowerbound" if variation.at_least else " upperbound" if variation.at_most else ""
        if show_wdl:
            score += " wdl 0 1000 0" if variation.drawn else " wdl {} {} {}".format(*wdl(variation.score, board))
        moves = f" pv {' '.join(move.uci() for move in variation.moves)}" if variation.moves else ""
        depths = f"depth {variation.depth} seldepth {max(result.deepest, variation.depth)}"
        lines.append(f"info {depths} multipv {rank} score {score} {effort}{moves}")
    return lines


def best_move_line(result: Result) -> str:
    moves = [move.uci() for move in result.best.moves[:2]] or ["(none)"]
    return f"bestmove {' ponder '.join(moves)}"
