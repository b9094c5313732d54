import json

import chess
import chess.engine
import chess.variant
import pytest
from support import ISOLANI, MATE_IN_ONE, STORED
from survey import survey

import precedent


def test_load_evaluate_explain_and_search():
    base, board = precedent.load_base(), chess.Board(ISOLANI).mirror()
    found = base.explain(board)
    assert base.name == "standard" and found.cases and found.score == base.evaluate(board)
    parts = [score for name, score in found.components.items() if name != "rounding"]
    assert sum(parts) == pytest.approx(found.score.white().score(), abs=2)
    result = base.search(chess.Board(MATE_IN_ONE).mirror(), chess.engine.Limit(depth=3))
    assert (result.move.uci(), result.info["score"].black()) == ("a8a1", chess.engine.Mate(1))
    assert base.search(board, chess.engine.Limit(black_clock=0.2)).move in board.legal_moves


def test_a_case_takes_effect_at_once_and_stays(tmp_path):
    base, board = precedent.create_base(tmp_path / "mine", "handcrafted"), chess.Board(ISOLANI)
    before = base.evaluate(board).white().score()
    base.add_case("iqp", board, when=["us.pawns@d4"], settings={"bonus": 25}, note="Why not")
    for each in (base, precedent.load_base(tmp_path / "mine")):
        assert (each.evaluate(board).white().score(), each.explain(board).cases, each.case_count) == (
            before + 25,
            ["iqp"],
            1,
        )


def test_a_case_about_black_names_the_boards_squares_and_can_be_undone(tmp_path):
    base, board = precedent.create_base(tmp_path / "mine", "handcrafted"), chess.Board(ISOLANI).mirror()

    def score():
        return base.evaluate(board).black().score()

    plain = score()
    base.add_case("a", board, side=chess.BLACK, when=["us.pawns@d5"], settings={"us.knight@f6": 40})
    once = score()
    base.add_case("b", board, side=chess.BLACK, when=["us.pawns@d4"], settings={"us.knight@f3": 40}, squares="white")
    assert (once, score()) == pytest.approx((plain + 40, plain + 80), abs=5)
    assert [(base.undo(), score()) for _ in range(2)] == [("add b", once), ("add a", plain)]
    assert (base.redo(), score()) == ("add a", once)


def test_loading_announces_a_shipped_base_that_has_changed(tmp_path, caplog):
    (tmp_path / "base.toml").write_text('format = 1\nextends = "handcrafted"\nrevision = "old"\n')
    precedent.load_base(tmp_path)
    assert ["handcrafted has changed since" in message for message in caplog.messages] == [True]


def test_bad_input_raises_one_kind_of_error():
    base = precedent.load_base("handcrafted")
    for call in (
        lambda: precedent.load_base("no-such-base"),
        lambda: base.evaluate(chess.Board(None)),
        lambda: base.evaluate(chess.variant.AtomicBoard()),
        lambda: base.search(chess.Board(), chess.engine.Limit()),
        lambda: base.add_case("x", chess.Board()),
    ):
        with pytest.raises(precedent.InputError):
            call()


def test_all_that_was_released_is_still_there(monkeypatch):
    monkeypatch.setattr("precedent.tools.cli.compare._MOST_JUDGED", 1)
    # Each of these was removed on purpose, and the changelog says why.
    withdrawn = {"json review.disagreements.command", "json case suggest.achieved", "json case suggest.set"}
    withdrawn |= {f"precedent case {verb} --{flag}" for verb in ("add", "edit", "suggest") for flag in ("pgn", "move")}
    withdrawn |= {f"precedent case suggest --{flag}" for flag in ("better", "than", "level", "score", "nodes")}
    assert set(json.loads((STORED / "interface.json").read_text())) - set(survey()) == withdrawn
