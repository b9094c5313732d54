"""Finding faults, with a judge whose scores are known exactly: the same base without the fault."""

from itertools import islice

import numpy as np
import pytest
from precedent.cbr.revision.effects import Effects
from precedent.cbr.revision.faults import MOST_SETTINGS, find_faults
from precedent.cbr.revision.kinds import MOST_TESTS, Kind, is_telling, traits
from precedent.cbr.revision.scoring import static_scores
from precedent.cbr.revision.words import complaint
from precedent.tools.authoring.improving.labels import Labeller
from precedent.tools.authoring.improving.setup import Setup
from precedent.tools.authoring.improving.sources import masters_positions
from support import ISOLANI, ROOK_ENDING, case_text, evaluator_for, white_scores


@pytest.fixture(scope="module")
def siblings(handcrafted):
    """They are scored by `handcrafted`, with noise."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Labeller, "_own_scores", lambda *_: 0)
        found = Labeller(Setup(), handcrafted).label([masters_positions(3000, 1)])
    noise = np.random.default_rng(0).normal(0, 20, len(found.ends))
    found.ends["score"] = (static_scores(handcrafted, found.ends) + noise).clip(-2000, 2000)
    return found


def test_scoring_many_positions_gives_what_the_engine_gives(siblings, frozen):
    ends = siblings.ends[:200]
    assert static_scores(frozen, ends).tolist() == white_scores(frozen, ends).tolist()


@pytest.mark.parametrize(
    ("text", "tests", "setting", "value", "words"),
    [
        (
            case_text(ROOK_ENDING, ["queens = 0"], '[both]\npassed_pawns = "300%"'),
            ["queens = 0"],
            "both.passed_pawns",
            33,
            "it gives too much weight to passed pawns",
        ),
        (
            case_text(ISOLANI, ["us.pawns@d4 = 1", "us.pawns@c = 0"], '[us]\nmobility = "250%"'),
            ["us.pawns@d4 = 1", "us.pawns@c = 0"],
            "us.mobility",
            40,
            "it gives too much weight to mobility on our side",
        ),
    ],
)
def test_a_planted_fault_is_found_first_with_its_scope_and_its_cure(
    tmp_path, siblings, text, tests, setting, value, words
):
    fault = next(find_faults(Effects.of(evaluator_for(tmp_path, planted=text), siblings)))
    assert (fault.kind.tests, fault.lever.key, complaint(fault)) == (tests, setting, words)
    assert fault.values[fault.lever] == pytest.approx(value, abs=10) and len(fault.values) <= MOST_SETTINGS


def test_a_fault_everywhere_does_not_widen_the_scope_of_another(tmp_path, siblings):
    passers = case_text(ROOK_ENDING, ["queens = 0"], '[both]\npassed_pawns = "200%"')
    rim = case_text(ISOLANI, ["us.king"], '[us]\nplace = [{ piece = "knight", on = "a,h", bonus = -40 }]')
    faults = islice(find_faults(Effects.of(evaluator_for(tmp_path, passers=passers, rim=rim), siblings)), 2)
    assert {fault.lever.key: fault.kind.tests for fault in faults}["both.passed_pawns"] == ["queens = 0"]


def test_noise_and_a_teachers_larger_units_are_no_fault(siblings, handcrafted):
    larger = siblings.keeping(np.ones(len(siblings.ends), bool))
    larger.ends["score"] = 1.4 * larger.ends["score"]
    for each in (siblings, larger):
        assert list(islice(find_faults(Effects.of(handcrafted, each)), 1)) == []


def test_every_kind_of_one_trait_has_tests_and_words():
    for clue in filter(is_telling, ((number, holds) for number in range(len(traits())) for holds in (True, False))):
        kind = Kind(frozenset([clue]))
        assert 0 < kind.size <= MOST_TESTS and kind.formula and kind.label
        assert not set(kind.words) & set("<>=_@"), kind.words
