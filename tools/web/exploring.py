"""Moving about in the open game, and changing it."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace

import chess

from ...casebase.formats.safe_text import storable
from ...casebase.games.recording import final_result
from ...cbr.board.legality import read_move
from ...cbr.errors import InputError
from . import contests, markup, puzzles
from .documents import Document, changing, opened, take_step
from .requests import Answer, Request, joined, then
from .state import BadRequestError, State
from .views import RESULTS, TAGS, exercise_of, shown

_MOST_LETTERS = 10_000  # of a comment
_MOST_IN_A_TAG = 200


def view(request: Request) -> Answer:
    """A game that cannot be opened gives way to an empty board, and its file is left as it is."""
    try:
        return shown(request)
    except InputError as error:
        request.state.become(State())
        return shown(request, f"The game cannot be shown: {error}.")


def _read(board: chess.Board, text: str) -> chess.Move:
    try:
        return read_move(board, text)
    except InputError as error:
        raise InputError(str(error).replace(f"in {board.fen()}", "here")) from None


def move(request: Request) -> Answer:
    """A line of analysis says which position it is `of`, since the board may have moved on before it is redrawn."""
    if request.text("of") and request.text("of") != opened(request).board.fen():
        return {}
    with request.field("move") as text:
        if exercise := exercise_of(request):
            return puzzles.attempt(request, exercise, _read(opened(request).board, text))
        with changing(request, "a move") as document:
            if document.is_engines_turn:
                raise InputError("it is the engine's move")
            document.push(_read(document.board, text))
            contests.conclude(document.tree)
    return shown(request)


def _at(request: Request, document: Document) -> Answer:
    # A puzzle holds only the moves made so far, so going back in it would lose them.
    request.state.path = request.state.path if exercise_of(request) else document.path
    return shown(request)


def step(request: Request) -> Answer:
    document = opened(request)
    line, here = [*document.nodes, *document.node.main_line()], len(document.nodes)
    plies = {"start": 0, "back": max(here - 1, 0), "forward": here + 1, "end": len(line)}
    return _at(request, replace(document, nodes=line[: plies.get(request.text("where"), here)]))


def go(request: Request) -> Answer:
    document, turns = opened(request), dict(re.findall(r"(\d+):(\d+)", request.text("turns")))
    document.nodes.clear()
    for ply in range(request.number("ply", 0, 10**6, 0)):
        choices = {str(place): child for place, child in enumerate(document.node.children)}
        if not (node := choices.get(turns.get(str(ply), "0"))):
            break
        document.nodes.append(node)
    return _at(request, document)


def flip(request: Request) -> Answer:
    request.state.flipped = not request.state.flipped
    return shown(request)


def delete_move(request: Request) -> Answer:
    with changing(request, "deleting a move") as document:
        document.parent.children.remove(document.node)
        document.nodes.pop()
    return shown(request, "Deleted, with the moves after it. Undo brings them back.")


def promote(request: Request) -> Answer:
    """The nearest side line takes the place of the line that it left."""
    with changing(request, "promoting a line") as document:
        pairs = list(zip([document.tree.root, *document.nodes], document.nodes, strict=False))
        turns = [(above, node) for above, node in pairs if above.children[0] is not node or above.ends_game]
        if not turns:
            raise InputError("this is the main line already")
        if contests.going_on(document.tree):
            raise InputError("the main line is your game; take a move back, or end the game first")
        (above, first), last = turns[-1], [document.tree.root, *document.tree.root.main_line()][-1]
        above.children.sort(key=lambda each: each is not first)
        last.ends_game &= above is not last and last in document.tree.root.main_line()
    return shown(request)


def _merged(former: str, own: str, now: str) -> str:
    """Another tab may have changed the comment from `former` to `now`. What both wrote is then kept."""
    if now in (former, own):
        return own
    return f"{now} {own.removeprefix(former) if now.startswith(former) else own}"


@contextlib.contextmanager
def _changing_there(request: Request, description: str) -> Iterator[tuple[Document, State]]:
    """What was typed goes to the game and the move at which the typing began, whatever is shown by now."""
    state, game = request.state, request.text("game")
    there = State(game, request.text("at").split(), encoding=request.text("encoding"))
    with changing(replace(request, state=there), description, bool(request.text("continues"))) as document:
        yield document, there
    if state.game == game:
        state.game, state.encoding = there.game, there.encoding


def comment(request: Request) -> Answer:
    with request.field("comment") as text, _changing_there(request, "a comment") as (document, there):
        if len(text) > _MOST_LETTERS:
            raise InputError(f"a comment may have {_MOST_LETTERS:,} characters")
        whole = _merged(request.text("former"), text, markup.prose(document.node.comments))
        markup.set_prose(document.node, whole)
    return view(request) | {
        "written": {"game": there.game, "text": markup.prose(document.node.comments), "merged": whole != text}
    }


def glyph(request: Request) -> Answer:
    if (chosen := request.text("glyph")) not in ("", *markup.MARKS):
        raise BadRequestError
    with changing(request, "a mark") as document:
        if document.parent:
            document.node.glyphs = [chosen] * bool(chosen) + [g for g in document.node.glyphs if g not in markup.MARKS]
    return shown(request)


def shapes(request: Request) -> Answer:
    """Nothing that is drawn while solving a puzzle is kept."""
    if exercise_of(request):
        return {}
    drawn = [found[0] for found in markup.SHAPE.finditer(request.text("shapes"))]
    with changing(request, "a drawing") as document:
        for name, length in (("csl", 3), ("cal", 5)):
            markup.set_command(document.node, name, ",".join(each for each in drawn if len(each) == length))
    return shown(request)


def tags(request: Request) -> Answer:
    with request.field("Date") as date:
        if date and not re.fullmatch(r"[\d?]{4}\.[\d?]{2}\.[\d?]{2}", date):
            raise InputError("write the date as 2024.03.05, with question marks for what is not known")
    with _changing_there(request, "the game's details") as (document, there):
        for name in (name for name in TAGS if name in request.fields):
            with request.field(name) as text:
                if len(text) > _MOST_IN_A_TAG:
                    raise InputError(f"a name may have {_MOST_IN_A_TAG} characters")
            document.tree.tags[name] = " ".join(storable(text).split()) or ("????.??.??" if name == "Date" else "?")
    return view(request) | {"written": {"game": there.game}}


def result(request: Request) -> Answer:
    if (chosen := request.text("result")) not in RESULTS:
        raise BadRequestError
    with changing(request, "the result") as document:
        if (decided := final_result(document.tree.main_board)) not in ("*", chosen):
            raise InputError(f"the game ends in mate or stalemate, so its result is {decided}")
        if chosen != document.tree.tags.get("Result", "*"):
            contests.set_result(document.tree, chosen)
    return joined(shown(request), then("games"))


def undo(request: Request) -> Answer:
    undone = take_step(request, request.tab.undo, request.tab.redo)
    return joined(shown(request, f"Undid {undone}."), then("games"))


def redo(request: Request) -> Answer:
    redone = take_step(request, request.tab.redo, request.tab.undo)
    return joined(shown(request, f"Redid {redone}."), then("games"))


ACTIONS = (view, move, step, go, flip, delete_move, promote, comment, glyph, shapes, tags, result, undo, redo)
