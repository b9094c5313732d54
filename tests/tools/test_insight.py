"""The commands that show an author what a base does."""

import shlex

import chess
import numpy as np
import pytest
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions, ordinary_samples
from precedent.cbr.board.samples import from_boards
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.words.conditions import formula_words
from precedent.cbr.index.measuring import measure_boards, measure_samples
from precedent.cbr.index.profiles import PROFILE_FEATURES, profiles
from precedent.cbr.scopes.conditions import feature_text
from precedent.cbr.scopes.features import FEATURE_NAMES, parse_feature
from precedent.cbr.scopes.grammar import parse_test
from precedent.engine.clock import Limits
from precedent.engine.searcher import Searcher
from sklearn.neighbors import NearestNeighbors
from support import ISOLANI, ROOK_ENDING, case_text, evaluator_for, refusal, run, run_json, write_base

WHEN = ["us.pawns@d4 = 1", "us.pawns@c,e = 0"]


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("us.pawns@d4 = 1", "we have a pawn on d4"),
        ("them.pawns@c,e = 0", "they have no pawns on files c,e"),
        ("them.pawns@c = 0 and them.pawns@e = 0", "they have no pawns on files c,e"),
        ("them.pawns@c = 0 and us.pawns@e = 0", "they have no pawns on file c and we have no pawns on file e"),
        ("us.king@a-c", "our king is on files a-c"),
        ("not opposite_bishops", "there are no opposite bishops"),
        ("us.material - them.material <= -2", "we are at least 2 down in material"),
        (
            "us.king_distance@them.knights - them.king_distance@them.knights <= -2",
            "our king's distance from their knight, less their king's distance from their knight, is at most -2",
        ),
        ("us.pawns@a-d > them.pawns@a-d", "we are ahead in pawns on the queenside"),
        ("us.knights > them.bishops", "the number of our knights, less the number of their bishops, is at least 1"),
        ("us.rooks > them.rooks", "we are ahead in rooks"),
        ("phase > 4 and phase < 9", "the phase is 5 to 8 of 24"),
        ("KRP v KR", "we have rook and pawn against rook"),
        ("KRB*P+ v KNP*", "the pieces are rook (or more bishops) against knight and we have a pawn"),
        ("them.king_distance@h8 <= 1", "their king is on or next to h8"),
        ("open_files@them.king_zone or us.queens", "there is an open file near their king or we have a queen"),
    ],
)
def test_tests_are_put_into_words(test, words):
    assert formula_words(parse_test(test).formula) == words


def test_every_feature_is_written_as_it_is_read():
    for name in FEATURE_NAMES:
        for places in ("", "@d4,e5", "@a-c,h", "@5-7", "@light", "@them.king_zone", "@b@us.pawns"):
            try:
                feature = parse_feature(name + places)
            except ValueError:
                continue
            assert parse_feature(feature_text(feature)) == feature


def test_the_quick_ordinary_samples_measure_as_their_boards_do():
    slow = measure_samples(from_boards(ordinary_positions()), PROFILE_FEATURES)
    assert np.array_equal(measure_samples(ordinary_samples(), PROFILE_FEATURES), slow)


def test_the_catalogues_give_ranges_and_examples(handcrafted):
    for entry in run_json("features", "us.passed_pawns", "phase"):
        assert (
            measure_boards([(chess.Board(entry["example"]), True)], [parse_feature(entry["name"])])
            >= entry["range"][1]
            > 0
        )
    (mobility,) = run_json("components", "Mobility")
    lines = {
        line["name"]: line["score"]
        for line in run_json("explain", mobility["example"], "--base", "handcrafted")["lines"]
    }
    assert mobility["range"][0] < 0 < mobility["range"][1] <= lines["mobility"]
    assert "did you mean phase" in refusal("features", "phas")


