"""Telling what an earlier review added to a move from what a person wrote there.

A person may choose the same glyph or line as a review would, so each verdict comes with a receipt for those that the
review added. It is a command in a comment, which chess programs keep and do not show.
"""

import re
from collections.abc import Sequence

from ...casebase.games.pgn import moves_in, split_notes

GLYPHS = {"inaccuracy": "$6", "mistake": "$2", "blunder": "$4"}
LINE_PLIES = 6
_MOVE = r"(?:[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=[QRBN])?|O-O(?:-O)?)[+#]?"
_NUMBER = r"\b\d+\.(?:\.\.)? ?"
# A reason is one sentence, in which only move numbers and figures have full stops.
_REASON = (
    rf"(?:(?:(?:{_NUMBER})?{_MOVE} ){{1,3}}(?:allows mate|misses|gives|loses|leaves)|After (?={_NUMBER})"
    r"|The better line is|No one feature decides it)"
    rf"(?:{_NUMBER}(?={_MOVE})|\.(?=\d)|[^.])*+\."
)
_VERDICT = re.compile(
    rf"(?:(Inaccuracy|Mistake|Blunder|Already lost|Still winning); ({_MOVE}) was better\. {_REASON}"
    rf"|(Changes the result|Not optimal); the tables play ({_MOVE})\.) ?"
)
_RECEIPT = re.compile(r"\[%precedent ([^\]]*)\] ?")


def _bare_moves(variation: list[str]) -> list[str]:
    """List a variation's moves, or none if it has a comment, a glyph or a side line, since only a person adds those."""
    is_bare = all(re.fullmatch(rf"{_NUMBER}|(?:{_NUMBER})?{_MOVE}", token) for token in variation)
    return [move for move, _ in moves_in(variation)] if is_bare else []


def receipt(glyphs: list[str], line: list[str]) -> str:
    """`line` has its brackets."""
    return f"{{[%precedent {','.join([*glyphs, *_bare_moves(line[1:-1])]) or 'none'}]}}"


def _added(said: str, lines: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """The glyphs and the lines that came with the verdicts."""
    if receipts := [found.split(",") for found in _RECEIPT.findall(said)]:
        glyphs = [word for words in receipts for word in words if word in GLYPHS.values()]
        return glyphs, [[word for word in words if word not in glyphs] for words in receipts]
    # Without a receipt, a line counts only if no other could be the verdict's.
    verdicts = [
        (GLYPHS.get(fault.lower(), GLYPHS["blunder"]), better or perfect)
        for fault, better, grade, perfect in _VERDICT.findall(said)
        if fault.lower() in GLYPHS or grade == "Changes the result"
    ]
    moves, short = [move for _, move in verdicts], [line for line in lines if 0 < len(line) <= LINE_PLIES]
    own = [line for line in short if sum(other[0] == line[0] for other in short) <= moves.count(line[0])]
    return [glyph for glyph, _ in verdicts], own


def without_review(tokens: list[str], is_signed: bool, news: Sequence[str]) -> list[str]:
    """A move's notes less an earlier review's. `is_signed` is whether the game's tags say that it had one.

    `news` are the notes of cases that are about to be written again.
    """
    own, variations = split_notes(tokens)
    said = " ".join(token for token in own if token[0] == "{")
    if not (is_signed or _RECEIPT.search(said)):
        return tokens
    lines = list(map(_bare_moves, variations))
    glyphs, added = _added(said, lines)
    dropped = {max(n for n, line in enumerate(lines) if line == each) for each in added if each and each in lines}
    kept, depth, number = [], 0, -1
    for token in tokens:
        number += token == "(" and not depth
        depth += token == "("
        if depth:
            kept += [] if number in dropped else [token]
        elif token[0] == "{":
            text = _RECEIPT.sub("", _VERDICT.sub("", token[1:-1]))
            for note in news:
                text = re.sub(rf"(?<!\S){re.escape(note)}(?: |$)", "", text, count=1)
            kept += [f"{{{text.strip()}}}"] if text.strip() else []
        elif token in glyphs:
            glyphs.remove(token)
        else:
            kept.append(token)
        depth -= token == ")"
    return kept
