"""Who a name means, and which of a player's games count."""

from collections import Counter

import chess.pgn
import pytest
from precedent.casebase.games.counting import games_played
from precedent.casebase.games.names import spellings_of
from precedent.cbr.board.legality import read_fen
from precedent.cbr.errors import InputError
from support import refusal, run, run_json

MOVES = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7#"
SOLVBERG, MULLER, TAL = "S\u00f8lvberg, Bj\u00f8rn", "M\u00fcller, J\u00f6rg", "\u0422\u0430\u043b\u044c, \u041c"
NAMES = Counter(
    [
        *(SOLVBERG, "Solvberg, Bjorn", MULLER, "Mueller Joerg", "Muller, Hans", "W\u0142odek, Pawe\u0142", TAL),
        *(
            "Li, Wang",
            "Wang, Li",
            "Hale",
            "Hale, Tom",
            "Tom Hale",
            "ann-lee",
            "lee-ann",
            "\u674e\u660e",
            "\u9ece\u660e",
        ),
        *("O\u2019Kelly, A", "Talbot, Ann"),
    ]
)


def game(white, black, moves=MOVES, date="2024.03.05", result="1-0"):
    return f'[Date "{date}"]\n[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n\n{moves} {result}\n\n'


def saved(tmp_path, *games):
    (tmp_path / "g.pgn").write_text("".join(games), encoding="utf-8")
    return tmp_path / "g.pgn"


@pytest.mark.parametrize(
    ("asked", "meant"),
    [
        ("Solvberg", {SOLVBERG, "Solvberg, Bjorn"}),
        ("s\u00f8lvberg", {SOLVBERG, "Solvberg, Bjorn"}),
        ("M\u00fcller", {MULLER, "Mueller Joerg"}),
        ("Mueller", {MULLER, "Mueller Joerg"}),
        ("Muller", {"Muller, Hans"}),
        ("wlodek", {"W\u0142odek, Pawe\u0142"}),
        ("Tal", {TAL}),
        ("O'Kelly", {"O\u2019Kelly, A"}),
        ("Hale", {"Hale"}),
        ("tom hale", {"Hale, Tom", "Tom Hale"}),
        *((name, {name}) for name in ("Li, Wang", "ann-lee", "\u674e\u660e")),
    ],
)
def test_the_closest_match_wins(asked, meant):
    assert spellings_of(asked, NAMES) == meant


def test_a_spelling_that_fits_two_people_stands_for_itself():
    assert spellings_of("Wang Li", NAMES + Counter(["Wang Li"])) == {"Wang Li"}


@pytest.mark.parametrize(
    ("asked", "words"),
    [("Wang Li", "could be any of"), ("Ann", "could be any of"), ("Talbott", "did you mean Talbot"), ("", "not among")],
)
def test_a_name_that_means_no_one_player_is_refused(asked, words):
    with pytest.raises(InputError, match=words):
        spellings_of(asked, NAMES)


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        (("Van Aalst, Piet", "De Boer, Jan"), ("Van Zanten, Els", "De Wit, Kees"), 2),
        (("Polgar, Judit", "Reed, Ann"), ("Polgar, Sofia", "Reed, Ann"), 2),
        (("Hale, Tom", "Reed, Ann"), ("Hale, Tim", "Reed, Ann"), 2),
        (("Hale, Tom", "Reed, Ann"), ("Hale, Tom", "Reed, Ann", MOVES, "2023.01.01"), 2),
        ((SOLVBERG, "Reed, Ann"), ("Bjorn Solvberg", "REED,Ann"), 1),
        (("Hale, Tom", "Reed, Ann"), ("Hale,T.", "Reed,A"), 1),
        (("Hale", "Reed"), ("Hale, Tom", "Reed, Ann"), 1),
    ],
)
def test_an_archive_tells_duplicates_by_the_same_rule(tmp_path, first, second, count):
    file = saved(tmp_path, game(*first), game(*second), game("Hale, Tom", "bye", ""))
    added = run_json("archive", "add", file, "--archive", tmp_path / "a")
    assert (added["games"], added["duplicates"]) == (count, 2 - count)


def test_a_report_counts_each_game_once_and_no_byes(tmp_path):
    unplayed = (
        game("Hale, Tom", "bye", ""),
        game("Cole", "Hale, Tom", "1. e4"),
        game("Hale, Tom", "Fox", "", result="0-0"),
    )
    file = saved(tmp_path, *unplayed, *[game("Reed, Ann", "Hale, Tom")] * 5, game("Dunn", "Hale, Tom", "1. d4 d5"))
    result = run("report", file, "--player", "Hale", "--nodes", 300, "--jobs", 1)
    assert "of 2 games" in result.stdout and "No group of them recurs" in result.stdout
    assert "left out 4 duplicates and 3 games that nobody played" in result.stderr
    assert [each.tags["White"] for each, _ in games_played([file], "Hale", 1)[1]] == ["Reed, Ann"]
    assert "only games without moves" in refusal("report", file, "--player", "Fox")


def test_imitation_follows_the_same_rule(tmp_path):
    file = saved(tmp_path, game("Polgar, Judit", "Polgar, Sofia"))
    assert "could be any of" in refusal("learn", "--imitate", "Polgar", file, "--out", tmp_path / "out")


@pytest.mark.parametrize("rank", ["5K1R", "4K2R"], ids=["shuffled", "as in ordinary chess"])
def test_a_report_on_chess960_castling(tmp_path, rank):
    tags = f'[Variant "Chess960"]\n[FEN "k7/1b6/8/8/8/7q/5PPP/{rank} w K - 0 20"]\n'
    file = saved(tmp_path, tags + game("Ann", "Bob", "20. O-O Qxg2#", result="0-1"))
    flags = ("--player", "Ann", "--nodes", 1000, "--jobs", 1, "--puzzles", tmp_path / "p.pgn")
    (mistake,) = run_json("report", file, *flags, "--html", tmp_path / "r.html")["mistakes"]
    assert (mistake["move"], mistake["best"]) == ("O-O", "gxh3")
    assert read_fen(mistake["fen"]).has_kingside_castling_rights(chess.WHITE)
    with (tmp_path / "p.pgn").open() as puzzles:
        assert chess.pgn.read_game(puzzles).next().san() == "gxh3"
