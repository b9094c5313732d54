"""What must always hold."""

import random
from dataclasses import replace

import chess
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.components import COMPONENTS
from precedent.cbr.errors import InputError
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.explanation import explain
from precedent.cbr.native.compiler import KERNELS
from precedent.cbr.native.memory import attached
from precedent.engine.clock import Limits
from precedent.engine.searcher import Searcher
from precedent.tools.matches.benchmark import with_synthetic_cases
from support import ISOLANI, ROOK_ENDING, case_text, evaluator_for, names, random_game, write_base

POSITIONS = ordinary_positions()
SAMPLE = POSITIONS[:300]


def line(evaluator, fen, name):
    return next(line for line in explain(evaluator, chess.Board(fen)).lines if line.name == name)


def judged(evaluator):
    return [(evaluator.score(board), names(evaluator, board)) for board in SAMPLE]


@pytest.mark.parametrize("extends", ["starter", None])
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_1_an_edit_moves_scores_only_where_its_case_is_or_was_retrieved(tmp_path_factory, extends, seed):
    folder, chance = tmp_path_factory.mktemp("base"), random.Random(seed)
    boards = iter(chance.sample(SAMPLE, 20))

    def random_case():
        body = f'bonus = {chance.randint(5, 50)}\n[us]\n{chance.choice(list(COMPONENTS))} = "{chance.randint(0, 300)}%"'
        return case_text(next(boards).fen(), chance.choice([None, None, ["us.king"]]), body)

    before = judged(evaluator_for(folder, extends, a=random_case(), b=random_case(), c=random_case()))
    for name, removing in (("d", False), ("a", False), ("b", True), ("e", False)):
        if removing:
            (folder / "cases" / f"{name}.toml").unlink()
        after = judged(evaluator_for(folder, extends, **({} if removing else {name: random_case()})))
        moved = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
        assert moved
        assert all(name in old[1] | new[1] for old, new in moved)
        before = after


def test_2_a_case_that_changes_nothing_changes_no_score(tmp_path, handcrafted):
    idle = evaluator_for(tmp_path, idle=case_text(when=["us.king"], body='scale = "100%"\n[us]\nmobility = "100%"'))
    assert all(names(idle, board) and idle.score(board) == handcrafted.score(board) for board in SAMPLE)


@pytest.mark.parametrize("component", ["mobility", "pawn_structure", "placement"])
def test_2_a_percentage_shows_as_that_many_times(tmp_path, handcrafted, component):
    keen = evaluator_for(tmp_path, keen=case_text(when=["us.pawns@d4"], body=f'[us]\n{component} = "150%"'))
    changed, plain = line(keen, ISOLANI, component), line(handcrafted, ISOLANI, component)
    assert plain.white != 0
    assert changed.white == pytest.approx(1.5 * plain.white)
    assert changed.black == plain.black


@pytest.mark.parametrize("retrieval", ["tree", "nearest"])
def test_3_shipped_cases_are_retrieved_by_their_own_positions(retrieval):
    evaluator = Evaluator(load_base("starter"), retrieval)
    assert len(evaluator.base.cases) >= 20
    for case in evaluator.base.cases:
        for board in case.positions:
            assert (case.name, case.side) in {(match.case.name, match.us) for match in evaluator.matches(board)}


def test_3_a_tree_over_whole_cases_gives_each_side_exactly_one(tmp_path):
    cases = {f"c{n}": case_text([SAMPLE[n].fen(), SAMPLE[n + 100].fen()]) for n in range(60)}
    cases |= {"start": case_text("startpos"), "knight": case_text("1. Nf3 Nf6")}
    evaluator = evaluator_for(tmp_path, None, **cases)
    for case in evaluator.base.cases:
        for board in case.positions:
            assert [match.case.name for match in evaluator.matches(board) if match.us] == [case.name]
    assert all(sorted(match.us for match in evaluator.matches(board)) == [False, True] for board in SAMPLE)


