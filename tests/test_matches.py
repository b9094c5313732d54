import json
import re
import signal
import subprocess
import sys

import chess
import chess.pgn
import psutil
import pytest
from precedent.tools.matches.games import Game, Opening
from precedent.tools.matches.players import TimeControl, parse_time_control
from precedent.tools.matches.style import style_of
from precedent.tools.processes import OWN_COMMAND
from support import (
    ISOLANI,
    ROOK_ENDING,
    case_text,
    mock_engine,
    program,
    refusal,
    run,
    run_json,
    wait_until,
    write_base,
)

QUICK = ("--nodes", 300, "--resign-score", 400)
MOCKS = (f"{mock_engine('plain')},name=a", f"{mock_engine('plain')},name=b", "--depth", 1)


def games_in(path):
    with path.open(encoding="utf-8") as file:
        return list(iter(lambda: chess.pgn.read_game(file), None))


def opening_file(tmp_path, *fens):
    (tmp_path / "openings.epd").write_text("\n".join(fens))
    return "--openings", tmp_path / "openings.epd"


def test_a_base_against_itself_scores_exactly_half(tmp_path):
    result = run_json(
        "match", "handcrafted", "handcrafted", "--games", 12, *QUICK, "--jobs", 2, "--pgn", tmp_path / "g.pgn"
    )
    assert (result["games"], result["score"], result["elo"], result["pentanomial"]) == (12, 0.5, 0, [0, 0, 6, 0, 0])
    assert result["wins"] == result["losses"] > 0
    games = games_in(tmp_path / "g.pgn")
    assert len({str(list(game.mainline_moves())[:8]) for game in games}) == 6
    assert not any(game.errors for game in games)
    assert re.search(r"\{\s[+-]\d+\.\d\d/\d+\s\d+\.\d{3}s\s\}", (tmp_path / "g.pgn").read_text())


def test_repeated_games_are_not_fresh_evidence(tmp_path):
    result = run_json("match", *MOCKS, "--games", 8, *opening_file(tmp_path, ISOLANI))
    assert (result["games"], result["repeated"]) == (2, 6)


def test_own_limits_give_odds_and_the_sprt_stops_early():
    result = run_json(
        "match", "starter,nodes=3000,name=Deep", "starter,depth=1", "--sprt", "0,100", "--resign-score", 400
    )
    assert (result["players"], result["sprt"]["result"]) == (["Deep", "starter"], "H1")
    assert result["games"] < 60


def test_an_outside_engine_plays_on_a_clock(tmp_path):
    arguments = (
        "handcrafted,tc=20/0.5",
        program("toga2"),
        "--tc",
        "0.3+0.01",
        "--time-margin",
        5,
        "--resign-score",
        300,
    )
    assert run_json("match", *arguments, "--games", 2, "--pgn", tmp_path / "g.pgn")["forfeits"] == []
    assert games_in(tmp_path / "g.pgn")[0].headers["WhiteTimeControl"] == "20/0.5"


@pytest.mark.parametrize(
    ("behaviour", "limits", "termination", "reason"),
    [
        ("crash", ("--depth", 1), "abandoned", "crashes"),
        ("hang", ("--depth", 1, "--patience", 1), "time forfeit", "hangs"),
        ("slow", ("--tc", 1), "time forfeit", "loses on time"),
        ("illegal", ("--depth", 1), "illegal move", "e4e8"),
        ("pass", ("--depth", 1), "illegal move", "illegal move"),
    ],
)
def test_an_opponent_that_misbehaves_forfeits_and_the_match_goes_on(tmp_path, behaviour, limits, termination, reason):
    result = run_json("match", MOCKS[0], mock_engine(behaviour), *limits, "--games", 2, "--pgn", tmp_path / "g.pgn")
    assert result["wins"] == len(result["forfeits"]) == 2
    for game in games_in(tmp_path / "g.pgn"):
        assert game.headers["Termination"] == termination
        assert reason in game.headers["Forfeit"]