def test_explain_gives_answers_the_baseline_and_why_not():
    found = run_json("explain", ISOLANI, "--base", "starter", "--case", "rook-ending")
    assert found["handcrafted"]["score"] == run_json("explain", ISOLANI, "--base", "handcrafted")["score"]
    assert found["answers"]["white"] and not found["case"]["retrieved"] and found["case"]["failed"][0]["tests"]
    assert (
        "queens = 0 fails: queens is 2" in run("explain", ISOLANI, "--base", "starter", "--case", "rook-ending").stdout
    )
    assert "is retrieved here" in run("explain", ISOLANI, "--base", "starter", "--case", "isolated-queens-pawn").stdout
    assert "did you mean rook-ending" in refusal("explain", ISOLANI, "--base", "starter", "--case", "rook-endin")


def test_versus_compares_the_ends_of_two_lines():
    found = run_json("explain", ISOLANI, "--base", "handcrafted", "--move", "Bxe6", "--versus", "Re1", "--nodes", 3000)
    assert (found["preferred"], found["move"]["pv"][0], found["versus"]["pv"][0]) == ("Re1", "c4e6", "f1e1")
    assert found["differences"]["material"] + found["differences"]["imbalance"] < -50
    gap = found["move"]["end"]["score"] - found["versus"]["end"]["score"]
    assert sum(found["differences"].values()) == pytest.approx(gap, abs=2)


def test_nearest_retrieval_agrees_with_scikit_learn():
    base = load_base("starter")
    evaluator = Evaluator(base, "nearest")
    known = [
        (b.transform(chess.flip_horizontal) if wing else b, c.side)
        for c in base.cases
        for wing in range(1 + c.mirror)
        for b in c.positions
    ]
    owners = [case for case in base.cases for _ in range((1 + case.mirror) * len(case.positions))]
    values = measure_boards(known, PROFILE_FEATURES)
    reference = NearestNeighbors(n_neighbors=1, metric="manhattan").fit(profiles(base, values).astype(int))
    for board in ordinary_positions()[:4]:
        own = profiles(base, measure_boards([(board, True), (board, False)], PROFILE_FEATURES)).astype(int)
        gaps, rows = reference.kneighbors(own)
        nearest = abs(profiles(base, values).astype(int) - own[0]).sum(axis=1) == gaps[0, 0]
        cases = run_json("explain", board.fen(), "--base", "starter", "--retrieval", "nearest", "--nodes", 1)["cases"]
        assert nearest[rows[0, 0]] and {owners[row].name for row in np.flatnonzero(nearest)} & set(cases)
    assert evaluator.score(board) == evaluator.score(board.mirror())


def test_impact_counts_overlaps_and_warns(tmp_path):
    cases = {
        "keen": case_text(when=WHEN, body='[us]\nmobility = "200%"'),
        "wide": case_text(when=WHEN[:1], body='[us]\nmobility = "150%"'),
        "steep": case_text(when=["us.knights@f3"], body="bonus = 300"),
        "lost": case_text(ROOK_ENDING, ["KRP+ v KRP+"], '[us]\nspace = "200%"'),
        "last": case_text(ROOK_ENDING, ["KRP+ v KRP+"], head='function = "handcrafted"\npriority = 5'),
        "rare": case_text("k7/8/8/8/8/8/QQQ5/7K b - - 0 1".replace("QQQ5", "2QQQ3"), ["us.queens = 3"], "bonus = 1"),
    }
    write_base(tmp_path, **cases)
    found = {
        name: run_json("impact", name, "--base", tmp_path, "--nodes", 300, "--first", 400, "--games", 2)
        for name in cases
    }
    assert all(each["moved_outside"] == 0 for each in found.values())
    assert 0 < found["keen"]["share"] < found["wide"]["share"] and found["keen"]["changed_moves"]
    assert found["keen"]["overlaps"][0]["together"] == ["our mobility: 200% of 150% is 300%"]
    for name, warning in (("steep", "cliff"), ("lost", "overridden by last"), ("rare", "never retrieved")):
        assert warning in " ".join(found[name]["warnings"])
    (tmp_path / "s.epd").write_text(f"{ISOLANI}\n{ROOK_ENDING}")
    assert (
        run_json("impact", "keen", "--base", tmp_path, "--sample", tmp_path / "s.epd", "--nodes", 100, "--games", 2)[
            "share"
        ]
        == 0.5
    )


