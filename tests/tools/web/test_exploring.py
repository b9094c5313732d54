"""Moving, annotating and keeping games, in a browser."""

import io
import re

import chess
import chess.pgn
import chess.syzygy
import pytest
from browsing import (
    ANNOTATED,
    BLUNDERS,
    at,
    button,
    centre,
    click,
    delayed,
    downloaded,
    drag,
    dropped,
    expect,
    load,
    moves,
    opened,
    press,
    saved_games,
    square,
    tab,
    type_move,
)
from support import ISOLANI, wait_until


def test_moves_by_drag_click_keys_and_typing(page):
    page.get_by_label("Engine").check()
    drag(page, "e2", "e4")
    at(page, "4P3/8/PPPP1PPP/RNBQKBNR b")
    click(page, "e7")
    click(page, "e6")
    at(page, "pppp1ppp/4p3")
    expect(page.locator("#heading")).to_contain_text("French")
    page.keyboard.press("ArrowLeft")
    at(page, "pppppppp/8/8/4P3")
    type_move(page, "c5")
    moves(page, "1. e4 e6 1... c5")
    square(page, "g1").focus()
    for key in ("Enter", "Shift+ArrowUp", "Shift+ArrowUp", "Shift+ArrowLeft", "Enter"):
        page.keyboard.press(key)
    moves(page, "1. e4 e6 1... c5 2. Nf3")
    expect(page.locator("#lines .line")).to_have_count(3)
    expect(page.locator("#depth")).to_contain_text("Depth")
    page.keyboard.press("f")
    expect(page.locator("#squares button").first).to_have_attribute("data-square", "h1")
    page.get_by_label("Engine").uncheck()
    expect(page.locator("#lines")).to_be_empty()


def test_promotion_is_chosen_at_the_pawn_in_its_own_colour(page):
    load(page, "8/P6k/8/8/8/8/1K5p/8 b - - 0 1")
    at(page, "8/P6k")
    drag(page, "h2", "h1")
    expect(page.locator("#promotion piece.black")).to_have_count(4)
    assert centre(page.get_by_role("button", name="queen", exact=True)) == pytest.approx(
        centre(square(page, "h1")), abs=3
    )
    press(page, "knight")
    at(page, "1K6/7n")


def test_bad_input_is_answered_beside_its_field_and_kept(page):
    load(page, "1. e4 <b>e9</b>")
    expect(page.locator("form[data-do=load] .error")).to_contain_text("e9")
    expect(page.get_by_label("FEN or PGN")).to_have_value("1. e4 <b>e9</b>")
    expect(page.locator(".error b")).to_have_count(0)


def test_a_file_of_games_comes_in_and_goes_out_whole(page, tmp_path):
    (tmp_path / "two.pgn").write_bytes((ANNOTATED + "\n" + BLUNDERS.replace("Ann", "Second")).encode("cp1252"))
    tab(page, "games")
    page.locator("#open-file").set_input_files(tmp_path / "two.pgn")
    expect(page.locator("#game-list")).to_contain_text("Second - Bob")
    expect(page.locator("#moves")).to_contain_text("Best <b>by</b> test")
    written, given = (chess.pgn.read_game(io.StringIO(text)) for text in (downloaded(page), ANNOTATED))
    assert str(written) == str(given) and not written.errors


def test_every_change_of_a_game_can_be_undone(page):
    load(page, "1. a3 a6 (1... b6 2. b3) 2. h3")
    page.locator("#moves").get_by_text("b6").click()
    press(page, "Promote")
    moves(page, steps := "1. a3 b6 1... a6 2. h3 2. b3")
    page.get_by_label("Comment").fill("Why {not}? [%clk 9]")
    press(page, "!?")
    expect(page.locator("#moves")).to_contain_text("b6!? Why (not)? [ %clk 9]", use_inner_text=True)
    drag(page, "b2", "b4", "right")
    wait_until(lambda: "[%cal Gb2b4]" in downloaded(page))
    click(page, "e4")
    assert "[%cal Gb2b4]" in downloaded(page)
    press(page, "Delete")
    moves(page, "1. a3 a6 2. h3")
    for _ in range(4):
        press(page, "Undo")
    moves(page, steps)
    press(page, "Redo")
    expect(page.locator("#moves")).to_contain_text("Why (not)?")


def test_a_comment_stays_with_its_move_when_play_goes_on(page):
    load(page, "1. g3 g6 2. Bg2 { Kept } Bg7")
    page.locator("#moves").get_by_text("g6").click()
    at(page, "RNBQKBNR w")
    page.get_by_label("Comment").press_sequentially("Why g6")
    drag(page, "f1", "g2")
    expect(page.get_by_label("Comment")).to_have_value("Kept")
    page.get_by_label("Comment").press_sequentially(" too")
    wait_until(lambda: "too" in page.locator("#moves").inner_text())
    page.reload()
    assert re.search(r"g6 \{ Why g6 \} 2\. Bg2 \{ (Kept too|tooKept) \}", downloaded(page))