def test_adjudication(tmp_path, data):
    common = ("match", "handcrafted", "starter", "--nodes", 500, "--games", 2)
    won = opening_file(tmp_path, "8/8/8/4k3/8/8/8/KQ6 w - -")
    run(*common, *won, "--syzygy", data / "syzygy", "--pgn", tmp_path / "tables.pgn")
    run(*common, *won, "--resign-score", 300, "--pgn", tmp_path / "score.pgn")
    locked = opening_file(tmp_path, "8/8/4k3/p1p1p1p1/P1P1P1P1/8/4K3/8 w - - 0 60")
    # With contempt, neither side repeats before the rule can apply.
    fighters = ("match", "handcrafted,Contempt=50", "starter,Contempt=50", *common[3:])
    run(*fighters, *locked, "--draw-score", 300, "--pgn", tmp_path / "draw.pgn")
    for name, result, plies in (("tables", "1-0", 0), ("score", "1-0", 6), ("draw", "1/2-1/2", 16)):
        game = games_in(tmp_path / f"{name}.pgn")[0]
        assert (game.headers["Result"], len(list(game.mainline_moves()))) == (result, plies)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("starter", "no-such-engine"), "neither a base"),
        (("starter", mock_engine("mute")), "crashes"),
        (("starter,Colour=blue", "starter"), "refuses an option"),
        (("starter,nodes=many", "starter"), "nodes must be a number"),
        (("starter", "starter", "--tc", "fast"), "cannot read the time control"),
        (("starter", "starter", "--openings", "no-such.pgn"), "no-such.pgn"),
        (("starter", "starter", "--openings", __file__), "no readable openings"),
        (("starter", "starter", "--sprt", "5,0"), "the smaller first"),
        (("starter", "starter", "--html", "no/such/page.html"), "folder does not exist"),
    ],
)
def test_what_cannot_work_is_refused_before_the_first_game(tmp_path, arguments, cause):
    assert cause in refusal("match", *arguments, "--pgn", tmp_path / "g.pgn")
    assert list(tmp_path.iterdir()) == []


def test_a_pgn_is_never_overwritten(tmp_path):
    pgn = tmp_path / "g.pgn"
    pgn.write_text("1. e4 *")
    assert "already exists" in refusal("match", *MOCKS, "--games", 2, "--pgn", pgn)
    assert pgn.read_text() == "1. e4 *"
    pgn.unlink()
    run("match", *MOCKS, "--games", 2, "--pgn", pgn)
    assert "other players or settings" in refusal("match", *MOCKS, "--games", 2, "--seed", 5, "--pgn", pgn)
    pgn.write_text(annotated := pgn.read_text().replace("book", "my note", 1))
    assert "already exists" in refusal("match", *MOCKS, "--games", 4, "--pgn", pgn)
    assert pgn.read_text() == annotated


@pytest.mark.skipif(sys.platform != "linux", reason="sends POSIX signals")
@pytest.mark.parametrize(("how", "jobs"), [("SIGKILL", 1), ("SIGKILL", 2), ("SIGINT", 2), ("SIGTERM", 1)])
def test_a_killed_match_leaves_no_engine_and_resumes(tmp_path, how, jobs):
    pgn, journal = tmp_path / "g.pgn", tmp_path / "g.pgn.journal"
    arguments = ["match", *MOCKS, "--games", 60, "--jobs", jobs, "--pgn", pgn]
    runner = subprocess.Popen([*OWN_COMMAND, *map(str, arguments)], stderr=subprocess.PIPE)
    wait_until(lambda: journal.exists() and journal.read_text().count("\n") > 3)
    family = psutil.Process(runner.pid).children(recursive=True)
    runner.send_signal(getattr(signal, how))
    assert b"Traceback" not in runner.communicate()[1]
    wait_until(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in family), 20)

    before = journal.read_text().splitlines()[1:4]
    journal.write_text(journal.read_text() + '{"number": 5')
    pgn.write_text(pgn.read_text()[:-50])
    resumed = run(*arguments, "--json")
    assert "Resuming" in resumed.stderr
    assert json.loads(resumed.stdout)["games"] == 60
    assert journal.read_text().splitlines()[1:4] == before
    assert sorted(int(game.headers["Round"]) for game in games_in(pgn)) == list(range(1, 61))


