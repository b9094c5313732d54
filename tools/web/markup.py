"""The commands inside a comment, such as a clock or an arrow, apart from the words that a person wrote."""

import re
from collections.abc import Sequence

from ...casebase.formats.safe_text import paragraphs
from ...casebase.games.recording import comment
from ...casebase.games.trees import MoveNode

_COMMAND = re.compile(r"\[%(\w+)\s+([^\]]*)\]")
_BRUSHES = {"G": "green", "R": "red", "B": "blue", "Y": "yellow"}
SHAPE = re.compile(r"([GRBY])([a-h][1-8])([a-h][1-8])?")
MARKS = {"$1": "!", "$2": "?", "$3": "!!", "$4": "??", "$5": "!?", "$6": "?!"}
SYMBOLS = MARKS | {
    "$10": " =",
    "$13": " \u221e",
    "$14": " \u2a72",
    "$15": " \u2a71",
    "$16": " \u00b1",
    "$17": " \u2213",
}
SYMBOLS |= {"$18": " +-", "$19": " -+", "$146": " N"}


def prose(comments: Sequence[str]) -> str:
    return paragraphs(_COMMAND.sub("", " ".join(comments)))


def command(node: MoveNode, name: str) -> str:
    return ",".join(value for text in node.comments for found, value in _COMMAND.findall(text) if found == name)


def set_prose(node: MoveNode, text: str) -> None:
    commands = [found[0] for each in node.comments for found in _COMMAND.finditer(each)]
    node.comments = list(filter(None, [" ".join([*commands, comment(text)[1:-1]]).strip()]))


def set_command(node: MoveNode, name: str, value: str) -> None:
    kept = (_COMMAND.sub(lambda found: "" if found[1] == name else found[0], each).strip() for each in node.comments)
    node.comments = list(filter(None, [*kept, value and f"[%{name} {value}]"]))


def shapes_of(node: MoveNode) -> list[dict[str, str]]:
    """Return the node's arrows and circles as chessground takes them."""
    found = SHAPE.findall(f"{command(node, 'csl')},{command(node, 'cal')}")
    return [
        {"brush": _BRUSHES[c], "orig": origin} | ({"dest": target} if target else {}) for c, origin, target in found
    ]