def test_two_tabs_add_to_one_game_and_neither_undoes_the_other(page, address):
    load(page, "1. h4 h5")
    moves(page, "1. h4 h5")
    other = opened(page.context, address)
    type_move(other, "g3")
    type_move(page, "a4")
    moves(other, "1. h4 h5 2. g3 2. a4")
    press(other, "Undo")
    expect(other.locator(".error")).to_contain_text("another tab")
    moves(page, "1. h4 h5 2. g3 2. a4")


def test_a_request_whose_answer_is_dropped_is_sent_again_and_done_once(page):
    page.route("**/do/move", lambda route: (route.fetch(), route.abort()), times=1)
    drag(page, "g1", "f3")
    moves(page, "1. Nf3")
    expect(page.locator(".error")).to_have_count(0)


def test_setting_up_keeps_the_turn_the_rights_and_the_game(page):
    load(page, "1. e4 d5 2. exd5 Qxd5 3. Ke2")
    press(page, "Set up")
    press(page, "Done")
    moves(page, "1. e4 d5 2. exd5 Qxd5 3. Ke2")
    press(page, "Set up")
    drag(page, page.get_by_role("button", name="white pawn", exact=True), "a4")
    press(page, "black pawn")
    click(page, "h5")
    press(page, "Done")
    at(page, "3q3p/P7/8/PPPPKPPP/RNBQ1BNR b kq")
    expect(page.locator("#game-list")).to_contain_text("e4 d5 exd5")
    expect(page.locator("#heading")).not_to_contain_text("Chess960")


def test_reasons_light_their_squares_and_a_precedent_opens_beside_the_game(page):
    page.get_by_label("Engine").check()
    load(page, "1. e4 e6 2. d4 d5 3. e5 c5 4. c3 Nc6 5. Nf3 Qb6")
    tab(page, "why")
    page.locator(".reason", has_text="French chain. For White").hover()
    expect(page.locator("square.lit").first).to_be_visible()
    page.locator("#precedents button").first.click()
    press(page, "Forward in the precedent")
    expect(page.locator("#beside-move")).to_contain_text("6.")
    moves(page, "1. e4 e6 2. d4 d5 3. e5 c5 4. c3 Nc6 5. Nf3 Qb6")
    click(page, "a2")  # the best move is by this pawn, so it has a good square
    expect(page.locator("#belonging")).to_contain_text("a turquoise square costs 0.2 pawns at most")
    expect(page.locator("square.good").first).to_be_visible()
    click(page, "a2")
    expect(page.locator("#belonging")).to_be_empty()
    expect(page.locator("square.good:visible")).to_have_count(0)
    with delayed(page, "analyse"):
        type_move(page, "a3")
        expect(page.locator("#why")).to_have_css("opacity", "0.5")
    expect(page.locator("#why")).to_have_css("opacity", "1")


def test_moves_and_a_comment_are_typed_ahead_of_their_answers(page):
    with delayed(page, "move"):
        page.get_by_label("Type a move").click()
        page.keyboard.type("c4\nc5\nNc")
        page.get_by_label("Comment").click()
        page.keyboard.type("Symmetr")
    at(page, "2p5/2P5")
    page.keyboard.type("ical")
    moves(page, "1. c4 c5 Symmetrical")
    expect(page.get_by_label("Type a move")).to_have_value("Nc")


@pytest.mark.parametrize("pace", [0, 60])
def test_no_move_is_played_after_a_refused_one(page, pace):
    (box := page.get_by_label("Type a move")).click()
    page.keyboard.type("e4\ne5\nNf3\nNc6\nBb6\na6\nBa4\nNf6\nd3\nd6\n", delay=pace)
    expect(box).to_have_value("Bb6 a6 Ba4 Nf6 d3 d6 ")
    press(page, "Flip")
    expect(page.locator("#squares button").first).to_have_attribute("data-square", "h1")
    expect(page.locator(".error")).to_contain_text("Bb6")
    moves(page, "1. e4 e5 2. Nf3 Nc6")
    type_move(page, box.input_value().replace("Bb6", "Bb5") + "Ke9")
    moves(page, "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. d3 d6")
    expect(box).to_have_value("Ke9 ")
    load(page, "1. h4")
    expect(box).to_have_value("")
    expect(page.locator(".error")).to_have_count(0)


