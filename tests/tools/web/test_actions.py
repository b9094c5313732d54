"""What the board's actions do to games and cases. These tests ask its server directly, without a browser."""

import base64
import mimetypes
import re

import chess
import chess.pgn
import pytest
from asking import FakePage
from precedent.casebase.formats import learned
from precedent.tools.web import library
from precedent.tools.web.notices import sentence
from support import ISOLANI, MATE_IN_ONE, case_text, write_base


@pytest.fixture
def act(tmp_path):
    beneath = write_base(tmp_path / "beneath", inherited=case_text(when=["us.pawns@d4"], body="bonus = 5"))
    page = FakePage(write_base(tmp_path / "mine", beneath), tmp_path / "games")
    yield page
    page.shared.close()


def own_cases(tmp_path):
    return sorted(path.stem for path in tmp_path.glob("mine/cases/*.toml"))


def test_moves_after_the_end_are_side_lines_and_the_review_stays(act):
    act("load", text="1. e4 e5 2. Nf3 1-0")
    act("review")
    act.finished("review")
    for moves in (["Nc6", "Bb5"], ["d6"]):
        act("go", ply=3)
        for move in moves:
            shown = act("move", move=move)["html"]["moves"]
    assert re.findall(r'data-turns="([^"]*)" data-ply="4"', shown) == [" 3:0", " 3:1"]
    assert "2. Nf3 ( 2. Nf3 Nc6 ( 2... d6 ) 3. Bb5 ) 1-0" in act("export")["pgn"]["text"]
    assert "graph" in act("reviewed")["html"]["review-result"]
    act("step", where="start")
    assert len(act("step", where="end")["state"]["path"]) == 3


def test_a_result_goes_with_the_moves_that_led_to_it(act):
    act("load", text='[Termination "Normal"]\n\n1. f3 e5 2. g4 (2. e4) Qh4# 0-1')
    assert "its result is 0-1" in act("result", result="1-0")["error"]
    act("go", ply=3, turns="2:1")
    act("promote")
    assert act.game().headers["Result"] == "*" and "Termination" not in act.game().headers
    act("result", result="1/2-1/2")
    act("go", ply=4, turns="2:1")
    act("delete_move")
    assert act.game().headers["Result"] == "1/2-1/2"


def test_a_line_of_analysis_is_not_played_in_another_position(act):
    act("move", move="e4")
    act("move", move="e5")
    act("move", move="g1f3", of=chess.STARTING_FEN)
    assert act.state["path"] == ["e2e4", "e7e5"]


def test_a_set_up_is_chess960_only_if_that_is_asked_for(act):
    fen = "rk5r/8/8/8/8/8/8/RK5R w KQkq - 0 1"
    answer = act("set_up", fen=fen)
    assert not answer["board"]["chess960"] and "do not allow those castling rights" in answer["html"]["status"]
    assert "Chess960" in act("set_up", fen=fen, chess960="yes")["html"]["heading"]


@pytest.mark.parametrize(
    "tag", ['Site "https://lichess.org/study/x"', f'FEN "{chess.STARTING_FEN.replace("Q", "1", 1)}"']
)
def test_a_study_opens_at_its_question(act, tag):
    assert act("load", text=f"[{tag}]\n\n1. e4 e5 *")["state"]["path"] == []


def test_a_list_reads_only_the_games_shown_and_a_search_reads_each_once(tmp_path, monkeypatch):
    for number in range(250):
        (tmp_path / f"{number}.pgn").write_text(f'[White "Player {number}"]\n\n1. e4 *\n')
    read, entry = [], library._entry
    monkeypatch.setattr(library, "_entry", lambda path: read.append(path) or entry(path))
    games = library.Library(tmp_path)
    monkeypatch.setattr(library, "_TITLES_AT_ONCE", 150)
    assert games.listed([], 10).total == 250 and len(read) == 10
    assert games.listed(["player"], 10).unread == 90
    for _ in range(2):
        assert [game.name for game in games.listed(["player", "249"], 10).games] == ["249"] and len(read) == 250
        games = library.Library(tmp_path)  # as after a restart


def test_a_second_review_is_not_ignored(act):
    act("load", text="1. Nf3 Nf6 2. Ng1 Ng8 " * 40)
    act("review")
    act("load", text="1. d4 d5")
    act("review")
    act.finished("review")
    assert "graph" in act("reviewed")["html"]["review-result"]


def test_a_report_takes_the_file_and_the_pasted_games_and_tells_of_those_unread(act):
    file = base64.b64encode(b'[White "Ann"]\n\n1. e4 e5 *\n\n[White "Ann"]\n\n1. e4 e9 *\n').decode()
    act("report", player="Ann", games='[Black "Ann"]\n\n1. d4 d5 *', file=file, **{"file-name": "a.pgn"})
    act.finished("report")
    page = act("reported")["html"]["report-result"]
    assert "2 games from a.pgn and the pasted text" in page and "1 game could not be read: in game 2" in page


