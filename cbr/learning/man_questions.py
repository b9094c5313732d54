"""The questions that a tree about one man may ask. A pawn's are about pawns alone, so that his case can be cached."""

from itertools import product

import numpy as np

from ..board.squares import PAWN
from ..index.compile_men import question_nodes
from ..kernel.arrays import MAN_ROOTS
from ..kernel.man_batches import MAX_MAN_QUESTIONS
from ..model.features import FILE_FEATURES, for_both
from ..model.men import parse_man_question
from .arithmetic import Array


def _at_least(thresholds: tuple[int, ...], *names: str) -> list[str]:
    return [f"{name} >= {threshold}" for name in names for threshold in thresholds]


_CENTRE = for_both(*(f"pawns@{square}" for square in ("d4", "e4", "d5", "e5")))
_AROUND = [f"pawns@({right},{ahead})" for right, ahead in product(range(-2, 3), range(-2, 4)) if right or ahead]
_FOR_PAWNS = [
    *_at_least((1,), *(f"us.{state}_pawns@here" for state in ("passed", "isolated", "backward", "doubled"))),
    *_at_least((1,), "us.pawn_attacks@here", "them.pawn_attacks@here", "them.pawn_attacks@ahead", "us.pawn_reach@here"),
    *_at_least((1,), "them.pawns@front", *for_both(*_AROUND), *FILE_FEATURES, *_CENTRE),
    *_at_least((1, 2), *for_both("pawns@next_files", "passed_pawns"), "them.pawns@next_files_ahead", "locked_pawns"),
    *_at_least((2, 3, 4, 5, 6, 7), *for_both("pawns")),
]
_KING_PLACES = ("a-b", "a-c", "a-d", "f-h", "g-h", "near", "within_three", "wing", "lines")
_FOR_PIECES = [
    *_at_least((1,), "us.to_move", "us.king@1", "them.king@8", "them.king@7-8", "them.pawn_reach@here"),
    *_at_least(
        (1,), *for_both(*(f"{by}attacks@here" for by in ("", "pawn_", "knight_", "bishop_", "rook_", "double_")))
    ),
    *_at_least((1,), *for_both(*(f"king@{place}" for place in _KING_PLACES)), *_CENTRE),
    *_at_least((1,), *for_both("pawns@ahead", "pawns@front", "passed_pawns", "passed_pawns@wing", "bishops@colour")),
    *_at_least((1,), *for_both("queens", "queens@near", "queens@lines", "rooks@lines", "knights@near")),
    *_at_least((1, 2), *for_both("knights", "bishops", "rooks", "pieces@near", "pawns@shield"), "locked_pawns"),
    *_at_least((1, 3), *for_both("pawns@lines"), "them.attacks@adjacent"),
    *_at_least((1, 3, 6), *for_both("pawns")),
    *_at_least((3, 4), *for_both("pawns@colour"), "us.attacks@adjacent"),
    *_at_least((1, 5, 9, 13, 17, 21), "phase"),
]
_ALWAYS = "us.pawns >= 0"  # so that the last column of a histogram is its total
assert max(len(_FOR_PAWNS), len(_FOR_PIECES)) < MAX_MAN_QUESTIONS, (len(_FOR_PAWNS), len(_FOR_PIECES))
QUESTIONS = tuple(dict.fromkeys([*_FOR_PAWNS, *_FOR_PIECES, _ALWAYS]))


def menu() -> tuple[Array, Array]:
    """By root and column: the number of a question in `QUESTIONS`, and the kernel's node for it."""
    pawns, pieces = (
        [QUESTIONS.index(text) for text in [*texts, *[_ALWAYS] * (MAX_MAN_QUESTIONS - len(texts))]]
        for texts in (_FOR_PAWNS, _FOR_PIECES)
    )
    roots = np.arange(MAN_ROOTS)[:, None]
    numbers = np.where(roots >> 6 == PAWN, pawns, pieces)
    return numbers, question_nodes([parse_man_question(text) for text in QUESTIONS])[roots, numbers]
