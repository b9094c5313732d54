"""The list of the user's games, and bringing games in and taking them out."""

import base64
import binascii
from copy import deepcopy
from itertools import islice

from ...casebase.editing.drafting import position_text
from ...casebase.formats.safe_text import plural
from ...casebase.formats.text import encode
from ...casebase.games import pgn
from ...casebase.games.streams import reading_as
from ...casebase.games.trees import Tree, tree_of
from ...cbr.board.legality import read_position
from ...cbr.errors import InputError
from .documents import opened, record, take_step
from .library import DELETED, title_of
from .requests import Answer, Request, as_file, fragment, joined, then, words
from .state import BadRequestError, GameEdit, State
from .views import shown

_MOST_AT_ONCE, _PAGE, _MOST_FAULTS = 500, 100, 3


def games(request: Request) -> Answer:
    wanted, library = request.text("search").casefold().split(), request.shared.library
    found = [e for e in library.entries() if all(word in f"{e.title} {e.about}".casefold() for word in wanted)]
    return {"html": {"game-list": fragment("games", found[:_PAGE], len(found), request.state.game, library.folder)}}


def _first_shown(tree: Tree) -> list[str]:
    """A study opens at its start, since its end is the answer. Any other game opens where it has got to."""
    return [] if "ChapterName" in tree.tags else [node.move.uci() for node in tree.root.main_line()]


def open_game(request: Request) -> Answer:
    """The game that was open is on disk already, so nothing is lost."""
    state = request.state
    state.game, state.path, state.encoding = request.text("game"), [], ""
    tree = opened(request).tree
    line = [node.move.uci() for node in tree.root.main_line()]
    state.path = line[: request.number("ply", 0, 10**6, len(_first_shown(tree)))]
    return joined(shown(request), then("games"))


def read_again(request: Request) -> Answer:
    """Show the open game's file in the code page that the person names."""
    request.state.encoding = request.encoding()
    return shown(request)


def given_file(request: Request, field: str) -> tuple[bytes, str]:
    """The bytes and name of the file that was chosen, or else of the text that was pasted into that field."""
    try:
        chosen = base64.b64decode(request.text("file"), validate=True)
    except binascii.Error:
        raise BadRequestError from None
    return (chosen, request.text("file-name")) if chosen else (encode(request.text(field)), "")


def _read(content: bytes, name: str) -> tuple[list[Tree], list[str]]:
    """The games, and what is wrong with each that cannot be read."""
    trees, faults = list[Tree](), list[str]()
    with as_file(content, name) as path:
        texts = list(islice(pgn.split_games(path), _MOST_AT_ONCE + 1))
    if len(texts) > _MOST_AT_ONCE:
        raise InputError(f"the board takes {_MOST_AT_ONCE} games at a time; for more, use `precedent archive add`")
    for text in texts:
        try:
            trees.append(tree_of(pgn.parse_game(text)))
        except InputError as error:
            faults.append(f"in {text.place}, {error}" if len(texts) > 1 else str(error))
    if not trees:
        raise InputError(faults[0] if faults else "no game was found there; give a FEN, some moves, or PGN")
    return trees, faults


def _position(text: str) -> str | None:
    """The name of a board at that position, if the text is a FEN."""
    is_fen = text.count("/") == 7 and not any(mark in text for mark in "[{(")
    return f"fen:{position_text(read_position(text))}" if is_fen else None


def load(request: Request) -> Answer:
    state = request.state
    with request.field("text") as text:
        content, name = given_file(request, "text")
        if not name and (position := _position(text)):
            state.game, state.path, state.encoding = position, [], ""
            return joined(shown(request), {"values": {"pasted": ""}}, words(load_note=""), then("games"))
        return _add(request, content if name or text[:1] in "[{1" else b"1. " + content, name, "")


def load_again(request: Request) -> Answer:
    """Read the last file in the code page that the person names. Its misread games go, if nothing was done since."""
    if not request.tab.upload:
        raise InputError("open the file again first")
    content, name, misread = request.tab.upload
    return _add(request, content, name, request.encoding(), misread)


def _add(request: Request, content: bytes, file_name: str, encoding: str, misread: GameEdit | None = None) -> Answer:
    library, state, tab = request.shared.library, request.state, request.tab
    with reading_as(encoding) as assumed:
        trees, faults = _read(content, file_name)
    if tab.undo and tab.undo[-1] is misread:
        take_step(request, tab.undo, [])
    with library.locked():
        known = {library.content(entry.name): entry.name for entry in library.entries()}
        batch, contents = library.new_name(), [encode(tree.text) for tree in trees]
        fresh = {each: f"{batch}-{n:03}" for n, each in reversed(list(enumerate(contents, 1))) if each not in known}
        first = State((known | fresh)[contents[0]], _first_shown(trees[0]))
        files = {name: (None, content) for content, name in fresh.items()}
        record(request, edit := GameEdit(f"adding {plural(len(files), 'game')}", dict(files), deepcopy(state), first))
    tab.upload = (content, file_name, edit) if assumed or encoding else None
    note = f"Added {plural(len(fresh), 'game')}."
    note += f" {len(trees) - len(fresh)} of them you had already." * (len(fresh) < len(trees))
    note += f" {plural(len(faults), 'game')} could not be read: {'; '.join(faults[:_MOST_FAULTS])}." * bool(faults)
    cleared = {} if faults else {"values": {"pasted": ""}}
    said = fragment("words", [note]) + fragment("decoding", "load_again", assumed, encoding)
    return joined(shown(request), cleared, {"html": {"load-note": said}}, then("games"))


def delete_game(request: Request) -> Answer:
    library, state, name = request.shared.library, request.state, request.text("game")
    with library.locked():
        if (content := library.content(name)) is not None:
            after = State() if name == state.game else deepcopy(state)
            record(request, GameEdit("deleting a game", {name: (content, None)}, deepcopy(state), after))
    return joined(shown(request, f"The game was moved to the folder `{DELETED}`. Undo brings it back."), then("games"))


def export(request: Request) -> Answer:
    tree = opened(request).tree
    return {"pgn": {"text": tree.text, "name": f"{title_of(tree.tags)}.pgn"}}


ACTIONS = (games, open_game, read_again, load, load_again, delete_game, export)
