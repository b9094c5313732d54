"""Checking that a case about one piece fits a piece of each of its own positions."""

from collections.abc import Sequence
from dataclasses import replace

import chess

from ..cases.case import Case, Man
from ..errors import InputError
from .induced_scopes import SQUARES_HINT
from .measuring import holds_in


def _fits(man: Man, board: chess.Board, us: chess.Color) -> bool:
    squares = (square if us else square ^ 56 for square in board.pieces(man.kind, us))
    return any(holds_in(man.scope_on(square), board, us) for square in squares if (man.squares >> square) & 1)


def require_own_men(cases: Sequence[Case]) -> None:
    for case, man in ((case, case.man) for case in cases if case.man):
        for board in (board for board in case.positions if not _fits(man, board, case.side)):
            flipped = replace(man, squares=chess.flip_vertical(man.squares))
            turned = not case.side and _fits(flipped, board, case.side)
            raise InputError(
                f"{case.source}: no {chess.COLOR_NAMES[case.side]} {chess.piece_name(man.kind)} in the case's own "
                f"position {board.fen()!r} stands there and passes its tests" + SQUARES_HINT * turned
            )
