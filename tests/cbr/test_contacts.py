"""Learned cases about two pieces."""

from dataclasses import replace

import chess
import numpy as np
import pytest
from precedent.casebase.formats import datasets
from precedent.casebase.formats.checkpoints import Checkpoint
from precedent.casebase.formats.zips import array_bytes, parse_array, read_zip, zip_bytes
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.board.samples import from_boards
from precedent.cbr.cases.contacts import Contact, ContactCases
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.explanation import explain
from precedent.cbr.explain.themes import AUTHORED, themes_of
from precedent.cbr.explain.words.contacts import contact_words
from precedent.cbr.index.measuring import find_contacts, passing_each
from precedent.cbr.revision.scoring import static_scores
from precedent.cbr.scopes.grammar import formula_of, parse_test
from precedent.tools.training import pipeline
from support import FROZEN, MOST_MOVES, case_text, refusal, run, run_json, write_base

PIN = chess.Board("rnbqkb1r/ppp2ppp/4pn2/3p2B1/2PP4/2N5/PP2PPPP/R2QKBNR b KQkq - 3 4")
PINNING = "bishop-g5_attacks_knight-f6+turn_theirs"
PLANTED = "knight-f3_defends_pawn-h2+turn_ours"
LEARN = ("--contacts", "--base", FROZEN, "--cases", 100, "--passes", 4)


def contacts_in(evaluator, boards):
    """By view."""
    _, _, keys, starts = find_contacts(evaluator.state, from_boards(boards))
    return [list(map(Contact.of, own.tolist())) for own in np.split(keys, starts[1:-1])]


def test_contacts_are_what_pieces_bear_on_and_how_they_stand(handcrafted):
    white, black = contacts_in(handcrafted, [PIN])
    of_bishop = {each.name: contact_words(each, chess.WHITE) for each in white if each.square == chess.G5}
    assert of_bishop == {
        PINNING: "White's bishop on g5 bears on Black's knight on f6, with Black to move",
        "bishop-g5_safe_loose+turn_theirs": "White's bishop on g5 is not attacked, and is not defended, "
        "with Black to move",
    }
    knight = next(each for each in black if each.name == "knight-f3_hit-by-minor_held-by-pawn+turn_ours")
    assert contact_words(knight, chess.BLACK).startswith("Black's knight on f6 is attacked by a minor piece")


def test_a_contact_is_found_just_where_its_tests_hold(handcrafted):
    rooks = chess.Board("7k/8/8/8/8/R7/R5p1/RRRRRRRK w")
    boards = [*ordinary_positions()[:60], chess.Board(MOST_MOVES), rooks]
    views = contacts_in(handcrafted, boards)
    formulas = {each: formula_of(map(parse_test, each.tests)) for own in views for each in own}
    holds = passing_each(formulas.values(), from_boards(boards))
    assert len({each.name for each in formulas}) == len(formulas) > 500
    for contact, formula in formulas.items():
        assert holds[formula].ravel().tolist() == [own.count(contact) for own in views], contact.name


@pytest.fixture(scope="module")
def planted(played, tmp_path_factory):
    folder, samples = tmp_path_factory.mktemp("contacts"), datasets.read_samples([played])
    when = ["us.knights@f3", "us.pawns@h2", "us.to_move"]
    secret = write_base(folder / "secret", FROZEN, guard=case_text("1. Nf3 d5", when, head="bonus = 60"))
    samples["score"] = static_scores(Evaluator(load_base(secret)), samples).clip(-3000, 3000)
    datasets.open_dataset(folder / "data", {})
    datasets.write_shard(folder / "data", 0, samples)
    return folder / "data"


@pytest.fixture(scope="module")
def learned(planted):
    result = run_json("learn", planted, "--out", planted.parent / "learned", *LEARN)
    assert result["held_out_loss"] < 0.5 * result["base_held_out_loss"]
    return planted.parent / "learned"


