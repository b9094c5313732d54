"""Reasons in words, reviews, and a player's report."""

import io
import re

import chess
import chess.pgn
import pytest
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.board.convert import mate_within_two
from precedent.cbr.components import COMPONENTS
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.explanation import DEAD_DRAW, explain
from precedent.cbr.explain.themes import themes_of
from precedent.engine.results import Variation
from precedent.tools.coach.mistakes import move_reason
from precedent.tools.coach.observations import observe
from precedent.tools.coach.player_games import Decision, PlayedGame
from precedent.tools.coach.recurring import find_patterns
from support import FROZEN, refusal, run, run_json

OTHER_LINES = ("bonus", "bonuses", "scale", "rounding", DEAD_DRAW)
QUICK = ("--base", FROZEN, "--nodes", 2000)
SCHOLAR = '[White "{}"]\n[Black "{}"]\n\n1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n\n'


def reviewed(tmp_path, text, *flags):
    (tmp_path / "in.pgn").write_text(text, encoding="utf-8")
    said = run("review", tmp_path / "in.pgn", "--pgn", tmp_path / "out.pgn", *QUICK, *flags).stdout
    return said, (tmp_path / "out.pgn").read_text(encoding="utf-8")


@pytest.mark.parametrize("base", ["standard", "large", "classics"])
def test_the_lines_and_the_themes_each_add_up_to_the_score(base):
    evaluator = Evaluator(load_base(base))
    for board in ordinary_positions()[::40]:
        found = explain(evaluator, board)
        assert sum(found.net.values()) == pytest.approx(found.score) and abs(found.net["rounding"]) < 2
        assert {name for name in found.net if not name.startswith("cases about")} <= {*COMPONENTS, *OTHER_LINES}
        themes = {theme.name: theme.score for theme in themes_of(found)}
        assert sum(themes.values()) == pytest.approx(found.score, abs=2)
        assert found.matches or abs(themes["authored cases"]) < 1


def test_every_man_named_stands_where_he_is_said_to():
    named = 0
    for board in ordinary_positions()[::10]:
        for seen in filter(None, (observe(name, board, colour) for name in COMPONENTS for colour in chess.COLORS)):
            for colour, kind, square in re.findall(r"(White|Black)'s (\w+?)s? on ([a-h][1-8])", seen.text):
                assert board.piece_at(chess.parse_square(square)) == chess.Piece(
                    chess.PIECE_NAMES.index(kind), colour == "White"
                )
                named += 1
    assert named > 900


def test_explain_is_brief_and_says_when_the_search_differs():
    assert len(run("explain", "1. e4 e6 2. d4 d5 3. e5", "--base", "classics").stdout.splitlines()) <= 45
    assert "As it stands the score is" in run("explain", "1. e4 e5 2. Nf3 Qh4", *QUICK).stdout
    assert len(run("explain", "1. e4 e6 2. d4 d5 3. e5", "--full", *QUICK).stdout.splitlines()) > 60


def test_tactics_are_told_as_tactics():
    line, deep = "1. d4 e6 2. c4 d5 3. e3 Bb4+", ("--base", FROZEN, "--nodes", 20_000)
    assert "loses" not in run_json("explain", line, "--move", "Bd2", "--versus", "Nc3", *deep)["reason"]
    reason = run_json("explain", line, "--move", "Bd2", "--versus", "Qd2", *deep)["reason"]
    assert reason.startswith("4. Qd2 loses a queen for a bishop to 4... Bxd2+")


@pytest.mark.parametrize(
    ("worse", "said"),
    [
        ("Qd2 Bxd2+ Bxd2 Nf6 Nc3 O-O Nf3 dxc4 a3", "4. Qd2 loses a queen for a bishop to 4... Bxd2+ 5. Bxd2;"),
        ("Ke2 Nf6 a3 Be7 b3 O-O e4 dxe4 h3", "4. Ke2 loses a pawn to 4... Nf6 5. a3 Be7 6. b3 O-O 7. e4 dxe4."),
    ],
)
def test_the_moves_quoted_show_all_that_is_said_to_be_lost(handcrafted, worse, said):
    board = chess.Board("rnbqk1nr/ppp2ppp/4p3/3p4/1bPP4/4P3/PP3PPP/RNBQKBNR w KQkq - 1 4")
    moves = list(map(board.copy().push_san, worse.split()))
    better = Variation([board.parse_san("Bd2")], 0, 1)
    assert move_reason(handcrafted, board, better, Variation(moves, -200, 1)).text.startswith(said)


@pytest.mark.parametrize(
    ("fen", "moves"),
    [
        ("7k/8/8/4R1Q1/K7/8/8/8 w", 2),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w", 1),
        ("kbK5/pp6/1P6/8/8/8/8/R7 w", 2),
        ("k7/8/8/8/8/8/8/KQ6 w", 0),
    ],
)
def test_short_mates_are_found_by_trying_everything(fen, moves):
    assert (mate_within_two(chess.Board(fen)) or [0])[0] == moves


