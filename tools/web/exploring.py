"""The board, its move list, and the ways of changing them."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import chess

from ...cbr.analysis.material_words import colour_name
from ...cbr.board.legality import read_fen, read_move
from ...cbr.errors import InputError
from ..archive.records import board_of
from .requests import Answer, Request, fragment, then
from .state import State, is_over, pasted, state_of


def _squares(state: State, board: chess.Board) -> Iterator[dict[str, Any]]:
    moves, last = [] if state.setup else list(board.legal_moves), board.peek() if board.move_stack else None
    for square in (square ^ (7 if state.flipped else 56) for square in chess.SQUARES):
        man, own = board.piece_at(square), [move for move in moves if move.from_square == square]
        yield {
            "name": chess.square_name(square),
            "dark": bool((chess.BB_DARK_SQUARES >> square) & 1),
            "man": man and f"{chess.COLOR_NAMES[man.color]}-{chess.piece_name(man.piece_type)}",
            "targets": " ".join({chess.square_name(move.to_square) for move in own}),
            "promotes": any(move.promotion for move in own),
            "moved": bool(last) and square in (last.from_square, last.to_square),
            "checked": man == chess.Piece(chess.KING, board.turn) and board.is_check(),
        }


def _tokens(state: State) -> Iterator[dict[str, Any] | str]:
    """The moves as PGN orders them, each with the line and the ply that lead to it, and brackets round side lines."""
    waiting: list[Any] = [(read_fen(state.fen), list(range(len(state.lines))), True)] if state.lines else []
    while waiting:
        if isinstance(item := waiting.pop(), str):
            yield item
            continue
        board, numbers, numbered = item
        ply, branches = len(board.move_stack), dict[str, list[int]]()
        for number in (number for number in numbers if len(state.lines[number]) > ply):
            branches.setdefault(state.lines[number][ply], []).append(number)
        if not branches:
            continue
        (move, main), *others = branches.items()
        asides = [part for _, own in others for part in ("(", (board.copy(), own, True), ")")]
        label = f"{board.fullmove_number}{'.' if board.turn else '...'} " if board.turn or numbered else ""
        label += board.san_and_push(read_move(board, move))
        yield {
            "label": label,
            "line": main[0],
            "ply": ply + 1,
            "here": ply + 1 == len(state.path) and state.lines[main[0]][: ply + 1] == state.path,
        }
        waiting += [(board, main, bool(others)), *asides[::-1]]


def _status(state: State, board: chess.Board) -> str:
    if state.setup:
        return "Choose a man, and click squares to place it."
    if is_over(board):
        return f"Checkmate: {colour_name(not board.turn)} wins." if board.is_checkmate() else "It is a draw."
    return f"{colour_name(board.turn)} to move" + (": find the better move." if state.answer else ".")


def shown(state: State, message: str = "") -> Answer:
    """The engine is silent while a person is playing it or solving a puzzle."""
    board, quiet = state.drawn, state.setup or state.answer or (state.opponent and not is_over(state.board))
    html = {"squares": fragment("squares", _squares(state, board)), "moves": fragment("moves", _tokens(state))}
    html |= {"status": fragment("words", [message or _status(state, board)]), "arrows": "", "worths": ""}
    html |= dict.fromkeys(("lines", "gauge", "why", "precedents"), "") if quiet else {}
    following = then("reply") if state.engine_to_move else {} if quiet else then("analyse")
    return {"state": asdict(state), "html": html, "values": {"fen": board.fen(), "typed": ""}} | following


def view(request: Request) -> Answer:
    return shown(request.state)


def move(request: Request) -> Answer:
    state = request.state
    with request.field("move") as text:
        if state.engine_to_move:
            raise InputError("it is the engine's move")
        made = read_move(state.board, text)
    if state.answer and state.board.san(made) != state.answer:
        return shown(state, f"{state.board.san(made)} is not it. Try again.")
    message, state.answer = "Right." if state.answer else "", ""
    state.lines = [] if state.opponent else state.lines
    state.push(made)
    return shown(state, message)


def step(request: Request) -> Answer:
    request.state.step(request.text("where"))
    return shown(request.state)


def go(request: Request) -> Answer:
    line = request.state.lines[request.number("line", 0, len(request.state.lines) - 1, 0)]
    return shown(replace(request.state, path=line[: request.number("ply", 0, len(line), 0)]))


def flip(request: Request) -> Answer:
    return shown(replace(request.state, flipped=not request.state.flipped))


def load(request: Request) -> Answer:
    with request.field("text") as text:
        state = pasted(text or "startpos")
    state.path = state.path[: request.number("ply", 0, len(state.path), len(state.path))]
    state.answer = request.text("answer")
    return shown(replace(state, flipped=not state.board.turn if state.answer else request.state.flipped))


def precedent(request: Request) -> Answer:
    game = board_of(request.shared.archive.record(request.number("game", 0, 1 << 40, 0)))
    return shown(state_of(game, request.number("ply", 0, len(game.move_stack), 0)))


def put(request: Request) -> Answer:
    """Set up: place a man, or with none named, clear a square. With no square, clear the board or begin."""
    board, man = request.state.drawn, request.text("man")
    if square := request.text("square"):
        piece = chess.Piece.from_symbol(man) if man else None
        board.set_piece_at(
            chess.parse_square(square), None if board.piece_at(chess.parse_square(square)) == piece else piece
        )
    elif request.text("clear"):
        board.clear()
    return shown(State(board.fen(), flipped=request.state.flipped, setup=True))


def finish_setup(request: Request) -> Answer:
    board = request.state.drawn
    board.turn, board.ep_square, board.castling_rights = request.text("turn") != "black", None, chess.BB_CORNERS
    with request.field("turn"):
        return shown(replace(state_of(read_fen(board.fen())), flipped=request.state.flipped))


ACTIONS = (view, move, step, go, flip, load, precedent, put, finish_setup)
