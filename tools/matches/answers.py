"""Reading what an engine says in answer to `go`."""

import re
from typing import NamedTuple

import chess.engine

_SCORE = re.compile(rb"\sscore\s+(cp|mate)\s+([-+]?\d{1,9})")
_RANK = re.compile(rb"\smultipv\s+(\d{1,9})")
_DEPTH = re.compile(rb"\sdepth\s+(\d{1,9})")
_NODES = re.compile(rb"\snodes\s+(\d{1,18})")
_TIME = re.compile(rb"\stime\s+(\d{1,12})")


class SearchAnswer(NamedTuple):
    move: str
    ponder: str  # the reply that it expects, or nothing
    score: chess.engine.Score | None  # for the side to move
    depth: int
    seconds: float | None


def read_answer(said: bytes) -> SearchAnswer:
    """`said` ends with the `bestmove` line. The score is the latest for the best line, however many lines are shown."""
    *lines, last = said.splitlines()
    words = [*last.decode(errors="replace").lower().split(), "", "", ""]
    score = depth = time = None
    for whole in reversed(lines):
        line = whole.partition(b" string ")[0]
        time = time or _TIME.search(line)
        if (rank := _RANK.search(line)) and int(rank[1]) > 1:
            continue
        # An engine may announce a depth that it never finishes, so only one at or before the score counts.
        if (score := score or _SCORE.search(line)) and (depth := _DEPTH.search(line)):
            break
    return SearchAnswer(
        words[1],
        words[3] if words[2] == "ponder" else "",
        (chess.engine.Cp if score[1] == b"cp" else chess.engine.Mate)(int(score[2])) if score else None,
        int(depth[1]) if depth else 0,
        int(time[1]) / 1000 if time else None,
    )


def nodes_in(said: bytes) -> int:
    """How many nodes the engine says that it searched, or 0 if it does not say."""
    return max(map(int, _NODES.findall(said)), default=0)
