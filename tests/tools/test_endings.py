"""The known endings of `standard`, and what is said of them."""

from dataclasses import replace

import chess
import pytest
from precedent.casebase.editing.drafting import Draft, changed_text
from precedent.casebase.loading import load_base
from precedent.cbr.board.samples import from_boards
from precedent.cbr.cases.case import UNCLEAR
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.neighbours import nearest_cases
from precedent.cbr.kernel.evaluation import MAX_SCORE
from precedent.engine.lines import Line, best_line
from precedent.engine.results import Variation
from precedent.engine.searcher import Searcher
from precedent.engine.tablebases import Tablebases
from precedent.tools.coach.endings import known_ending, with_ending
from precedent.tools.training.ending_checks import claimed_result, positions_in
from precedent.tools.training.ending_positions import result_for_white
from support import FROZEN, ISOLANI, case_text, run, run_json, write_base

LUCENA = "1K6/1P2k3/8/8/8/8/r7/3R4 w - - 0 1"
FORTRESS = "k7/P7/8/1N6/8/4K3/8/8 w - - 0 1"


@pytest.fixture(scope="module")
def standard():
    return Evaluator(load_base("standard"))


def said(evaluator, board, score):
    """What is said if the search gives the side to move this score."""
    line = Line(board, Variation((next(iter(board.legal_moves)),), score, 1))
    return " ".join(reason.text for reason in with_ending([], known_ending(evaluator, line), line))


def test_forty_endings_have_a_name_and_a_method_and_every_verdict_has_been_checked(standard):
    cases = standard.base.cases
    assert len({case.title for case in cases if case.note and case.ending != UNCLEAR}) >= 40
    assert [case.name for case in cases if case.ending != UNCLEAR and not case.exceptions] == []


def test_what_is_called_drawn_is_drawn_by_the_tables(standard, data):
    tables, results = Tablebases(str(data / "syzygy")), {}
    for case in standard.base.cases:
        if case.ending != UNCLEAR and case.positions[0].occupied.bit_count() <= 4:
            assert result_for_white(tables, case.positions[0]) == claimed_result(case.ending), case.name
            boards = positions_in(case, from_boards([]), 20) if case.note and not claimed_result(case.ending) else []
            results |= {board.epd(): tables.outcome(board) for board in boards if board.occupied.bit_count() <= 4}
    assert len(results) > 150 and list(results.values()).count(0) >= 0.95 * len(results)


@pytest.mark.parametrize(
    "fen",
    [
        FORTRESS,
        "8/8/6K1/1Q6/8/8/2p5/2k5 w",
        "7k/8/7P/7P/4K3/3B4/8/8 w",
        "7k/6p1/6P1/8/4K3/3B4/8/8 w",
        "R7/6k1/P4r2/8/2K5/8/8/8 w",
        "6k1/6p1/5r2/3K4/8/8/8/4Q3 w",
        "8/4kb2/8/3PP3/3K4/8/3B4/8 w",
    ],
)
def test_a_textbook_draw_is_scored_as_one(standard, frozen, fen):
    searcher = Searcher(Evaluator(replace(frozen.base, cases=standard.base.cases)), 1)
    assert abs(best_line(searcher, chess.Board(fen), 10_000).for_white) < 50


def test_an_ending_is_named_in_either_colour(standard):
    board = chess.Board(LUCENA)
    assert said(standard, board, 600).startswith("Lucena position. White wins by building a bridge")
    turned = said(standard, board.mirror().transform(chess.flip_horizontal), 600)
    assert turned.startswith("Lucena position. Black wins") and "Black is winning (-6.00)" in turned
    assert "It is a draw (+0.30)" in said(standard, chess.Board(FORTRESS), 30)


def test_a_note_names_the_squares_of_the_position_at_hand(standard):
    board = chess.Board("R7/P5k1/8/8/8/6P1/6K1/r7 w")
    assert "Black draws by keeping the king on g7 or h7" in said(standard, board, 0)
    turned = board.mirror().transform(chess.flip_horizontal)
    assert "White draws by keeping the king on b2 or a2" in said(standard, turned, 0)


def test_a_rule_that_the_rook_cannot_win_does_not_hide_saavedras_win(standard, frozen):
    searcher = Searcher(Evaluator(replace(frozen.base, cases=standard.base.cases)), 1)
    assert best_line(searcher, chess.Board("8/2P5/1K1r4/8/8/8/8/k7 w"), 200_000).move == chess.Move.from_uci("b6b5")


def test_a_new_scope_loses_the_exceptions_that_were_counted_in_the_former_one():
    text = case_text(LUCENA, ["KRP v KR"], head='exceptions = "0 in 500"')
    assert "exceptions" in changed_text(text, Draft({"title": "Mine"}))
    assert "exceptions" not in changed_text(text, Draft({"when": ["KRPP v KR"]}))


def test_no_verdict_is_given_that_the_search_contradicts(standard):
    words = said(standard, chess.Board(LUCENA), 0)
    assert words.startswith("Rook and pawn against rook.") and "wins" not in words and "draw" not in words
    assert said(standard, chess.Board(ISOLANI), MAX_SCORE) == ""


def test_an_ending_is_no_neighbour_of_a_middlegame(standard):
    assert not any(each.case.ending for each in nearest_cases(standard.base, chess.Board(ISOLANI), 3))


def test_a_review_names_an_authors_own_ending_once(tmp_path):
    head = 'title = "My bridge"\nnote = "White wins by sheltering."\nending = "won"\nbonus = 400'
    base = write_base(tmp_path / "mine", FROZEN, bridge=case_text(LUCENA, ["KRP v KR"], head=head))
    (tmp_path / "game.pgn").write_text(f'[FEN "{LUCENA}"]\n\n1. Rd4 Ra1 2. Kc7 Rc1+ *')
    options = ("--base", base, "--nodes", 1000, "--pgn", tmp_path / "out.pgn")
    found = run_json("review", tmp_path / "game.pgn", *options)
    assert found["endings"] == ["At the start: My bridge. White wins by sheltering."]
    assert " ".join((tmp_path / "out.pgn").read_text().split()).count("My bridge.") == 1


@pytest.mark.parametrize("command", ["analyse", "explain"])
def test_the_tables_give_the_verdict(data, command):
    options = ("--base", FROZEN, "--nodes", 2000, "--syzygy", data / "syzygy")
    assert "By the tables, best play draws." in run(command, FORTRESS, *options).stdout
    assert "By the tables, Black wins." in run(command, "q7/4k3/8/8/3R4/3K4/8/8 w", *options).stdout
