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
from support import ISOLANI, ROOK_ENDING, case_text, names, run_json, write_base


def lines(evaluator, board, own=None):
    return {line.name: line for line in explain(evaluator, board, own).lines}


def on_frozen(name, frozen):
    """A shipped base's own cases and style, on patterns that will never be learned again."""
    return Evaluator(replace(frozen.base, cases=load_base(name).cases))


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
    assert sizes["compact"] == 1000 and sizes["standard"] > sizes["large"] >= 20_000
    assert sum(path.stat().st_size for path in SHIPPED.glob("*/learned.npz")) < 20_000_000


def test_each_case_of_classics_changes_something():
    cases = [case for case in load_base("classics").cases if not case.ending]
    assert len(cases) >= 30 and all(case.note and case.expectations for case in cases)
    assert all(case.function != Function() or case.hints for case in cases)


@pytest.mark.parametrize(
    ("parent", "name", "fen"),
    [
        ("classics", "vancura", "R7/6k1/P4r2/8/2K5/8/8/8 w - - 0 1"),
        ("two-bishops", "3-kling-horwitz", "8/1n6/1k6/8/3K4/8/5BB1/8 b - - 0 1"),
    ],
)
def test_an_authors_case_still_takes_the_place_of_one_that_is_now_in_standard(tmp_path, parent, name, fen):
    mine = load_base(write_base(tmp_path, parent, **{name: case_text(ISOLANI, ["queens = 2"])}))
    assert name in names(Evaluator(load_base(parent)), chess.Board(fen)) - names(Evaluator(mine), chess.Board(fen))


def test_a_style_belongs_to_the_engines_own_side(frozen):
    styled, plain, board = on_frozen("aggressive", frozen), frozen, chess.Board(ISOLANI)
    usual = lines(plain, board)["king_attack"]
    as_white, as_black = (lines(styled, board, own)["king_attack"] for own in (chess.WHITE, chess.BLACK))
    assert (as_white.white, as_white.black) == pytest.approx((1.65 * usual.white, usual.black), abs=0.3)
    assert (as_black.white, as_black.black) == pytest.approx((usual.white, 1.65 * usual.black), abs=0.3)
    assert styled.score(board, chess.BLACK) == styled.score(board.mirror(), chess.WHITE)


def test_what_a_style_learned_as_one_side_does_not_serve_it_as_the_other(frozen):
    searcher, board = Searcher(on_frozen("aggressive", frozen)), chess.Board(ISOLANI)
    board.push(searcher.search(board, Limits(depth=12)).move)
    fresh = Searcher(searcher.evaluator.twin()).search(board, Limits(depth=6))
    assert searcher.search(board, Limits(depth=6)).nodes > fresh.nodes / 2


def test_the_bases_from_the_literature_say_what_their_notes_say():
    board = chess.Board("4k3/8/8/8/3N4/8/8/4K2R w - - 0 1")
    atlas, master = (lines(Evaluator(load_base(name)), board) for name in ("atlas", "master"))
    assert {name: line.score for name, line in atlas.items() if line.score} == {"mobility": 10 * (8 + 9)}
    assert master["material"].score == 800 and master["mobility"].score == 0
    phases = Evaluator(load_base("phases"))
    assert [names(phases, chess.Board(fen)) for fen in (ISOLANI, ROOK_ENDING)] == [{"middlegame"}, {"ending"}]
    assert lines(phases, chess.Board(ISOLANI))["material"].white == 6 * 75 + 4 * 300 + 2 * 475 + 887.5


def test_the_kling_and_horwitz_set_up_is_known_in_every_reflection():
    evaluator, feature = Evaluator(load_base("standard")), parse_feature("them.kling_horwitz_distance")
    for fen, distance in (
        ("8/1n6/1k6/8/3K4/8/5BB1/8 b", 0),
        ("8/1nk5/8/8/3K4/8/5BB1/8 b", 0),
        ("8/8/2kn4/8/3K4/8/6BB/8 b", 3),
    ):
        boards = [chess.Board(fen)]
        for turn in (chess.flip_horizontal, chess.flip_vertical, chess.flip_diagonal):
            boards += [board.transform(turn) for board in boards]
        assert set(measure_boards([(board, chess.WHITE) for board in boards], [feature])[:, 0]) == {distance}
        found = [names(evaluator, each) for board in boards for each in (board, board.mirror())]
        assert {"3-kling-horwitz" in each for each in found} == {not distance}
