"""Games as trees, and what the board keeps on disk."""

import datetime
import io
import shutil

import chess
import chess.pgn
import pytest
from precedent.casebase.games import pgn
from precedent.casebase.games.trees import MOST_NESTING, tree_of
from precedent.cbr.errors import InputError
from precedent.tools.web import contests, practice
from precedent.tools.web.library import Library
from support import STORED


def tree_from(tmp_path, text):
    (tmp_path / "g.pgn").write_text(text, encoding="utf-8")
    return tree_of(pgn.read_game(tmp_path / "g.pgn", 1))


def outline(node):
    return [(str(child.move), sorted(child.nags), outline(child)) for child in node.variations]


@pytest.mark.parametrize("name", ["lichess-study-rook-endgames", "lichess-study-beautiful-studies", "cct13-chessbase"])
def test_real_studies_keep_every_line_and_are_then_stable(data, tmp_path, name):
    path = data / "wild" / f"{name}.pgn"
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        theirs = list(iter(lambda: chess.pgn.read_game(file), None))
    for game, expected in zip(pgn.read_games(path), theirs, strict=True):
        text = tree_of(game).text
        assert outline(chess.pgn.read_game(io.StringIO(text))) == outline(expected)
        assert tree_from(tmp_path, text).text == text


def test_a_side_line_that_repeats_its_move_is_joined_to_it(tmp_path):
    text = tree_from(tmp_path, "1. e4 (1. e4 c5 {Or}) e5 *").text
    assert "1. e4 e5 ( 1... c5 { Or } ) *" in text


def test_side_lines_nested_past_the_limit_are_refused(tmp_path):
    depth = MOST_NESTING + 1
    with pytest.raises(InputError, match="nested at most"):
        tree_from(tmp_path, "1. e4 " + "(1. d4 " * depth + ")" * depth)


def test_the_stored_game_goes_on_and_a_missed_puzzle_comes_back_three_times(tmp_path, monkeypatch):
    library = Library(shutil.copytree(STORED / "board", tmp_path / "games"))
    tree = library.read("played")
    assert contests.going_on(tree) == contests.Contest("this base", 1400, chess.WHITE)
    assert [contests.is_engines(node) for node in tree.root.main_line()] == [False, True]
    puzzles, offered = practice.Practice(library), []
    for day in range(1, 30):
        today = datetime.date(2020, 1, day)
        monkeypatch.setattr(practice, "date", type("Today", (), {"today": staticmethod(lambda today=today: today)}))
        for each in puzzles.due():
            offered.append(day)
            puzzles.note(each.key, True)
    assert offered == [2, 5, 12]
