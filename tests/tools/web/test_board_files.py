"""The board never loses what a user's file holds. These tests ask its server directly, without a browser."""

import base64
import errno

import pytest
from asking import FakePage
from precedent.tools.web import library

CZECH = '[White "Dvo\u0159\u00e1k, Ji\u0159\u00ed"]\n\n1. e4 {B\u00edl\u00fd m\u00e1 p\u0159evahu} e5 *\n'
PERSIAN = "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645"


@pytest.fixture
def act(tmp_path):
    yield (page := FakePage("handcrafted", tmp_path))
    page.shared.close()


def texts(folder):
    return sorted(path.read_text("utf-8") for path in folder.glob("*.pgn") if path.name != "mine.pgn")


@pytest.mark.parametrize(
    "content",
    [CZECH.encode("cp1250"), b'My best game\n\n[Event "x"]\n\n1. e4 e5 1-0\n\nLesson: castle early\n'],
    ids=["code page", "prose"],
)
def test_a_users_file_is_kept_and_its_copy_is_then_saved_in_place(act, tmp_path, content):
    (tmp_path / "mine.pgn").write_bytes(content)
    assert "saved as a copy" in act("open_game", game="mine")["html"]["heading"]
    act("move", move="Nf3")
    assert '<small class="kept">saved</small>' in act("move", move="Nc6")["html"]["heading"]
    (copy,) = texts(tmp_path)
    assert "2. Nf3 Nc6" in copy and (tmp_path / "mine.pgn").read_bytes() == content


def test_pasted_prose_is_kept_as_comments(act, tmp_path):
    act("load", text='My best game\n\n[Event "x"]\n\n1. e4 e5 1-0\n\nLesson: castle early\n')
    assert "{ My best game } 1. e4 e5 { Lesson: castle early } 1-0" in texts(tmp_path)[0]


def test_the_open_games_encoding_is_shown_and_can_be_named(act, tmp_path):
    (tmp_path / "mine.pgn").write_bytes(CZECH.encode("cp1250"))
    assert "was read as Windows-125" in act("open_game", game="mine")["html"]["decoding"]
    assert act("read_again", encoding="rot13")["field"] == "encoding"
    assert "Dvo\u0159\u00e1k" in act("read_again", encoding="cp1250")["html"]["heading"]
    assert not act("move", move="Nf3")["html"]["decoding"].strip()
    assert "p\u0159evahu" in texts(tmp_path)[0]


def test_a_chosen_file_can_be_read_again_in_another_encoding(act, tmp_path):
    chosen = {"file": base64.b64encode(CZECH.encode("cp1250")).decode(), "file-name": "czech.pgn"}
    assert "was read as Windows-125" in act("load", **chosen)["html"]["load-note"]
    act("load_again", encoding="cp1250")
    (game,) = texts(tmp_path)
    assert "Dvo\u0159\u00e1k, Ji\u0159\u00ed" in game


def test_joiners_and_paragraphs_are_kept(act, tmp_path):
    act("load", text=f'[White "{PERSIAN}"]\n\n1. e4 {{{PERSIAN} first.\n\nSecond}} *')
    game = act("view")["state"]["game"]
    act(
        "comment",
        game=game,
        at="e2e4",
        former=(former := act("view")["values"]["comment"]),
        comment=f"{former}\n\nThird",
    )
    act("tags", game=game, Black=PERSIAN)
    (game,) = texts(tmp_path)
    assert f"{PERSIAN} first.\n\nSecond\n\nThird" in game and game.count(f'"{PERSIAN}"') == 2


def test_deleted_games_of_one_name_are_all_kept(act, tmp_path):
    for text in ("1. c4 *", "1. d4 *", "1. e4 *"):
        (tmp_path / "mine.pgn").write_text(text)
        act("delete_game", game="mine")
    assert sorted(path.read_text() for path in tmp_path.glob("deleted/*")) == ["1. c4 *", "1. d4 *", "1. e4 *"]


@pytest.mark.parametrize("result", ["?", "1-0 ff", "\u00bd-\u00bd", "0-0", ""])
def test_a_game_with_an_odd_result_can_be_played_on(act, tmp_path, result):
    act("load", text=f'[Result "{result}"]\n\n1. e4 e5')
    assert act("move", move="Nf3")["state"]["path"] == ["e2e4", "e7e5", "g1f3"] and len(texts(tmp_path)) == 1


def test_what_could_not_be_saved_whole_is_refused(act, tmp_path):
    act("load", text="1. e4 e5 (1... -- 2. d4) *")
    before = texts(tmp_path)
    assert "null move" in act("delete_move")["error"] and "200 characters" in act("tags", White="x" * 201)["error"]
    assert texts(tmp_path) == before


def test_a_mate_gives_the_result_only_while_it_stands(act, tmp_path):
    act("load", text="1. f3 e5 2. g4 Qh4#")
    assert '[Result "0-1"]' in texts(tmp_path)[0]
    act("delete_move")
    assert '[Result "*"]' in texts(tmp_path)[0]


def test_an_import_on_a_full_disk_adds_nothing(act, tmp_path, monkeypatch):
    def write_two(path, content):
        if len(texts(tmp_path)) == 2:
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        path.write_bytes(content)

    monkeypatch.setattr(library, "write_bytes", write_two)
    assert "No space left" in act("load", text="1. e4 *\n1. d4 *\n1. c4 *")["error"] and texts(tmp_path) == []