def test_3_an_induced_scope_is_narrow_and_written_down(tmp_path):
    evaluator = evaluator_for(tmp_path, isolani=case_text())
    assert names(evaluator, chess.Board(ISOLANI)) == {"isolani"}
    assert sum(bool(names(evaluator, board)) for board in SAMPLE) < 0.1 * len(SAMPLE)
    assert evaluator.base.cases[0].when[0].text in (tmp_path / "scopes.toml").read_text()


@pytest.mark.parametrize("extends", ["handcrafted", None])
def test_3_cases_that_cannot_be_told_apart_are_both_named(tmp_path, extends):
    with pytest.raises(InputError, match="one and two cannot be told apart"):
        evaluator_for(tmp_path, extends, one=case_text(), two=case_text())


@pytest.mark.parametrize("retrieval", ["tree", "nearest"])
def test_4_swapping_the_colours_gives_the_same_score(retrieval):
    evaluator = Evaluator(with_synthetic_cases(load_base("starter"), 256), retrieval)
    for board in [*POSITIONS, *(board.copy(stack=False) for seed in range(5) for board in random_game(seed))]:
        assert evaluator.score(board) == evaluator.score(board.mirror()), board.fen()


def test_5_the_lines_add_up_to_the_score_that_plays():
    evaluator = Evaluator(with_synthetic_cases(load_base("starter"), 256))
    for board in POSITIONS:
        explanation = explain(evaluator, board)
        assert explanation.score == evaluator.score(board) * (1 if board.turn else -1)
        assert explanation.lines[-1].name == "rounding"
        assert sum(line.score for line in explanation.lines[:-1]) == pytest.approx(explanation.score, abs=1.01)


def test_6_an_edited_base_never_uses_its_former_index(tmp_path):
    evaluator_for(tmp_path, case=case_text())
    edited = evaluator_for(tmp_path, case=case_text(ROOK_ENDING))
    assert names(edited, chess.Board(ROOK_ENDING)) == {"case"}
    assert names(edited, chess.Board(ISOLANI)) == set()


def test_6_what_is_cached_is_what_would_be_computed(tmp_path):
    fast = case_text(when=["us.to_move"], body='[us]\npawn_structure = "300%"')
    warm = Evaluator(with_synthetic_cases(load_base(write_base(tmp_path, "starter", fast=fast)), 64))
    cold = warm.twin()
    for board in (board for seed in range(4) for board in random_game(seed)):
        attached(cold.state, "pawn_hash")["key"] = attached(cold.state, "functions")["signature"] = 0
        assert warm.score(board) == cold.score(board)


def test_7_changing_a_base_compiles_nothing(tmp_path, starter):
    def compiled():
        return {kernel: list(kernel.dispatcher.signatures) for kernel in KERNELS if kernel.dispatcher}

    before = compiled()
    for evaluator in (starter, evaluator_for(tmp_path, case=case_text()), Evaluator(starter.base, "nearest")):
        Searcher(evaluator).search(chess.Board(ISOLANI), Limits(depth=4))
    assert compiled() == before
    assert {len(signatures) for signatures in before.values()} == {1}


def test_8_the_same_files_give_the_same_index(tmp_path):
    cases = {f"c{n}": case_text(SAMPLE[n].fen()) for n in range(30)}
    first, second = (evaluator_for(tmp_path / name, None, **cases) for name in "ab")
    assert (tmp_path / "a" / "scopes.toml").read_text() == (tmp_path / "b" / "scopes.toml").read_text()
    one, other = (each.piece_tree.builder.arrays() for each in (first, second))
    assert all(np.array_equal(one[name], other[name]) for name in one) and any(first.index.trees)


def test_8_one_thread_gives_the_same_search(starter):
    used = Searcher(starter)
    used.search(chess.Board(ROOK_ENDING), Limits(depth=9))
    used.new_game()
    results = [s.search(chess.Board(ISOLANI), Limits(nodes=50_000)) for s in (used, Searcher(starter.twin()))]
    assert replace(results[0], seconds=0) == replace(results[1], seconds=0)
