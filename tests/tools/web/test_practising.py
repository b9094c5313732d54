"""Playing, reviewing, puzzles and comparisons, in a browser."""

import datetime
import json

import chess
import chess.pgn
import chess.syzygy
from browsing import BLUNDERS, at, button, drag, expect, load, press, tab, type_move
from support import STORED


def test_a_game_survives_a_reload_and_a_look_back_and_says_how_it_ended(page):
    tab(page, "play")
    page.get_by_label("Level").select_option("1400")
    press(page, "New game")
    expect(page.locator("#status")).to_have_text("Your move.")
    drag(page, "d2", "d4")
    expect(page.locator("#moves button")).to_have_count(2)
    page.reload()
    expect(page.locator("#contest")).to_contain_text("at 1400 Elo")
    press(page, "Why that move?")
    expect(page.locator("#advice")).to_contain_text("weakened to about 1400")
    press(page, "Hint")
    expect(page.locator("#advice")).to_contain_text("Try ")
    press(page, "start")
    expect(page.locator("#advice")).to_be_empty()
    for move in ("a3", "a6"):
        type_move(page, move)
    press(page, "Why that move?")
    expect(page.locator(".error")).to_contain_text("did not play")
    press(page, "Resign")
    expect(page.locator("#status")).to_contain_text("Black wins by resignation")
    expect(page.locator("#moves button")).to_have_count(4)


def test_a_review_a_report_and_a_missed_puzzle_are_kept(page, games):
    load(page, BLUNDERS)
    tab(page, "review")
    press(page, "Review this game")
    page.locator(".graph .blunder").click()
    expect(page.locator("#verdict")).to_contain_text("allows mate in 1")
    page.reload()
    expect(page.locator("#verdict")).to_contain_text("allows mate in 1")
    expect(page.locator("#moves")).to_contain_text("Qxf7#")
    page.get_by_label("The player's games", exact=True).fill('[White "Ann"]\n\n1. e4 e5 2. Nf3 Qh4 3. a3 a6 *')
    page.get_by_label("Player", exact=True).fill("ann")
    press(page, "Make the report")
    press(page, "Solve them")
    expect(page.locator("#status")).to_contain_text("find better than a3")
    for move, words in (("d3", "not it"), ("Nxh4", "Right")):
        type_move(page, move)
        expect(page.locator("#status")).to_contain_text(words)
    expect(page.locator("#task")).to_contain_text("In the game")
    page.reload()
    expect(page.locator("#report-result")).to_contain_text("Ann: ")
    (stored,) = json.loads((games / "puzzles.json").read_text())["puzzles"]
    assert stored["due"] > str(datetime.date.today())


def test_a_comparison_stops_at_a_slow_press_beside_another_job_and_the_next_starts_clean(page):
    tab(page, "compare")
    page.get_by_label("Milliseconds a move").fill("5")
    page.get_by_role("button", name="Start", exact=True).dblclick()
    expect(page.locator("#compare-result .curve")).to_be_visible()
    load(page, "1. b3 b6 2. Bb2")
    tab(page, "review")
    press(page, "Review this game")
    expect(page.locator(".graph")).to_be_visible()
    tab(page, "compare")
    # The bar moves on during the press.
    button(page, "Stop").hover()
    page.mouse.down()
    page.wait_for_timeout(1500)
    page.mouse.up()
    expect(page.locator("#compare-progress")).to_contain_text("Stopped after")
    page.get_by_label("Milliseconds a move").fill("1000")
    press(page, "Start")
    expect(page.locator("#compare-result")).to_be_empty()
    press(page, "Stop")
    expect(page.locator("#compare-progress")).to_contain_text("Stopped after 0")


def test_a_reply_that_fails_is_told_and_can_be_asked_for_again(page):
    tab(page, "play")
    press(page, "New game")
    expect(page.locator("#status")).to_have_text("Your move.")
    page.route("**/do/think", lambda route: route.fulfill(status=500, json={"error": "That failed."}), times=1)
    type_move(page, "e4")
    expect(page.locator("#status")).to_contain_text("The engine has not moved")
    press(page, "Ask it again")
    expect(page.locator("#moves button")).to_have_count(2)


def test_a_missed_puzzle_comes_back_after_one_three_and_seven_days(page, games):
    stored = json.loads((STORED / "board/puzzles.json").read_text())
    (puzzle,), path = stored["puzzles"], games / "puzzles.json"
    path.write_text(json.dumps(stored | {"puzzles": [puzzle | {"due": "", "solved": -1}]}))
    board = chess.Board(puzzle["fen"])
    wrong = next(move.uci() for move in board.legal_moves if move.uci() not in (*puzzle["moves"], *puzzle["also"][0]))

    def after(days):
        """Bring the day of the puzzle's return that much nearer, as if those days had passed."""
        (own,) = json.loads(path.read_text())["puzzles"]
        due = own["due"] and str(datetime.date.fromisoformat(own["due"]) - datetime.timedelta(days))
        path.write_text(json.dumps(stored | {"puzzles": [own | {"due": due}]}))
        page.reload()
        return page.locator("#puzzles")

    tab(page, "review")
    after(0).get_by_text("Solve them").click()
    type_move(page, wrong)
    expect(page.locator("#status")).to_contain_text("comes back tomorrow")
    press(page, "Show the answer")
    expect(page.locator("#status")).to_contain_text("The answer is")
    press(page, "start")
    at(page, puzzle["fen"])
    expect(page.locator("#moves button")).to_have_count(len(puzzle["moves"]))
    for days in (1, 3, 7):
        expect(after(days - 1)).to_contain_text("None today")
        after(1).get_by_text("Solve them").click()
        for move in puzzle["moves"][::2]:
            type_move(page, move)
        expect(page.locator("#status")).to_contain_text("Right:")
        assert ("comes back" in page.locator("#status").inner_text()) == (days < 7)
    expect(after(100)).to_contain_text("None today")