def test_allowing_mate_in_two_is_a_blunder_at_any_budget(tmp_path):
    (tmp_path / "g.pgn").write_text("1. e4 e5 2. Nf3 d6 3. Bc4 Bg4 4. Nc3 g6 5. Nxe5 Bxd1 6. Bxf7+ Ke7 7. Nd5# 1-0")
    move = run_json("review", tmp_path / "g.pgn", "--nodes", 1)["moves"][9]
    assert (move["move"], move["fault"]) == ("Bxd1", "blunder") and "allows mate in 2" in move["reason"]


def test_a_review_keeps_all_that_the_game_held(tmp_path):
    text = (
        '[White "A \\"B\\" \\\\ C"]\n[Annotator "Ann"]\n[Odd "x"]\n\n{ Before } '
        "1. g4!? { [%eval 9.9] [%clk 0:05:00] } e6 ; why }\n"
        "( 1... d5 $1 { [%cal Gc8g4] } ( 1... e5 ) 2. h3 ) 2. f4 Qh4# { After } 0-1\n"
    )
    written = reviewed(tmp_path, text)[1]
    game = chess.pgn.read_game(io.StringIO(written))
    first, second, third, _ = game.mainline()
    assert not game.errors and game.headers["Result"] == "0-1" and game.headers["Odd"] == "x"
    assert text.splitlines()[0] in written and game.headers["Annotator"].startswith("Ann; Precedent")
    assert (first.clock(), first.nags, third.eval().white()) == (300, {5}, chess.engine.Mate(-1))
    assert [node.san() for node in second.parent.variations][:3] == ["e6", "d5", "e5"]
    assert all(part in written for part in ("Before", "{ why ) }", "[%cal Gc8g4]", "2. h3", "After"))
    assert "9.9" not in written
    assert reviewed(tmp_path, written)[1] == written


def test_review_counts_the_games(tmp_path):
    text = (
        SCHOLAR.format("A", "B")
        + "1. e4 c6 2. d4 d5 3. Nc3 dxe4 4. Nxe4 Nd7 5. Ng5 Ngf6 6. Bd3 e6 7. N1f3 h6 8. Nxe6 Qe7 *"
    )
    assert "game 1 of 2" in reviewed(tmp_path, text)[0]
    said, written = reviewed(tmp_path, text, "--game", "all")
    assert "game 2 of 2" in said and written.count("[Annotator") == 2


def test_a_report_finds_its_player_and_makes_no_puzzle_without_a_clear_answer(tmp_path):
    file = tmp_path / "games.pgn"
    bob = SCHOLAR.format("Ann", "Réti, <b>Bob</b>")
    file.write_text(f'{bob}[Date "1999"]\n{bob}' + SCHOLAR.format("Ann", "Réti, Cy"), encoding="utf-8")
    assert "'Réti, Cy' (1)" in refusal("report", file, "--player", "reti")
    assert "'Ann' (3)" in refusal("report", file, "--player", "nobody")
    flags = (*QUICK, "--jobs", 1, "--puzzles", tmp_path / "p.pgn", "--html", tmp_path / "r.html")
    found = run_json("report", file, "--player", "bob reti", *flags)
    assert found["games"] == 2 and found["mistakes"][0]["theme"] == "allowing mate"
    assert not (tmp_path / "p.pgn").read_text()  # many moves stop this mate, so it makes no puzzle
    assert "<b>Bob" not in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_only_mistakes_spread_over_games_recur():
    def game(faults):
        endings = [
            Decision(True, "ending", "rooks", "mistake" * (n < faults), theme="x" * (n < faults)) for n in range(20)
        ]
        return PlayedGame(None, chess.WHITE, endings + [Decision(True, "opening", "other")] * 20)

    def recurring(games):
        return {pattern.name for pattern in find_patterns(games) if pattern.recurs}

    assert recurring([game(1)] * 12) == {"ending", "rooks"}
    assert recurring([game(12)] + [game(0)] * 11) == set()


def test_a_game_is_no_precedent_for_itself(tmp_path):
    (tmp_path / "own.pgn").write_text(SCHOLAR.format("Ann", "Bob"))
    (tmp_path / "other.pgn").write_text('[White "Cy"]\n\n1. e4 e5 2. Qh5 Nc6 3. Bc4 g6 *')
    run("archive", "add", tmp_path / "own.pgn", tmp_path / "other.pgn", "--archive", tmp_path / "a")
    flags = (tmp_path / "own.pgn", *QUICK, "--archive", tmp_path / "a")
    assert run_json("report", *flags, "--player", "Bob")["patterns"][0]["precedent"]["white"] == "Cy"
    assert "Precedent: Cy" in run("review", *flags).stdout
