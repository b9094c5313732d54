"""Checking that a case about one man fits a man of each of its own positions."""

from collections.abc import Sequence
from dataclasses import replace

import chess
import numpy as np

from ..errors import InputError
from ..model.cases import Case, Man
from ..model.men import parse_man_question
from .induction import SQUARES_HINT
from .measuring import measure_boards


def _fits(man: Man, board: chess.Board, us: chess.Color) -> bool:
    asked, answers = [parse_man_question(text) for text, _ in man.tests], [answer for _, answer in man.tests]
    for square in (square if us else square ^ 56 for square in board.pieces(man.kind, us)):
        features = [each.feature._replace(mask=int(each.masks[64 * man.kind + square])) for each in asked]
        found = measure_boards([(board, us)], features)[0] >= np.array([each.threshold for each in asked])
        if (man.squares >> square) & 1 and found.tolist() == answers:
            return True
    return False


def require_own_men(cases: Sequence[Case]) -> None:
    for case, man in ((case, case.man) for case in cases if case.man):
        for board in (board for board in case.positions if not _fits(man, board, case.side)):
            flipped = replace(man, squares=chess.flip_vertical(man.squares))
            turned = not case.side and _fits(flipped, board, case.side)
            raise InputError(
                f"{case.source}: no {chess.COLOR_NAMES[case.side]} {chess.piece_name(man.kind)} in the case's own "
                f"position {board.fen()!r} stands there and passes its tests" + SQUARES_HINT * turned
            )
