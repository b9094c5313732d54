"""Learning an ending from its tables."""

import random
from itertools import islice

import chess
import numpy as np
import pytest
from precedent.casebase.loading import load_base
from precedent.cbr.board.samples import from_boards
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.learning.rules import Cut, RuleFinder
from precedent.engine.tablebases import Tablebases
from precedent.tools.training.ending_leanings import Leanings, fit_leanings
from precedent.tools.training.ending_positions import Ending, result_for_white, scores_and_scales
from precedent.tools.training.ending_verdicts import JudgedPositions
from precedent.tools.training.endings import with_drafts
from support import ISOLANI, names, refusal, run_json


@pytest.fixture(scope="module")
def tables(data):
    return Tablebases(str(data / "syzygy"))


def learned(data, folder, ending, positions):
    options = ("--syzygy", data / "syzygy", "--out", folder, "--positions", positions, "--nodes", 30, "--cases", 6)
    assert run_json("learn", "--ending", ending, *options)["cases"] == 6
    return Evaluator(load_base(folder))


def fresh_positions(ending, count):
    return list(islice(Ending.named(ending).positions(from_boards([]), random.Random(0)), 0, 3 * count, 3))


def test_a_rule_is_found_among_other_answers():
    answers = np.random.default_rng(0).integers(-4, 5, (2000, 12)).astype(np.int8)
    gains = np.where((answers[:, 3] >= 1) & (answers[:, 7] < -1), 1.0, -15.0)
    assert sorted(RuleFinder(answers, 4).best(gains)) == [Cut(3, 1, True), Cut(7, -1, False)]


def test_the_rules_of_an_ending_hold_in_fresh_positions(data, tables, tmp_path):
    evaluator, boards = learned(data, tmp_path, "KPvK", 1500), fresh_positions("KPvK", 400)
    claims = [(m.case.ending, result_for_white(tables, board)) for board in boards for m in evaluator.matches(board)]
    for ending, result in (("won", 1), ("drawn", 0)):
        results = [found for claim, found in claims if claim == ending]
        assert len(results) > 40 and results.count(result) >= 0.97 * len(results)
    assert all("Syzygy" in case.exceptions for case in evaluator.base.cases if case.ending != "unclear")
    assert not names(evaluator, chess.Board(ISOLANI))


def test_rules_of_thumb_make_the_score_follow_the_result(tables, handcrafted):
    ending = Ending.named("KPvK")
    boards, judged = fresh_positions("KPvK", 1000), JudgedPositions(ending, handcrafted, tables)
    judged.add(boards)
    drafts = fit_leanings(Leanings(), judged, 5).drafts(judged)
    learned = Evaluator(with_drafts(handcrafted.base, {f"{kind}-{n}": each for n, (kind, each) in enumerate(drafts)}))
    draws = [board for board, result in zip(boards, judged.results, strict=True) if not result]
    before, after = ((scores_and_scales(each, draws)[0] >= 100).mean() for each in (handcrafted, learned))
    wins = scores_and_scales(learned, boards)[0][(judged.results == 1) & ~judged.tactical]
    assert after < before / 2 and np.median(wins) > 100


def test_the_stages_of_a_long_win_make_the_score_follow_the_distance(data, tables, handcrafted, tmp_path):
    boards = [board for board in fresh_positions("KRvK", 200) if tables.outcome(board)]
    plies = [abs(tables.distance(board)) for board in boards]
    before, after = (
        np.corrcoef(scores_and_scales(each, boards)[0], plies)[0, 1]
        for each in (handcrafted, learned(data, tmp_path, "KRvK", 600))
    )
    assert after < before - 0.05 < 0


@pytest.mark.parametrize(("ending", "cause"), [("KBBvKN", "do not cover"), ("KvKR", "the side that may win first")])
def test_an_ending_that_cannot_be_learned_is_refused(data, tmp_path, ending, cause):
    assert cause in refusal("learn", "--ending", ending, "--syzygy", data / "syzygy", "--out", tmp_path)