def test_a_case_without_tests_is_renamed_and_copied_and_shares_its_position(act, tmp_path):
    act("load", text=ISOLANI)
    act("new_draft")
    for name in ("first", "second"):
        act("save", name=name)
    assert own_cases(tmp_path) == ["second"] and "when" not in act.draft["text"]
    for action, fields in (("open_draft", {"case": "second", "copy": "yes"}), ("new_draft", {})):
        act(action, **fields)
        assert "Saved" in act("save")["html"]["draft-note"] and "when" in act.draft["text"]
    assert own_cases(tmp_path) == ["my-case", "second", "second-copy"]
    for _ in range(3):
        act("undo_edit")
    assert own_cases(tmp_path) == ["first"] == [act.draft["name"]]


def test_no_case_is_replaced_unseen_or_counted_twice(act, tmp_path):
    act("open_draft", case="inherited")
    assert "both would apply" in act("save", name="other")["error"]
    act("save")
    act("new_draft")
    offer = act("save", name="inherited")["html"]["draft-note"]
    assert "already a case called inherited" in offer and "bonus = 5" in offer
    (path := tmp_path / "mine/cases/inherited.toml").write_text(path.read_text() + "# later\n")
    offer = act("save", name="inherited", seen=re.findall(r'data-seen="(\w+)"', offer)[0])["html"]["draft-note"]
    act("save", name="inherited", seen=re.findall(r'data-seen="(\w+)"', offer)[0])
    assert "# later" in offer and "bonus" not in path.read_text()
    assert "Undid" in act("undo_edit")["html"]["draft-note"]
    assert "edited elsewhere after them" in act("undo_edit")["error"]


def test_a_trial_prices_a_preferred_move_within_one_search(act):
    act("load", text="1. e4")
    act("new_draft")
    for control, value in (("prefer", "h6"), ("margin", "150")):
        act("draft", control=control, value=value)
    act("try_draft")
    assert "Searching with the case" in act("job", panel="trial")["html"]["trial-progress"]
    price = re.findall(r"plays h6, which is preferred and costs (\d+) centipawn", act.finished("trial"))
    assert 0 < int(price[0]) <= 150


def test_the_other_side_keeps_every_test(act):
    act("new_draft")
    act.draft["text"] = case_text(when=["us.pawns@d4", "them.pawns@e6 = 1 and us.to_move"], head='side = "white"')
    before = act("draft")["html"]["sentence"]
    assert "error" not in act("draft", control="side", value="black")
    assert '["them.pawns@d4", "us.pawns@e6 = 1 and (not us.to_move)"]' in act.draft["text"]
    assert act("draft", control="side", value="white")["html"]["sentence"] == before


def test_teaching_never_reads_the_learned_cases_again(tmp_path, monkeypatch):
    act = FakePage(write_base(tmp_path / "mine", "standard"), tmp_path / "games")
    before = act.shared.base.learned
    monkeypatch.delattr(learned, "read_learned")
    act("new_draft")
    act("draft", control="bonus", value="20")
    act("save")
    assert [case.function.bonus for case in act.shared.base.cases if case.name == "my-case"] == [20]
    assert act.shared.base.learned is before
    act.shared.close()


def test_a_mate_is_never_shown_as_a_score(act):
    act("load", text=MATE_IN_ONE)
    act("lesson", goal="best", best="Ra8")
    assert "already plays Ra8#, at #1" in act.finished("lesson")
    told = [act("analyse", round=1)]
    act("move", move="Ra8")
    act("review")
    told += [act("analyse", round=1), act.finished("review"), act("reviewed")]
    act("load", text=MATE_IN_ONE)
    act("play", here="yes", side="black")
    act("reply", move="a1a8", fen=MATE_IN_ONE)
    told.append(act("why")["html"]["advice"])
    assert "#1 for White" in told[-1]
    assert not re.search(r"319\.?9\d|320\.?00", str(told))


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("it costs 90. If so, give --margin 130. Teach it with --level or --score", "teach it again with 130 as"),
        ("it finds a way out. A --teacher often allows a wider scope.", "It finds a way out."),
        ("x was made for it; change it with `precedent case edit x`, or remove it", "change it from the Cases tab,"),
    ],
)
def test_advice_names_the_boards_controls_and_no_flags(message, shown):
    assert shown in sentence(message) and "--" not in sentence(message)


def test_scripts_are_served_as_scripts_whatever_the_system_says(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    page = FakePage("handcrafted", tmp_path)
    with page.client.get("/static/page.js") as response:
        assert response.mimetype == "text/javascript"
    page.shared.close()


def test_a_base_that_the_board_made_is_offered_next_time(tmp_path):
    write_base(tmp_path / "bases/my-player")
    act = FakePage("handcrafted", tmp_path)
    assert "Use my-player" in act("watch")["html"]["base-name"]
    act("use_base", base="my-player")
    assert act("watch")["html"]["base-name"].strip() == "<p>my-player</p>"
    act.shared.close()
