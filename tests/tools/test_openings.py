"""Which openings a match starts from, and the PGN that it writes."""

import subprocess
from itertools import islice

import chess.pgn
import pytest
from precedent.casebase.games.positions import read_openings
from precedent.tools.matches.openings import generated
from support import ISOLANI, MATE_IN_ONE, mock_engine, program, refusal, run, run_json

MOCKS = (f"{mock_engine('plain')},name=a", f"{mock_engine('plain')},name=b")
LONG = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O 9. h3 Nb8 10. d4 Nbd7"


def book(tmp_path, *games):
    (tmp_path / "b.pgn").write_text("\n\n".join(f'[Event "{number}"]\n\n{game}' for number, game in enumerate(games)))
    return tmp_path / "b.pgn"


def games_in(path):
    with path.open(encoding="utf-8") as file:
        return list(iter(lambda: chess.pgn.read_game(file), None))


def test_an_opening_that_is_already_drawn_is_not_played(tmp_path):
    (tmp_path / "b.epd").write_text(ISOLANI.replace("0 10", "100 80"))
    for path in (book(tmp_path, "1. e4 e5 2. Nf3 Nc6 3. Ng1 Nb8 4. Nf3 Nc6 5. Ng1 Nb8 *"), tmp_path / "b.epd"):
        assert "the game is already over" in refusal("match", *MOCKS, "--openings", path)


@pytest.mark.parametrize(
    ("result", "plies", "kept"), [("1-0", None, 16), ("*", None, 20), ("1-0", 99, 20), ("*", 3, 3)]
)
def test_a_whole_game_is_cut_to_an_opening_unless_a_depth_is_given(tmp_path, result, plies, kept):
    flags = ("--openings", book(tmp_path, f"{LONG} {result}"), *(("--opening-plies", plies) if plies else ()))
    said = run("match", *MOCKS, "--depth", 1, "--games", 2, *flags, "--pgn", tmp_path / "g.pgn").stderr
    assert (tmp_path / "g.pgn").read_text().count("book") == 2 * kept
    assert ("holds whole games" in said) == (kept == 16)


def test_openings_can_be_played_in_the_files_order(tmp_path):
    path = book(tmp_path, *(f"1. {file}4 *" for file in "hgfedcba"))
    command = ("match", *MOCKS, "--depth", 1, "--games", 6, "--openings", path, "--pgn", tmp_path / "g.pgn")
    run(*command, "--opening-order", "sequential")
    assert [game.next().san() for game in games_in(tmp_path / "g.pgn")] == ["h4", "h4", "g4", "g4", "f4", "f4"]
    assert "other players or settings" in refusal(*command)


def test_a_rare_opening_is_found_among_many_that_are_alike(tmp_path):
    path = book(tmp_path, *["1. e4 e5 *"] * 3000, "1. d4 d5 *")
    assert [len(read_openings(path, 2, seed, 1)) for seed in (1, 2)] == [2, 2]


def test_generated_openings_come_round_again_when_there_are_no_more():
    openings = list(islice(generated(1, 1), 10))
    assert {len(opening.moves) for opening in openings} == {1} and 1 < len(set(openings)) < 10


@pytest.mark.parametrize(("limit", "tag"), [(("--tc", "0+2.5"), "0+2.5"), (("--movetime", 0.1), "0.1/move")])
def test_the_time_control_is_in_its_tag(tmp_path, limit, tag):
    flags = ("--games", 2, "--openings", book(tmp_path, "1. e4 *"), "--pgn", tmp_path / "g.pgn")
    assert run_json("match", *MOCKS, *limit, *flags)["forfeits"] == []
    assert games_in(tmp_path / "g.pgn")[0].headers["TimeControl"] == tag


@pytest.mark.parametrize("behaviour", ["plain", "crash", "illegal"])
def test_pgn_extract_takes_the_games_without_a_word(tmp_path, behaviour):
    starts = (f'[FEN "{fen}"]\n\n*' for fen in (ISOLANI, MATE_IN_ONE, ISOLANI.replace(" w ", " b ")))
    (tmp_path / "b.pgn").write_text("\n\n".join([*starts, '[Event "a"]\n\n1. e4 *']))
    other, pgn = f'{mock_engine(behaviour)},name=R\u00e9ti "{{the}}" \\', tmp_path / "g.pgn"
    run("match", MOCKS[0], other, "--depth", 1, "--games", 8, "--openings", tmp_path / "b.pgn", "--pgn", pgn)
    checked = subprocess.run([program("pgn-extract"), "-s", pgn], capture_output=True)
    assert (checked.stderr, checked.stdout.count(b"[Event ")) == (b"", 8)