def test_engines_are_kept_alive_between_games(tmp_path):
    run("match", MOCKS[0], mock_engine("plain", tmp_path), "--depth", 1, "--games", 8)
    assert len(list(tmp_path.iterdir())) == 2  # one to check that it works, and one for all the games


def test_a_tournament_rates_its_players_from_the_anchor():
    players = ("starter,nodes=3000,name=deep", "starter,depth=2,name=shallow", MOCKS[0])
    result = run_json("tournament", *players, "--depth", 1, "--games", 6, "--anchor", "shallow=1500", "--jobs", 2)
    assert [entry["name"] for entry in result["ratings"]] == ["deep", "shallow", "a"]
    assert (result["games"], result["ratings"][1]["rating"], result["ratings"][1]["error"]) == (18, 1500, 0)
    gauntlet = run_json("tournament", *MOCKS, mock_engine("plain"), "--games", 2, "--gauntlet")
    assert [pairing["players"][0] for pairing in gauntlet["pairings"]] == ["a", "a"]


def test_compare_reports_the_authors_own_edits_from_their_cases(tmp_path):
    base = write_base(tmp_path / "mine", "starter", ending=case_text(ROOK_ENDING, ["KRP+ v KRP+"], "bonus = 5"))
    options = (
        "--games",
        4,
        "--tc",
        "0.3+0.003",
        "--time-margin",
        5,
        *QUICK,
        "--from-cases",
        "--pgn",
        tmp_path / "g.pgn",
    )
    result = run_json("compare", base, *options)
    assert result["verdict"].startswith("Too few games to tell whether mine is stronger than handcrafted")
    assert result["parent"]["players"] == ["mine", "starter"]
    assert (result["equal_time"]["games"], result["equal_nodes"]["limits"]) == (4, "300 nodes")
    ending = next(case for case in result["cases"] if case["name"] == "ending")
    assert ending["wins"] + ending["draws"] + ending["losses"] == 8
    assert result["agreement"]["handcrafted"]["same_verdict"] > 0.6
    assert {game.headers["FEN"] for game in games_in(tmp_path / "g-parent.pgn")} == {ROOK_ENDING}


def test_style_counts_a_sacrifice_an_exchange_and_an_attack():
    board = chess.Board()
    for move in [
        "e4",
        "e5",
        "Nf3",
        "Nc6",
        "Bc4",
        "Bc5",
        "Bxf7+",
        "Kxf7",
        "Ng5+",
        "Ke8",
        "Qf3",
        "d6",
        "d3",
        "h6",
        "a3",
        "a6",
    ]:
        board.push_san(move)
    game = Game(
        0, "w", "b", Opening(chess.STARTING_FEN), "", [move.uci() for move in board.move_stack], [0] * 16, points=1
    )
    bold, meek = style_of("w", [game]), style_of("b", [game])
    assert (bold.material_given, bold.exchanges, bold.king_attacks, bold.moves_in_wins) == (2, 1, 3, 8)
    assert (meek.material_given, meek.exchanges, meek.moves_in_wins) == (0, 0, None)


def test_time_controls():
    assert parse_time_control("40/1:30+0.5") == TimeControl(90, 0.5, 40)
    assert str(parse_time_control("10 + .1")) == "10+0.1"


def test_a_suite_gives_credit_by_theme(tmp_path):
    mate = "6k1/5ppp/8/8/8/8/8/R3K3 w - -"
    (tmp_path / "s.epd").write_text(
        f'{mate} bm Ra8#; id "Mates.001";\n{mate} dm 1; id "Mates.002";\n{mate} dm 3; id "Mates.003";\n'
        f'{mate} am Ra8; id "a; b";\n{mate} bm Ra7; id "STS(v1.0) Rooks.001"; c0 "Ra7=10, Ra8+=4";\n{mate} bm Qa8;\n'
    )
    result = run_json("suite", tmp_path / "s.epd", "--base", "starter", "--base", "handcrafted", "--depth", 3)
    assert (result["total"], result["solved"], result["points"], result["skipped"]) == (5, 3, 34, 1)
    assert {theme: n["points"] for theme, n in result["players"][1]["themes"].items()} == {
        "Mates": 30,
        "a; b": 0,
        "Rooks": 4,
    }
    assert result["players"][0]["false_mates"] == 1
