"""A game as the page shows it: the board, the moves, and the controls of the move shown."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import chess

from ...casebase.editing.drafting import position_text
from ...casebase.games.openings import opening_of
from ...casebase.games.trees import MoveNode
from ...cbr.explain.words.material import colour_name
from . import contests, markup
from .documents import Document, is_own_file, opened, stamp_of
from .library import title_of
from .practice import Exercise
from .requests import Answer, Request, fragment, joined, then, words
from .state import State

TAGS = ("White", "Black", "Event", "Date")
ANALYSIS = ("lines", "depth", "gauge", "why", "precedents")  # the elements that show it
RESULTS = {"1-0": "1-0", "1/2-1/2": "\u00bd-\u00bd", "0-1": "0-1", "*": "None"}
OPENS: Answer = {"opens": True, "reveal": "left"}
"""Part of an answer that shows another game. The browser's Back then leads to the game before."""


def _tokens(document: Document, board: chess.Board, line: list[MoveNode], above: MoveNode, path: str) -> Iterator[Any]:
    """Yield the moves and notes in the order of PGN. Each move has the choices that lead to it, as `ply:child` wherever
    it is not the first."""
    is_numbered = True
    for node in line:
        ply, said = len(board.move_stack), markup.prose(node.comments)
        number = f"{board.fullmove_number}{'.' if board.turn else '...'} " if board.turn or is_numbered else ""
        glyphs = "".join(markup.SYMBOLS.get(glyph, f" {glyph}") for glyph in node.glyphs)
        yield {
            "label": number + board.san(node.move) + glyphs,
            "turns": path,
            "ply": ply + 1,
            "here": node is document.node,
            "before": markup.prose(node.preface),
            "after": said,
            "clock": markup.command(node, "clk"),
        }
        others = above.children[1:] if above.children[0] is node and not above.ends_game else []
        yield from _side_lines(document, board, above, others, path)
        board.push(node.move)
        yield from _side_lines(document, board, node, node.children * node.ends_game, path)
        above, is_numbered = node, bool(others or said)


def _side_lines(
    document: Document, board: chess.Board, above: MoveNode, firsts: list[MoveNode], path: str
) -> Iterator[Any]:
    for first in firsts:
        turn = f"{len(board.move_stack)}:{above.children.index(first)}"
        yield "("
        yield from _tokens(document, board.copy(), [first, *first.main_line()], above, f"{path} {turn}")
        yield ")"


def _targets(board: chess.Board) -> dict[str, list[str]]:
    """A king may castle by going to its square, or onto the rook."""
    found: dict[str, list[str]] = {}
    for move in board.legal_moves:
        found.setdefault(chess.square_name(move.from_square), []).append(chess.square_name(move.to_square))
        if board.is_castling(move) and not board.chess960:
            found[move.uci()[:2]].append(f"{'h' if board.is_kingside_castling(move) else 'a'}{move.uci()[1]}")
    return found


def puzzle_key(state: State) -> str:
    """The key of the puzzle that is open, solved or not."""
    kind, _, which = state.game.partition(":")
    return which.partition(" ")[0] if kind in ("puzzle", "solved") else ""


def exercise_of(request: Request) -> Exercise | None:
    """The puzzle that is being solved, if one is."""
    state = request.state
    exercise = request.shared.practice.get(puzzle_key(state)) if state.game.startswith("puzzle:") else None
    return exercise if exercise and not exercise.is_solved_by(state.path) else None


def _task(request: Request, is_solving: bool) -> str:
    """A puzzle's buttons stand under the board, where a phone shows them too."""
    if not (key := puzzle_key(request.state)):
        return ""
    practice = request.shared.practice
    return fragment("task", practice.get(key), is_solving, any(each.key != key for each in practice.due()))


def _status(document: Document, board: chess.Board, exercise: Exercise | None) -> str:
    tags, contest = document.tree.tags, contests.going_on(document.tree)
    if exercise:
        task = "keep going" if document.nodes else f"find better than {exercise.played}"
        return f"{colour_name(board.turn)} to move: {task}."
    if found := contests.ending(board):
        return f"{found[1]}."
    if document.is_at_end and contests.Contest.of(document.tree) and "Termination" in tags:
        return f"{tags['Termination']}."
    if contest and document.is_at_end:
        return "Your move." if board.turn == contest.person else "The engine is thinking."
    return f"{colour_name(board.turn)} to move." + " A move here starts a side line; your game is safe." * bool(contest)


def shown(request: Request, message: str = "") -> Answer:
    """The engine is silent while a person is playing it or solving a puzzle."""
    document, state = opened(request), request.state
    tree, board, node, state.path = document.tree, document.board, document.node, document.path
    contest, exercise = contests.going_on(tree), exercise_of(request)
    is_engines_turn = document.is_engines_turn
    tokens = _tokens(document, tree.start.copy(), list(tree.root.main_line()), tree.root, "")
    keeping = "saved once you change it"
    if state.is_saved:
        keeping = "saved" if is_own_file(request, tree.text) else "a change is saved as a copy, and your file is kept"
    result, mark = tree.tags.get("Result", "*"), next((glyph for glyph in node.glyphs if glyph in markup.MARKS), "")
    html = {
        "moves": fragment("moves", markup.prose(tree.root.comments), tokens, result),
        "heading": fragment(
            "heading", title_of(tree.tags), "Chess960" if board.chess960 else opening_of(board), keeping
        ),
        "marks": fragment("choices", "glyph", markup.MARKS, mark, ""),
        "results": fragment("choices", "result", RESULTS, result, result),
        "task": _task(request, bool(exercise)),
        "decoding": fragment("decoding", "read_again", document.assumed, state.encoding),
        "contest": fragment("contest", contest or contests.Contest.of(tree), bool(contest)),
        **dict.fromkeys(("advice", "belonging"), ""),
        **dict.fromkeys(ANALYSIS * bool(contest or exercise), ""),
    }
    values = {"fen": position_text(board), **dict.fromkeys(("comment", "former"), markup.prose(node.comments))}
    values |= {f"tag-{name}": tree.tags.get(name, "").replace("????.??.??", "").strip("?") for name in TAGS}
    values["game-stamp"] = stamp_of(request)
    picture = {
        **{"fen": board.fen(), "turn": chess.COLOR_NAMES[board.turn], "check": board.is_check()},
        **{"targets": {} if is_engines_turn else _targets(board), "shapes": markup.shapes_of(node)},
        "chess960": board.chess960,
        "last": [node.move.uci()[:2], node.move.uci()[2:4]] if node.move else [],
    }
    following = then("think") if is_engines_turn else {} if contest or exercise else then("analyse")
    answer = {"state": asdict(state), "html": html, "values": values, "board": picture}
    status = words(status=message or _status(document, board, exercise))
    return joined(answer, status, following, then("reviewed"))