def test_a_name_is_saved_as_it_is_typed_and_leaving_is_questioned_while_a_move_is_on_its_way(page, games):
    is_questioned = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    with delayed(page, "move"):
        page.get_by_label("Type a move").press_sequentially("b3\n")
        assert page.evaluate(is_questioned)
    moves(page, "1. b3")
    page.get_by_text("Names, result").click()
    page.locator("#tag-Event").press_sequentially("Winter Open")
    expect(page.locator("#heading .kept")).to_be_visible()
    assert any('[Event "Winter Open"]' in text for text in saved_games(games))
    assert not page.evaluate(is_questioned)
    with dropped(page, "tags"), page.expect_response("**/do/view"):
        page.keyboard.press("Tab")
    expect(page.locator("#unsaved")).to_be_empty()


def test_a_comment_whose_save_failed_stays_with_its_own_game(page, games):
    load(page, "1. f4 f5")
    with dropped(page, "comment"):
        page.get_by_label("Comment").fill("Only here")
        expect(page.get_by_label("What was not saved")).to_have_value("Only here")
        expect(page.locator("#heading small:visible").first).to_have_text("your text is not saved")
        expect(page.locator("#unsaved")).to_contain_text("The comment on f5 in the game")
        # Leaving the field tries the save again. The view waits its turn, so by then every try has failed.
        with page.expect_response("**/do/view"):
            page.keyboard.press("Tab")
        expect(page.get_by_label("Comment")).to_have_value("")
    load(page, "1. f4 f5 2. b4")
    page.get_by_label("Comment").press_sequentially("Other")
    press(page, "Save it there")
    expect(page.locator("#unsaved")).to_be_empty()
    moves(page, "1. f4 f5 2. b4 Other")
    assert [text.splitlines()[-1] for text in map(str.strip, saved_games(games)) if "Only here" in text] == [
        "1. f4 f5 { Only here } *"
    ]


def test_a_double_click_deletes_one_thing_and_arrow_keys_leave_the_mark_alone(page, games):
    for text in ("1. g4 a5", "1. g4 a6", "1. g4 b6 2. h4 c6"):
        load(page, text)
    button(page, "Delete").click(click_count=2, delay=120)
    press(page, "!")
    page.keyboard.press("ArrowLeft")
    at(page, "6P1/8/PPPPPP1P")
    moves(page, "1. g4 b6 2. h4!")
    count = len(saved_games(games))
    page.locator("[data-do=delete_game]").first.click(click_count=2, delay=120)
    with page.expect_response("**/do/flip"):
        press(page, "Flip")
    assert len(saved_games(games)) == count - 1


def test_a_pasted_position_is_kept_and_back_returns_from_a_precedent(page):
    page.get_by_label("Engine").check()
    load(page, ISOLANI)
    expect(page.locator("#game-list")).to_contain_text(ISOLANI)
    tab(page, "why")
    page.locator("#precedents button").first.click(delay=400)
    expect(page.locator("#beside")).to_be_visible()
    page.get_by_label("Engine").uncheck()
    page.locator("#beside-title").click()
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#beside-move")).to_have_text(re.compile(r"1\. \w+"))
    press(page, "On the big board")
    at(page, " b KQkq")
    tab(page, "play")
    page.go_back()
    at(page, ISOLANI)
    expect(page.locator("[data-tab=why]")).not_to_have_attribute("hidden", "")
    page.go_forward()
    at(page, " b KQkq")


def test_an_engine_line_after_the_end_leaves_the_game_and_its_result(page):
    page.get_by_label("Engine").check()
    load(page, "1. d4 d5 2. Bf4 1-0")
    page.locator("#lines .line[data-of*=' b KQkq']").first.click()
    expect(page.locator("#moves .aside button")).to_have_count(1)
    page.get_by_label("Engine").uncheck()
    game = chess.pgn.read_game(io.StringIO(downloaded(page)))
    assert (game.end().ply(), game.headers["Result"]) == (3, "1-0")
    press(page, "0-1")
    expect(page.locator("#moves > b")).to_have_text("0-1")
    press(page, "Promote")
    expect(page.locator("#moves .aside, #moves > b")).to_have_count(0)


def test_a_file_is_read_again_in_the_encoding_that_is_typed(page, games, tmp_path):
    name = "Dvo\u0159\u00e1k"
    (tmp_path / "czech.pgn").write_bytes(f'[White "{name}"]\n\n1. e3 *\n'.encode("cp1250"))
    (games / "own.pgn").write_bytes(f'[Event "Own"]\n[Black "{name}"]\n\n1. d3 *\n'.encode("cp1250"))
    tab(page, "games")
    page.locator("#open-file").set_input_files(tmp_path / "czech.pgn")
    page.locator("#load-note").get_by_label("Encoding").fill("cp1250")
    page.keyboard.press("Enter")
    expect(page.locator("#heading")).to_contain_text(f"{name} - ?")
    page.locator("[data-do=open_game][data-game=own]").click()
    page.locator("#decoding").get_by_label("Encoding").fill("cp1250")
    page.keyboard.press("Enter")
    expect(page.locator("#heading")).to_contain_text(f"? - {name}")