def test_a_suggested_command_adds_the_case_with_that_scope(tmp_path):
    flags = ("--position", chess.Board(ISOLANI).mirror().fen(), "--side", "black", "--base", write_base(tmp_path))
    found = run_json("case", "suggest", *flags)
    run(*shlex.split(found["command"])[1:])
    (case,) = load_base(tmp_path).cases
    assert [test.text for test in case.tests] == found["when"] and case.side == chess.BLACK


def test_a_suggested_scope_takes_the_examples_and_leaves_out_the_others(tmp_path):
    examples, other = [ISOLANI, ISOLANI.replace("PP3PPP", "1P3PPP")], ISOLANI.replace("2n1pn2", "2n2n2")
    when = run_json("case", "suggest", *(f"--position={fen}" for fen in examples), "--unlike", other)["when"]
    evaluator = evaluator_for(tmp_path, case=case_text(examples, when))
    assert not any(match.us for match in evaluator.matches(chess.Board(other)))


def test_expectations_pass_and_fail(tmp_path):
    good = '[[expect]]\ncase = "a"\navoid = ["Bxe6"]\nscore = [-200, 200]\nnodes = 2000\n'
    good += f'[[expect]]\nposition = "{ROOK_ENDING}"\nscore = [0, 900]'
    bad = f'[[expect]]\nposition = "{ROOK_ENDING}"\ncase = "a"\nbest = "Ra4"\nscore = [900, 999]\nnodes = 1'
    write_base(tmp_path, a=case_text(when=WHEN, body=good), b=case_text(when=WHEN, body=bad.replace("Ra4", "g4")))
    assert run_json("case", "test", "a", "--base", tmp_path) == {"total": 2, "passed": 2, "failures": [], "fragile": []}
    said = refusal("case", "test", "--base", tmp_path, stream="stdout")
    assert all(part in said for part in ("retrieved none", "expected g4", "from 900 to 999", "Passed 2 of 3"))


@pytest.mark.parametrize(
    "hint", ['extend = ["checks", "recaptures", "passed_pawns"]', 'target = ["king"]', 'target = ["trapped_piece"]']
)
def test_hints_change_the_search_within_a_bound(tmp_path, handcrafted, hint):
    hinted = evaluator_for(tmp_path, case=case_text(when=["us.king"], body=f"[search]\n{hint}"))
    plain, changed = (
        sum(Searcher(each, 1).search(board, Limits(depth=7)).nodes for board in ordinary_positions()[:12])
        for each in (handcrafted, hinted)
    )
    assert plain != changed < 5 * plain


def test_the_index_lists_an_authors_cases_before_the_known_endings_and_counts_both(tmp_path):
    endings = {f"e{n}": case_text(ROOK_ENDING, ["pawns >= 1", "queens = 0"], 'ending = "unclear"') for n in range(6)}
    base = write_base(tmp_path, **endings, mine=case_text(ROOK_ENDING, ["queens = 0"]))
    said = run("index", "--base", base).stdout
    assert "has 1 authored case, and 6 about known endings." in said and ": mine, e0, e1, e2, 3 more cases" in said


def test_explain_takes_a_cases_title_and_says_when_a_failed_test_is_mirrored(tmp_path):
    base = write_base(tmp_path, iqp=case_text(ISOLANI, ["us.pawns@d4"], 'title = "The isolani"\nmirror = true'))
    said = run("explain", "startpos", "--base", base, "--case", "The isolani", "--nodes", 100).stdout
    assert "It asks that we have a pawn on e4, but the mirror image of us.pawns@d4 fails: us.pawns@e4 is 0" in said
