"""A whole game as a tree of moves, with its tags, comments and glyphs, to be edited and written again.

python-chess's own tree refuses tag names that real files have, and keeps comments differently in versions 1 and 2.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import chess

from ...cbr.errors import InputError
from .pgn import MOST_NESTING, NO_MOVES, Game, Notes, read_side_move, word_parts
from .recording import game_text, tags_of

MOST_MOVES = 5000  # in all the lines together


@dataclass(eq=False)
class MoveNode:
    move: chess.Move = field(default_factory=chess.Move.null)
    comments: list[str] = field(default_factory=list)  # after the move, with commands such as `[%clk 0:05:00]`
    glyphs: list[str] = field(default_factory=list)  # such as `$1`
    preface: list[str] = field(default_factory=list)  # comments before the first move of a side line
    children: list["MoveNode"] = field(default_factory=list)  # the main continuation first
    ends_game: bool = False  # every move after it is then a side line

    def child(self, move: chess.Move) -> "MoveNode":
        """The one that there is, or else a new side line."""
        if not (found := next((each for each in self.children if each.move == move), None)):
            self.children.append(found := MoveNode(move))
        return found

    def main_line(self) -> Iterator["MoveNode"]:
        """Yield the nodes that follow this one on its main line."""
        node = self
        while node.children and not node.ends_game:
            yield (node := node.children[0])

    def note(self, token: str) -> None:
        if token[0] == "{":
            self.comments.append(token[1:-1])
        elif token not in self.glyphs:
            self.glyphs.append(token)


@dataclass
class Tree:
    start: chess.Board
    tags: dict[str, str] = field(default_factory=dict)
    root: MoveNode = field(default_factory=MoveNode)

    def board_after(self, nodes: Sequence[MoveNode]) -> chess.Board:
        board = self.start.copy()
        for node in nodes:
            board.push(node.move)
        return board

    @property
    def main_board(self) -> chess.Board:
        return self.board_after(list(self.root.main_line()))

    @property
    def main_path(self) -> list[str]:
        return [node.move.uci() for node in self.root.main_line()]

    def require_within_limits(self) -> None:
        waiting, count = [(self.root, 0)], 0
        while waiting:
            (node, depth), count = waiting.pop(), count + 1
            if count > MOST_MOVES + 1 or depth > MOST_NESTING:
                raise _too_large()
            waiting += [(child, depth + (place > 0)) for place, child in enumerate(node.children)]

    @property
    def text(self) -> str:
        notes: Notes = {0: _own_tokens(self.root)}
        board, parent = self.start.copy(), self.root
        for ply, node in enumerate(self.root.main_line(), 1):
            notes[ply - 1] += (f"{{{text}}}" for text in node.preface)
            notes[ply] = [*_own_tokens(node), *_side_lines(parent), *_sequels(node)]
            board.push(node.move)
            parent = node
        return game_text(board, self.tags, notes)


def _too_large() -> InputError:
    return InputError(f"a game may have {MOST_MOVES:,} moves in all its lines, nested at most {MOST_NESTING} deep")


def _own_tokens(node: MoveNode) -> list[str]:
    return [*node.glyphs, *(f"{{{text}}}" for text in node.comments if text)]


def _side_lines(parent: MoveNode) -> Iterator[str]:
    for first in parent.children[1:]:
        above = MoveNode()
        yield "("
        for node in (first, *first.main_line()):
            yield from (f"{{{text}}}" for text in node.preface)
            yield from [node.move.uci() if node.move else "--", *_own_tokens(node), *_side_lines(above)]
            above = node
        yield ")"


def _sequels(node: MoveNode) -> Iterator[str]:
    """PGN can go on past the end of a game only in a side line that repeats the last move."""
    if node.ends_game and node.children:
        yield from _side_lines(MoveNode(children=[node, MoveNode(node.move, children=node.children)]))


@dataclass
class _Place:
    """How far the reading of one line has got."""

    board: chess.Board
    parent: MoveNode | None  # of the last move read
    node: MoveNode
    preface: list[str] | None = None  # comments so far, if the line has no move yet


def _read_move(place: _Place, text: str) -> None:
    move = read_side_move(place.board, text)
    place.board.push(move)
    # A side line may repeat the move that it replaces, to go on differently. The two then become one.
    place.parent, place.node = place.node, place.node.child(move)
    place.node.preface += place.preface or []
    place.preface = None


def _read_notes(main: _Place, tokens: Sequence[str]) -> None:
    places = [main]
    for token in tokens:
        place = places[-1]
        if token == "(":
            if len(places) > MOST_NESTING:
                raise _too_large()
            board = place.board.copy(stack=1)
            if place.parent:
                board.pop()
            places.append(_Place(board, None, place.parent or place.node, []))
        elif token == ")":
            places[-2].node.comments += places.pop().preface or []
        elif token[0] == "{" and place.preface is not None:
            place.preface.append(token[1:-1])
        elif token[0] == "{":
            place.node.note(token)
        else:
            move, glyphs = word_parts(token)
            if move and move not in NO_MOVES:
                _read_move(place, move)
            for glyph in glyphs:
                place.node.note(glyph)


def tree_of(game: Game) -> Tree:
    tree = Tree(game.board.root(), tags_of(game))
    if len(game.board.move_stack) > MOST_MOVES or sum(map(len, game.notes.values())) > 10 * MOST_MOVES:
        raise _too_large()
    place = _Place(game.board.root(), None, tree.root)
    for ply in range(len(game.board.move_stack) + 1):
        if ply:
            place.board.push(move := game.board.move_stack[ply - 1])
            place.parent, place.node = place.node, place.node.child(move)
            place.parent.children.sort(key=lambda each, main=place.node: each is not main)
        _read_notes(place, game.notes.get(ply, ()))
    place.node.ends_game = bool(place.parent and place.node.children)
    tree.require_within_limits()
    return tree


def tree_along(board: chess.Board, tags: dict[str, str] | None = None) -> Tree:
    """The game whose moves are on the board's stack."""
    tree = Tree(board.root(), tags or {})
    node = tree.root
    for move in board.move_stack:
        node = node.child(move)
    return tree
