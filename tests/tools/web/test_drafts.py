"""Teaching on the board, in a browser."""

import random
import re
import tomllib

import chess
import chess.pgn
import chess.syzygy
from browsing import centre, click, delayed, expect, load, once_ready, opened, press, serving, tab
from support import ISOLANI, case_text, evaluator_for, names, run, write_base

DRAWN = "8/K7/8/8/8/1Q6/5p2/6k1 w - - 0 1"  # the queen cannot beat a bishop's pawn while her king is far away


def draft_text(page):
    return page.locator("#draft-text")


def new_draft(page, fen, name):
    load(page, fen)
    tab(page, "teach")
    press(page, "Write a case by hand")
    expect(page.locator("#draft-name")).to_have_value("my-case")
    page.locator("#draft-name").fill(name)


def save(page):
    press(page, "Save")
    expect(page.locator("#draft-state")).to_have_text("Saved")


def test_the_draft_is_one_thing_and_tabs_cannot_overwrite_each_other(page, address, folder):
    new_draft(page, ISOLANI, "isolani")
    page.locator("#picking").check()
    click(page, "d4")
    expect(page.locator("#sentence")).to_contain_text("It holds when we have a pawn on d4.")
    page.locator("#controls summary").click()
    page.locator("[name=mobility]").fill("150")
    press(page, "Save")
    expect(page.locator("#draft-note")).to_contain_text("Saved isolani")
    assert "mobility counts at 150%" in run("case", "show", "isolani", "--base", folder).stdout

    other = opened(page.context, address)
    tab(other, "cases")
    other.locator("[data-do=case][data-name=isolani]").click()
    press(other, "Edit")
    expect(other.locator("[name=mobility]")).to_have_value("150")
    other.locator("#draft-text").fill(other.locator("#draft-text").input_value().replace("150%", "120%"))
    expect(other.locator("[name=mobility]")).to_have_value("120")
    press(other, "Save")
    expect(other.locator("#draft-note")).to_contain_text("Saved")
    press(page, "Save")
    expect(page.locator("#draft-note")).to_contain_text("changed elsewhere")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Undo my edit")
    expect(page.locator(".error")).to_contain_text("edited elsewhere")
    press(other, "Undo my edit")
    expect(other.locator("[name=mobility]")).to_have_value("150")
    assert "150%" in (folder / "cases/isolani.toml").read_text()
    press(other, "Delete the case")
    expect(other.locator("#draft-note")).to_contain_text("Deleted")
    assert not (folder / "cases/isolani.toml").exists()


def test_a_lesson_is_tried_on_a_shipped_base_and_saved_in_a_new_one(browser, tmp_path):
    with serving("handcrafted", tmp_path) as address, browser.new_context() as context:
        page = opened(context, once_ready(address))
        tab(page, "teach")
        page.get_by_label("The better move").fill("b3")
        press(page, "This move is better")
        expect(page.locator("#sentence")).to_contain_text("We play b2-b3")
        page.reload()
        expect(page.locator("#control-prefer")).to_have_value("b2-b3")
        press(page, "Save")
        press(page, "Make my base")
        expect(page.locator("#base-name")).to_have_text("my-player")
        expect(page.locator("#draft-state")).to_have_text("Saved")
        assert "b2-b3" in (tmp_path / "bases/my-player/cases/my-lesson.toml").read_text()
        page.locator("#control-bonus").fill("5")
        expect(page.locator("#draft-state")).to_have_text("Not saved")
        page.get_by_label("The better move").fill("b3")
        press(page, "This move is better")
        expect(page.locator("#lesson-progress")).to_contain_text("already plays")
        expect(page.locator("#control-bonus")).to_have_value("5")
        expect(page.locator("#draft")).to_be_visible()


def test_an_edit_made_elsewhere_appears_and_a_learned_case_can_be_copied(page, folder):
    tab(page, "cases")
    expect(page.locator("#case-list .card").first).to_be_visible()
    text = case_text(when=["us.queens = 1"], head='title = "<img src=x> late R\u00e9ti"')
    (folder / "cases/late.toml").write_bytes(text.encode("cp1252"))
    expect(page.locator("#notices")).to_contain_text("late.toml: is not Unicode")
    expect(page.locator("#case-list")).to_contain_text("<img src=x> late")
    (folder / "cases/late.toml").unlink()
    expect(page.locator("#case-list")).not_to_contain_text("<img src=x> late")
    press(page, "The index")
    expect(page.locator("#case")).to_contain_text("Whose move is it?")
    page.locator("#case-close").click()
    page.locator("#case-search").fill("Carlsbad")
    page.locator("#case-search").press("Enter")
    page.locator("#case-list .card", has_text="Carlsbad").first.click()
    press(page, "Copy")
    expect(page.locator("#draft-text")).to_have_value(re.compile("replaces"))


