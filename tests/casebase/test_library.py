"""The shipped bases."""

from dataclasses import replace

import chess
import pytest
from precedent.casebase.formats.locations import SHIPPED, shipped_names
from precedent.casebase.loading import load_base
from precedent.cbr.cases.functions import Function
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.explanation import explain
from precedent.cbr.index.measuring import measure_boards
from precedent.cbr.scopes.features import parse_feature
from precedent.engine.clock import Limits
from precedent.engine.searcher import Searcher
from precedent.tools.authoring.expectations import faults
from support import ISOLANI, ROOK_ENDING, names, run_json


def lines(evaluator, board, own=None):
    return {line.name: line for line in explain(evaluator, board, own).lines}


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_base_retrieves_and_scores_as_its_cases_expect(name):
    """Searched moves are left out: they change with the search, and `case test` reports them as a score."""
    searcher = Searcher(Evaluator(load_base(name)), 1)
    for case in searcher.evaluator.base.cases:
        assert all(case.name in names(searcher.evaluator, board) for board in case.positions)
        for expected in case.expectations:
            assert list(faults(searcher, replace(expected, best=(), avoid=(), nodes=1))) == [], case.name


def test_the_learned_bases_have_their_sizes():
    sizes = {base["name"]: base["cases"] for base in run_json("bases")}
    assert sizes["compact"] == 1000 and sizes["standard"] == sizes["large"] >= 20_000
    assert sum(path.stat().st_size for path in SHIPPED.glob("*/learned.npz")) < 20_000_000


def test_each_case_of_classics_changes_something():
    base = load_base("classics")
    assert len(base.cases) >= 40 and all(case.note and case.expectations for case in base.cases)
    assert all(case.function != Function() or case.hints for case in base.cases)


def test_a_style_belongs_to_the_engines_own_side():
    styled, plain, board = Evaluator(load_base("aggressive")), Evaluator(load_base("standard")), chess.Board(ISOLANI)
    usual = lines(plain, board)["king_attack"]
    as_white, as_black = (lines(styled, board, own)["king_attack"] for own in (chess.WHITE, chess.BLACK))
    assert (as_white.white, as_white.black) == pytest.approx((1.65 * usual.white, usual.black), abs=0.3)
    assert (as_black.white, as_black.black) == pytest.approx((usual.white, 1.65 * usual.black), abs=0.3)
    assert styled.score(board, chess.BLACK) == styled.score(board.mirror(), chess.WHITE)


def test_what_a_style_learned_as_one_side_does_not_serve_it_as_the_other():
    searcher, board = Searcher(Evaluator(load_base("aggressive"))), chess.Board(ISOLANI)
    board.push(searcher.search(board, Limits(depth=12)).move)
    assert searcher.search(board, Limits(depth=6)).nodes > 1000


def test_the_bases_from_the_literature_say_what_their_notes_say():
    board = chess.Board("4k3/8/8/8/3N4/8/8/4K2R w - - 0 1")
    atlas, master = (lines(Evaluator(load_base(name)), board) for name in ("atlas", "master"))
    assert {name: line.score for name, line in atlas.items() if line.score} == {"mobility": 10 * (8 + 9)}
    assert master["material"].score == 800 and master["mobility"].score == 0
    phases = Evaluator(load_base("phases"))
    assert [names(phases, chess.Board(fen)) for fen in (ISOLANI, ROOK_ENDING)] == [{"middlegame"}, {"ending"}]
    assert lines(phases, chess.Board(ISOLANI))["material"].white == 6 * 75 + 4 * 300 + 2 * 475 + 887.5


def test_the_kling_and_horwitz_set_up_is_known_in_every_reflection():
    evaluator, feature = Evaluator(load_base("two-bishops")), parse_feature("them.kling_horwitz_distance")
    for fen, distance in (
        ("8/1n6/1k6/8/3K4/8/5BB1/8 b", 0),
        ("8/1nk5/8/8/3K4/8/5BB1/8 b", 0),
        ("8/8/2kn4/8/3K4/8/6BB/8 b", 3),
    ):
        boards = [chess.Board(fen)]
        for turn in (chess.flip_horizontal, chess.flip_vertical, chess.flip_diagonal):
            boards += [board.transform(turn) for board in boards]
        assert set(measure_boards([(board, chess.WHITE) for board in boards], [feature])[:, 0]) == {distance}
        assert {"3-kling-horwitz" in names(evaluator, each) for b in boards for each in (b, b.mirror())} == {
            not distance
        }
