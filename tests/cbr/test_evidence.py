"""A reason names the very pawns and pieces that the evaluation counted."""

import chess
import numpy as np
import pytest
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.cases.case import Base
from precedent.cbr.components import TERMS
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.evidence import Side
from precedent.tools.coach.observations import observe

BOARDS = [board for board in ordinary_positions()[::10] if min(len(board.pieces(1, c)) for c in chess.COLORS) > 2]


def doubled(side):
    pawns = side.weak_pawns()["doubled"]
    return len(pawns) - len({pawn & 7 for pawn in pawns})


@pytest.mark.parametrize(
    ("terms", "named"),
    [
        ("pawn_structure.backward", lambda side: len(side.weak_pawns()["backward"])),
        ("pawn_structure.isolated", lambda side: len(side.weak_pawns()["isolated"])),
        ("pawn_structure.doubled", doubled),
        ("passed_pawns.files_from_edge", lambda side: len(side.passed_pawns())),
    ],
)
def test_a_base_that_pays_for_one_kind_of_pawn_pays_for_those_that_are_named(terms, named):
    evaluator = Evaluator(Base("one", np.array([[100.0 * term.name.startswith(terms)] * 2 for term in TERMS])))
    leads = [named(Side(board, board.turn)) - named(Side(board, not board.turn)) for board in BOARDS]
    assert [round(evaluator.score(board) / 100) for board in BOARDS] == leads and any(leads)


@pytest.mark.parametrize(
    ("fen", "component", "said"),
    [
        ("4k3/8/2pp4/4p3/4P3/2PP4/8/4K3 w", "pawn_structure", None),
        ("4k3/8/3p4/2pPp3/2P1P3/8/8/4K3 w", "pawn_structure", "Black's pawn on d6 is backward"),
        ("4k3/8/8/P7/P7/8/8/4K3 w", "passed_pawns", "White's pawn on a5 is passed"),
        ("4k3/5p2/8/N7/8/8/8/4K3 w", "outposts", None),
        ("4k3/5p2/8/1N6/8/8/8/4K3 w", "outposts", "White's knight on b5 cannot be driven off by a pawn"),
        ("4k3/p7/8/8/8/8/7P/R3K2R w", "open_files", "White's rook on a1 has the half-open a-file"),
        ("4k3/p7/8/8/8/8/7P/R2RK3 w", "open_files", "White's rook on d1 has the open d-file"),
    ],
)
def test_what_is_said_for_either_colour(fen, component, said):
    seen, turned = observe(component, chess.Board(fen), True), observe(component, chess.Board(fen).mirror(), False)
    assert (seen and seen.text) == said
    assert (seen and [square ^ 56 for square in seen.squares]) == (turned and list(turned.squares))
