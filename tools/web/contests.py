"""A game against the engine. Its terms are tags of the game, so that it goes on wherever the game is opened."""

from dataclasses import dataclass

import chess

from ...casebase.games.trees import MoveNode, Tree
from ...cbr.explain.words.material import colour_name
from . import markup

OWN = "this base"
UNFINISHED = "The game was left unfinished"
_OPPONENT, _ELO, _PERSON = "PrecedentOpponent", "PrecedentElo", "PrecedentPerson"


@dataclass(frozen=True)
class Contest:
    opponent: str
    elo: int  # none for full strength
    person: chess.Color

    @classmethod
    def of(cls, tree: Tree) -> "Contest | None":
        tags, elo = tree.tags, tree.tags.get(_ELO, "")
        level = int(elo) if elo.isdecimal() and len(elo) < 5 else 0
        return cls(tags[_OPPONENT], level, tags.get(_PERSON) != "black") if _OPPONENT in tags else None

    @property
    def tags(self) -> dict[str, str]:
        return {_OPPONENT: self.opponent, _ELO: str(self.elo), _PERSON: chess.COLOR_NAMES[self.person]}


def going_on(tree: Tree) -> Contest | None:
    return Contest.of(tree) if tree.tags.get("Result", "*") == "*" and "Termination" not in tree.tags else None


def is_over(tree: Tree) -> bool:
    return tree.tags.get("Result", "*") != "*" or bool(Contest.of(tree) and not going_on(tree))


def set_result(tree: Tree, result: str) -> None:
    """How the game ended goes with its old result. A game against the engine does not start again without one."""
    tree.tags["Result"] = result
    tree.tags.pop("Termination", None)
    if result == "*" and Contest.of(tree):
        tree.tags["Termination"] = UNFINISHED


def mark_as_engines(node: MoveNode) -> None:
    markup.set_command(node, "by", "engine")


def is_engines(node: MoveNode) -> bool:
    return markup.command(node, "by") == "engine"


def ending(board: chess.Board) -> tuple[str, str] | None:
    """The result, and how it came about."""
    if board.is_checkmate():
        return "0-1" if board.turn else "1-0", f"{colour_name(not board.turn)} wins by checkmate"
    causes = {
        "stalemate": board.is_stalemate(),
        "insufficient material": board.is_insufficient_material(),
        "threefold repetition": board.is_repetition(3),
        "the fifty-move rule": board.is_fifty_moves(),
    }
    return next((("1/2-1/2", f"Drawn by {cause}") for cause, holds in causes.items() if holds), None)


def conclude(tree: Tree) -> None:
    if going_on(tree) and (found := ending(tree.main_board)):
        tree.tags |= {"Result": found[0], "Termination": found[1]}