def test_learning_finds_the_contact_planted_in_its_data_and_leaves_the_patterns(learned):
    cases, before = load_base(learned).learned, load_base(FROZEN).learned
    assert cases.contacts.pattern(cases.contacts.settings["bonus"].argmax()).name == PLANTED
    assert (cases.settings == before.settings).all() and len(cases.contacts) <= 100
    shown = run_json("case", "show", PLANTED, "--base", learned)
    assert shown["when"] == ["us.knights@f3", "us.pawns@h2", "us.to_move"] and shown["games"] and shown["origin"]
    found = run_json("explain", shown["positions"][0], "--base", learned, "--case", PLANTED, "--nodes", 1)
    assert found["case"]["retrieved"] and found["contacts"][0]["case"] == PLANTED
    assert len(run_json("case", "list", "--base", learned)) == cases.case_count


def test_stopped_learning_resumes_to_the_same_contacts(planted, learned, tmp_path, monkeypatch):
    real = Checkpoint.write

    def write_then_stop(checkpoint, arrays):
        real(checkpoint, arrays)
        raise KeyboardInterrupt

    monkeypatch.setattr(pipeline, "_WORK_A_CHECKPOINT", 1 << 30)
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "write", write_then_stop)
        refusal("learn", planted, "--out", tmp_path, *LEARN)
    assert "Resuming" in run("learn", planted, "--out", tmp_path, *LEARN).stderr
    assert (tmp_path / "learned.npz").read_bytes() == (learned / "learned.npz").read_bytes()


def test_contacts_need_patterns_beneath_them(planted, tmp_path):
    assert "has no learned patterns" in refusal("learn", planted, "--contacts", "--out", tmp_path)
    assert "cannot go with" in refusal("learn", planted, *LEARN, "--refine", "--out", tmp_path)
    assert "may have 100,000 in all" in refusal("learn", planted, *LEARN[:3], "--cases", 99_999, "--out", tmp_path)


def test_a_copy_scores_the_same_and_a_removal_takes_away_just_the_bonus(learned, tmp_path):
    original, boards = Evaluator(load_base(learned)), ordinary_positions()[:150]
    copied, removed = write_base(tmp_path / "copied", learned), write_base(tmp_path / "removed", learned)
    run("case", "copy", PLANTED, "guard", "--base", copied)
    run("case", "remove", PLANTED, "--base", removed)
    copied, removed, met = Evaluator(load_base(copied)), Evaluator(load_base(removed)), 0
    for board in boards:
        assert copied.score(board) == original.score(board) == original.score(board.mirror())
        was, now = explain(original, board), explain(removed, board)
        bonus = sum(match.bonus for match in was.contacts if match.contact.name == PLANTED)
        assert abs(now.lines[-1].score) < 1.1 and abs(was.lines[-1].score) < 1.1
        assert abs(next(theme.score for theme in themes_of(was) if theme.name == AUTHORED)) < 1e-6
        assert (was.net["piece_defence"] - now.net["piece_defence"]) * (1 if board.turn else -1) == pytest.approx(bonus)
        assert bonus or removed.score(board) == original.score(board)
        met += bool(bonus)
    assert met > 5


def test_the_score_gains_each_contact_that_is_listed(learned):
    base = load_base(learned)
    bare = Evaluator(replace(base, learned=base.learned.with_contacts(ContactCases())))
    for board in ordinary_positions()[:50]:
        found, without = explain(Evaluator(base), board), explain(bare, board)
        added = sum(found.net[name] - without.net[name] for name in ("piece_attacks", "piece_defence"))
        assert added == pytest.approx(sum(each.bonus * (1 if each.us else -1) for each in found.contacts))


@pytest.mark.parametrize(
    ("field", "value"), [("key", -1), ("key", 1 << 19), ("key", 15), ("key", 39), ("bonus", -32768)]
)
def test_damaged_contacts_are_refused(learned, tmp_path, field, value):
    files = read_zip(learned / "learned.npz")
    contacts = parse_array(files["contacts.npy"]).copy()
    contacts[field][-1 if value == 1 << 19 else 0] = value
    (tmp_path / "learned.npz").write_bytes(zip_bytes(files | {"contacts.npy": array_bytes(contacts)}))
    (tmp_path / "base.toml").write_text("format = 1\n")
    assert "the learned cases are damaged" in refusal("case", "list", "--base", tmp_path)
