"""What is asked for comes into sight, on a laptop and by touch on a phone."""

import shutil

import pytest
from browsing import ANNOTATED, at, button, centre, expect, load, moves, press, square, tab
from support import STORED


@pytest.mark.parametrize(("width", "height"), [(1280, 800), (375, 667)])
def test_nothing_is_wider_than_the_screen(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    load(page, ANNOTATED)
    for name in ("why", "games", "play", "review", "teach", "cases", "compare"):
        tab(page, name)
        size = page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
        assert size[0] <= width and (size[1] <= height or width < 1000)


def test_a_case_opens_in_sight_and_each_tab_keeps_its_place(page):
    tab(page, "cases")
    (card := page.locator("#case-list .card").nth(45)).click()
    expect(button(page, "Edit")).to_be_in_viewport()
    press(page, "\u2039 Back to the list")
    expect(card).to_be_in_viewport()
    tab(page, "compare")
    expect(button(page, "Start")).to_be_in_viewport()
    tab(page, "cases")
    expect(card).to_be_in_viewport()


def test_on_a_phone_the_list_goes_on_and_a_game_brings_the_board_back(phone, games):
    for number in range(130):
        (games / f"game-{number}.pgn").write_text(f'[White "Player {number}"]\n\n1. e4 *\n')
    phone.locator("[data-shows=games]").tap()
    phone.get_by_label("Search your games").fill("player")
    button(phone, "More").tap()
    expect(phone.locator("#game-list .card")).to_have_count(130)
    phone.locator("#game-list .card").last.tap()
    expect(phone.locator("#board")).to_be_in_viewport(ratio=0.99)
    for name in ("e7", "e5"):
        phone.touchscreen.tap(*centre(square(phone, name)))
    moves(phone, "1. e4 e5")
    expect(phone.locator("#game-list .card")).to_have_count(130)


def test_on_a_phone_a_spare_piece_is_tapped_and_a_puzzle_is_in_sight(phone, games):
    for name in ("Set up", "black queen"):
        button(phone, name).tap()
    phone.touchscreen.tap(*centre(square(phone, "a7")))
    button(phone, "Done").tap()
    at(phone, "/qppppppp/")
    shutil.copy(STORED / "board/puzzles.json", games)
    phone.reload()
    phone.locator("[data-shows=review]").tap()
    button(phone, "Solve them").tap()
    for part in (phone.locator("#board"), button(phone, "Show the answer")):
        expect(part).to_be_in_viewport(ratio=0.99)
