"""The list of the user's games, and bringing games in and taking them out."""

from copy import deepcopy
from itertools import islice

import chess

from ...casebase.formats.safe_text import plural
from ...casebase.formats.text import encode
from ...casebase.games import pgn
from ...casebase.games.streams import reading_as
from ...casebase.games.trees import Tree, tree_of
from ...cbr.board.legality import read_fen
from ...cbr.errors import InputError
from .contests import Contest
from .documents import opened, record, take_step
from .library import DELETED, title_of
from .notices import noticed, sentence
from .requests import Answer, Request, fragment, joined, then
from .state import GameEdit, State, Upload
from .uploads import as_files, chosen_file, pasted, readable, unread_words
from .views import OPENS, shown

_MOST_AT_ONCE, _PAGE = 500, 100
_BETWEEN = 200  # milliseconds


def games(request: Request) -> Answer:
    library, count = request.shared.library, max(request.number("count", 0, 10**9, 0), _PAGE)
    listing = library.listed(request.text("search").casefold().split(), count)
    more = count + _PAGE if listing.total > count else 0
    answer = {"html": {"game-list": fragment("games", listing, more, request.state.game, library.folder)}}
    return joined(answer, then("games", _BETWEEN) if listing.unread else {})


def _first_shown(tree: Tree) -> list[str]:
    """A study or an exercise opens at its start, since its end is the answer. A game opens where it has got to."""
    is_chapter = "ChapterName" in tree.tags or "/study/" in tree.tags.get("Site", "")
    is_exercise = tree.start.board_fen() != chess.STARTING_BOARD_FEN and not tree.start.chess960
    return [] if is_chapter or (is_exercise and not Contest.of(tree)) else tree.main_path


def open_game(request: Request) -> Answer:
    """The game that was open is on disk already, so nothing is lost."""
    request.state.become(State(request.text("game"), flipped=request.state.flipped))
    tree = opened(request).tree
    request.state.path = tree.main_path[: request.number("ply", 0, 10**6, len(_first_shown(tree)))]
    return joined(shown(request), then("games"), OPENS)


def read_again(request: Request) -> Answer:
    """Show the open game's file in the code page that the person names."""
    request.state.encoding = request.encoding()
    return shown(request)


def _kept(request: Request, trees: list[Tree]) -> GameEdit:
    """Save the games that are not among the user's yet, and open the first."""
    library, contents = request.shared.library, [encode(tree.text) for tree in trees]
    with library.locked():
        known, batch = library.names_of(contents), library.new_name()
        fresh = {each: f"{batch}-{n:03}" for n, each in reversed(list(enumerate(contents, 1))) if each not in known}
        first = State((known | fresh)[contents[0]], _first_shown(trees[0]))
        files = {name: (None, content) for content, name in fresh.items()}
        edit = GameEdit(f"adding {plural(len(files), 'game')}", dict(files), deepcopy(request.state), first)
        record(request, edit)
    return edit


def _position(request: Request, fen: str, chess960: bool | None) -> Answer:
    """A position is saved as a game without moves, so that nothing else that is opened can lose it."""
    with noticed() as notices:
        board = read_fen(fen, chess960)
    _kept(request, [Tree(board)])
    return joined(shown(request, " ".join(map(sentence, notices))), then("games"), OPENS)


def set_up(request: Request) -> Answer:
    return _position(request, request.text("fen"), bool(request.text("chess960")))


def _add(request: Request, upload: Upload, encoding: str, misread: GameEdit | None = None) -> Answer:
    tab = request.tab
    with reading_as(encoding) as assumed, as_files([upload]) as lent:
        texts = list(islice(pgn.split_games(lent.paths[0]), _MOST_AT_ONCE + 1))
        if len(texts) > _MOST_AT_ONCE:
            raise InputError(f"the board takes {_MOST_AT_ONCE} games at a time; for more, use `precedent archive add`")
        trees, faults = readable(texts, lambda text: tree_of(pgn.parse_game(text)))
    if not trees:
        raise InputError(faults[0] if faults else "no game was found there; give a FEN, some moves, or PGN")
    if tab.undo and tab.undo[-1] is misread:
        take_step(request, tab.undo, [])
    edit = _kept(request, trees)
    tab.upload = (upload, edit) if assumed or encoding else None
    known = len(trees) - len(edit.files)
    added = f"Added {plural(len(edit.files), 'game')}." + f" You had {known} of them already." * bool(known)
    note = fragment("words", [added, *unread_words(faults), *lent.notes])
    answer = {"html": {"load-note": note + fragment("decoding", "load_again", assumed, encoding)}}
    # On a phone, showing the board would scroll the note away.
    needs_reading = bool(faults or lent.notes or assumed)
    cleared = {} if faults or upload.name else {"values": {"pasted": ""}}
    return joined(
        shown(request), answer, cleared, then("games"), OPENS, {"reveal": "load-note"} if needs_reading else {}
    )


def load(request: Request) -> Answer:
    with request.field("text") as text:
        if name := request.text("file-name"):
            return _add(request, chosen_file(name, request.text("file")), "")
        if text.count("/") == 7 and not any(mark in text for mark in "[{("):
            return joined(_position(request, text, None), {"values": {"pasted": ""}, "html": {"load-note": ""}})
        is_pgn = text[:1] in "[{1" or any(map(pgn.opens_game, text.splitlines()))
        return _add(request, pasted(text if is_pgn else f"1. {text}"), "")


def load_again(request: Request) -> Answer:
    """Read the last file in the code page that the person names. Its misread games go, if nothing was done since."""
    if not request.tab.upload:
        raise InputError("open the file again first")
    upload, misread = request.tab.upload
    return _add(request, upload, request.encoding(), misread)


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


ACTIONS = (games, open_game, read_again, set_up, load, load_again, delete_game, export)
