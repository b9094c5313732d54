"""Reading learned format 4. Its nodes do not name their questions, because each level of each tree always asked one."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....cbr.cases.learned import NODE
from ..learned_members import Members

_LEVELS = (
    ("heavy-pieces", "pieces", "minor-pieces", "pawn-lead", "material"),
    ("centre-de", "centre-cde", "centre-cdef"),
    ("queenside-bc", "queenside-abc", "queenside-abcd"),
    ("kingside-fg", "kingside-fgh", "kingside-efgh"),
    ("our-king", "our-shelter", "our-stormed-shelter"),
    ("their-king", "their-shelter", "their-stormed-shelter"),
    ("passed-files", "passed-pawns", "passed-both"),
    ("lead", "lead-phase"),
    ("turn",),
)
QUESTION_NAMES = [name for tree in _LEVELS for name in tree]


def nodes_with_questions(members: Members) -> NDArray[Any]:
    """The questions are numbered as in `QUESTION_NAMES`. The caller checks the result, as it would any trees."""
    stored, trees = members.array("nodes", np.dtype([("parent", "<i4"), ("key", "<i8")])), len(_LEVELS)
    asks = np.zeros(max(len(stored), trees), np.int16)  # what each node asks of its children
    asks[:trees] = list(accumulate(map(len, _LEVELS[:-1]), initial=0))
    nodes, parents = np.zeros(len(stored), NODE), stored["parent"][trees:].clip(0, len(asks) - 1)
    for _ in range(max(map(len, _LEVELS))):
        asks[trees:] = asks[parents] + 1
    nodes["parent"], nodes["answer"], nodes["question"][trees:] = stored["parent"], stored["key"], asks[parents]
    return nodes