def test_nothing_that_is_entered_is_lost_while_answers_are_late(page, folder):
    new_draft(page, ISOLANI, "late")
    with delayed(page, "draft"):
        page.locator("#control-title").click()
        page.keyboard.type("Isolani")
        page.keyboard.press("Tab")
        page.keyboard.type("While the pi")
    expect(draft_text(page)).to_have_value(re.compile("Isolani"))
    page.keyboard.type("eces are on")
    with delayed(page, "draft"):
        page.locator("#control-bonus").focus()
        for _ in range(10):
            page.keyboard.press("ArrowRight")
    for _ in range(10):
        page.keyboard.press("ArrowRight", delay=15)
    with delayed(page, "draft"):
        page.locator("#control-mirror").check()
        page.mouse.move(*centre(page.locator("#control-scale")))
        page.mouse.down()
        page.mouse.move(centre(page.locator("#control-scale"))[0] - 40, centre(page.locator("#control-scale"))[1])
    dragged = page.locator("#control-scale").input_value()
    page.wait_for_timeout(300)
    page.mouse.up()
    with delayed(page, "draft"):
        page.locator("#control-drawn").check()
        draft_text(page).click()
        page.keyboard.press("Control+End")
        page.keyboard.type("# by hand")
    save(page)
    text = (folder / "cases/late.toml").read_text()
    wanted = {"title": "Isolani", "note": "While the pieces are on", "bonus": 20, "mirror": True, "drawn": True}
    assert tomllib.loads(text).items() >= (wanted | {"scale": f"{dragged}%"}).items()
    assert "# by hand" in text and dragged != "100"
    press(page, "Delete the case")
    expect(page.locator("#draft-note")).to_contain_text("Deleted")


def test_a_refused_control_keeps_its_words_and_holds_up_the_save(page, folder):
    new_draft(page, ISOLANI, "refused")
    page.locator("#control-prefer").fill("Qz9")
    press(page, "Save")
    expect(page.locator("#controls .error")).to_contain_text("Qz9")
    expect(page.locator("#control-prefer")).to_have_value("Qz9")
    page.locator("#control-prefer").fill("d5")
    assert not (folder / "cases/refused.toml").exists()
    save(page)
    expect(page.locator(".error")).to_have_count(0)
    (folder / "cases/refused.toml").unlink()
    expect(page.locator("#draft-state")).to_contain_text("its file has been removed")
    expect(page.locator("#draft-note").get_by_text("Saved")).to_be_hidden()


def test_a_case_keeps_its_squares_for_the_other_side_and_is_renamed_tried_and_replaced(page, folder):
    new_draft(page, ISOLANI, "first")
    page.locator("#picking").check()
    click(page, "d4")
    expect(page.locator("square.lit:visible")).to_have_count(1)
    page.locator("#control-side").select_option("black")
    expect(draft_text(page)).to_have_value(re.compile("them.pawns@d4"))
    expect(page.locator("square.lit:visible")).to_have_count(1)
    page.locator("#control-bonus").fill("250")
    save(page)
    page.locator("#draft-name").fill("second")
    save(page)
    assert not (folder / "cases/first.toml").exists()
    press(page, "Try it")
    expect(page.locator("#trial-result")).to_contain_text("Without the case")
    without, with_it = map(float, re.findall(r"\(([-+][\d.]+)\)", page.locator("#trial-result").inner_text()))
    assert without != with_it
    (path := folder / "cases/second.toml").write_text(path.read_text() + "# theirs\n")
    expect(page.locator("#draft-state")).to_contain_text("its file has been changed")
    page.locator("#control-bonus").fill("10")
    expect(page.locator("#trial-result")).to_be_empty()
    press(page, "Save")
    page.get_by_text("See that version").click()
    expect(page.locator("#draft-note pre")).to_contain_text("# theirs")
    press(page, "Replace it with my draft")
    expect(page.locator("#draft-state")).to_have_text("Saved")
    assert "# theirs" not in path.read_text()
    path.unlink()


def test_a_draw_is_taught_as_the_tables_have_it(browser, data, tmp_path):
    base, flags = write_base(tmp_path / "mine"), ("--no-browser", "--syzygy", data / "syzygy")
    with serving(base, tmp_path / "games", flags) as address, browser.new_context() as context:
        new_draft(page := opened(context, once_ready(address)), DRAWN, "mine")
        press(page, "This is level")
        page.locator("#control-title").fill("Typed meanwhile")
        expect(page.locator("#lesson-result")).to_contain_text("The lesson is ready")
        expect(page.locator("#control-title")).to_have_value("Typed meanwhile")
        press(page, "Replace my draft with it")
        expect(page.locator("#trial-result")).to_contain_text("By the tablebases")
        expect(page.locator("#control-title")).to_have_value("")
        save(page)
    evaluator, chance, outcomes = evaluator_for(base), random.Random(1), []
    with chess.syzygy.open_tablebase(data / "syzygy") as tables:
        for _ in range(3000):
            board = chess.Board(DRAWN)
            for square_now in chance.sample(list(board.piece_map()), 2):
                piece = board.remove_piece_at(square_now)
                board.set_piece_at(chance.choice(list(chess.SquareSet(~board.occupied))), piece)
            if board.is_valid() and "my-lesson" in names(evaluator, board):
                outcomes.append(tables.probe_wdl(board))
    assert len(outcomes) > 20 and outcomes.count(0) >= 0.98 * len(outcomes)
