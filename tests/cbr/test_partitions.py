"""Scopes for a base that extends nothing."""

import subprocess
import sys

import chess
import numpy as np
import pytest
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions, ordinary_samples
from precedent.cbr.board.samples import from_boards
from precedent.cbr.cases.case import Case, Induction
from precedent.cbr.errors import InputError
from precedent.cbr.index.measuring import passing
from precedent.cbr.index.partitions import partition
from precedent.cbr.scopes.grammar import formula_of, parse_test
from support import ISOLANI, ROOK_ENDING, case_text, write_base

BOARDS = list({board.board_fen(): board for board in ordinary_positions()[:120]}.values())
TWINS = [chess.Board(ISOLANI), chess.Board(ISOLANI.replace(" w ", " b "))]


@pytest.mark.parametrize(
    "controls", [Induction(), Induction(first=(parse_test("us.queens >= 1"),), weights=(("rooks", 5),), depth=20)]
)
def test_every_position_has_one_case_and_a_cases_own_have_that_case(controls):
    groups = [*(BOARDS[n : n + 2] for n in range(0, 40, 2)), TWINS[:1], TWINS[1:]]
    scopes = partition([Case(f"c{n}", boards) for n, boards in enumerate(groups)], ordinary_samples(), controls)
    samples = from_boards([*BOARDS[:40], *TWINS, *BOARDS[40:]])
    held = np.array([passing(formula_of(map(parse_test, tests)), samples)[:, 0] for tests in scopes])
    assert (held.sum(axis=0) == 1).all()
    assert held.argmax(axis=0)[:42].tolist() == [n for n, boards in enumerate(groups) for _ in boards]


@pytest.mark.parametrize(
    ("controls", "cause"), [(Induction(ignore=("to_move",)), "ignores all"), (Induction(depth=1), "depth is 1")]
)
def test_controls_that_leave_two_cases_together_are_refused(controls, cause):
    cases = [Case(name, [board]) for name, board in zip("abc", [*TWINS, chess.Board(ROOK_ENDING)], strict=True)]
    with pytest.raises(InputError, match=f"a and b cannot be told apart.*{cause}"):
        partition(cases, ordinary_samples(), controls)


def test_a_base_whose_scopes_are_written_down_loads_without_scikit_learn(tmp_path):
    load_base(write_base(tmp_path, None, isolani=case_text(), rooks=case_text(ROOK_ENDING)))
    script = "import sys, precedent; print(precedent.load_base(sys.argv[1]).case_count, 'sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split() == ["2", "False"]


def test_a_depth_with_one_question_to_spare_is_enough():
    for first in range(0, 96, 16):
        cases = [Case(f"c{n}", [board]) for n, board in enumerate(BOARDS[first : first + 16])]
        assert max(map(len, partition(cases, ordinary_samples(), Induction(depth=5)))) <= 5
