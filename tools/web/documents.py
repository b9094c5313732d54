"""The game that a tab has open. Every change is made to the game as it is on disk, and can be undone."""

import contextlib
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace

import chess

from ...casebase.formats.text import encode
from ...casebase.games.archive.records import board_of
from ...casebase.games.streams import reading_as
from ...casebase.games.trees import MoveNode, Tree, tree_along
from ...cbr.board.legality import read_fen
from ...cbr.errors import InputError
from . import contests
from .requests import Request
from .state import GameEdit, State

_MOST_CHANGES = 500


@dataclass
class Document:
    tree: Tree
    nodes: list[MoveNode]  # the moves to the position shown
    assumed: list[str] = field(default_factory=list)  # about the encoding of its file

    @property
    def node(self) -> MoveNode:
        return self.nodes[-1] if self.nodes else self.tree.root

    @property
    def parent(self) -> MoveNode:
        if not self.nodes:
            raise InputError("choose a move first")
        return [self.tree.root, *self.nodes][-2]

    @property
    def board(self) -> chess.Board:
        return self.tree.board_after(self.nodes)

    @property
    def path(self) -> list[str]:
        return [node.move.uci() for node in self.nodes]

    @property
    def is_at_end(self) -> bool:
        """Tell whether the position shown is the last of the main line."""
        return self.nodes == list(self.tree.root.main_line())

    @property
    def is_engines_turn(self) -> bool:
        contest, board = contests.going_on(self.tree), self.board
        return bool(contest and self.is_at_end and board.turn != contest.person and any(board.legal_moves))

    def push(self, move: chess.Move) -> None:
        """A move after the end of a finished game starts a side line."""
        self.node.ends_game |= bool(self.nodes) and self.is_at_end and contests.is_over(self.tree)
        self.nodes.append(self.node.child(move))


def _tree(request: Request) -> Tree:
    kind, _, which = request.state.game.partition(":")
    if request.state.is_saved:
        return request.shared.library.read(kind)
    if kind == "archive" and which.isdecimal():
        record = request.shared.archive.record(int(which))
        facts = {"White": record.white, "Black": record.black, "Event": record.event, "Date": record.date}
        return tree_along(board_of(record), facts | {"Result": record.result})
    if kind == "puzzle":
        return request.shared.practice.get(which).tree(request.state.path)
    if kind == "solved":
        key, *solution = which.split(" ")
        return request.shared.practice.get(key).tree(solution)
    return Tree(read_fen(which) if which else chess.Board())


def opened(request: Request) -> Document:
    """If another tab has deleted the move shown, the last that is left is shown instead."""
    with reading_as(request.state.encoding) as assumed:
        document = Document(_tree(request), [], assumed)
    for text in request.state.path:
        if not (node := next((each for each in document.node.children if each.move.uci() == text), None)):
            break
        document.nodes.append(node)
    return document


def is_own_file(request: Request, text: str) -> bool:
    """Whether the open game's file is just what the board writes for it. Only then can saving over it lose nothing."""
    return request.state.is_saved and request.shared.library.content(request.state.game) == encode(text)


def _carry_out(request: Request, change: GameEdit) -> None:
    request.shared.library.write({name: after for name, (_, after) in change.files.items()})
    request.state.become(replace(deepcopy(change.after), flipped=request.state.flipped))


def record(request: Request, change: GameEdit, is_sequel: bool = False) -> None:
    """The caller holds the library's lock. A sequel, such as the engine's reply, is undone with what it followed."""
    _carry_out(request, change)
    undo = request.tab.undo
    if (
        is_sequel
        and undo
        and all(undo[-1].files.get(name, (0, 0))[1] == old for name, (old, _) in change.files.items())
    ):
        undo[-1].files |= {name: (undo[-1].files[name][0], new) for name, (_, new) in change.files.items()}
        undo[-1].after = change.after
    else:
        undo.append(change)
    del undo[:-_MOST_CHANGES], request.tab.redo[:]


def start_game(request: Request, tree: Tree) -> None:
    library = request.shared.library
    with library.locked():
        files = {(name := library.new_name()): (None, encode(tree.text))}
        record(request, GameEdit("starting a game", dict(files), deepcopy(request.state), State(name, tree.main_path)))


@contextlib.contextmanager
def changing(request: Request, description: str, is_sequel: bool = False) -> Iterator[Document]:
    """A precedent, or a game in a file that the board did not write, is saved as a new game."""
    library, state = request.shared.library, request.state
    with library.locked():
        document = opened(request)
        if document.path != state.path:
            raise InputError("the move that you were at has been deleted in another tab")
        tree = document.tree
        former, played = tree.text, tree.main_path if contests.is_over(tree) else []
        yield document
        tree.require_within_limits()
        if not all(node.move for node in tree.root.main_line()):
            raise InputError("that would put a null move in the main line, which PGN does not allow")
        if played and played != tree.main_path and contests.is_over(tree):
            contests.set_result(tree, "*")  # the old result was that of other moves
        if (text := tree.text) == former:
            state.path = document.path
            return
        name = state.game if is_own_file(request, former) else library.new_name()
        change = GameEdit(
            description, {name: (library.content(name), encode(text))}, deepcopy(state), State(name, document.path)
        )
        record(request, change, is_sequel)


def take_step(request: Request, source: list[GameEdit], target: list[GameEdit]) -> str:
    """Undoes the last change of `source`, and leaves the way back on `target`."""
    library = request.shared.library
    with library.locked():
        if not source:
            raise InputError("there is nothing to take back in this tab")
        if any(library.content(name) != after for name, (_, after) in source[-1].files.items()):
            raise InputError("the game has since been changed in another tab, so that would lose its work")
        _carry_out(request, change := source[-1].reversed())
        target.append(change)
        return source.pop().description


def stamp_of(request: Request) -> str:
    """It changes whenever the open game's file does."""
    with contextlib.suppress(InputError, OSError):
        return str(request.state.is_saved and request.shared.library.path(request.state.game).stat().st_mtime_ns)
    return ""
