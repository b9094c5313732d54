import hashlib
import json
import re
import shutil
import signal
import subprocess
import sys

import chess
import chess.pgn
import psutil
import pytest
from precedent.casebase.editing.bundles import Bundle
from precedent.cbr.errors import InputError
from precedent.tools.cli import game_options
from precedent.tools.matches.engines import close_engines
from precedent.tools.matches.games import MatchGame, Opening, Rules
from precedent.tools.matches.identities import match_digest
from precedent.tools.matches.journal import Journal, read_game
from precedent.tools.matches.players import Allowance, Player, TimeControl, parse_time_control
from precedent.tools.matches.refusals import complaint_in
from precedent.tools.matches.style import style_of
from precedent.tools.system.processes import OWN_COMMAND
from support import (
    ISOLANI,
    MATE_IN_ONE,
    ROOK_ENDING,
    ROOT,
    STORED,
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
        ("crash", ("--depth", 1), "abandoned", "crashes (exit code 3; it wrote to stderr: out of ideas"),
        ("hang", ("--depth", 1, "--patience", 1), "time forfeit", "hangs"),
        ("slow", ("--tc", 1), "time forfeit", "loses on time"),
        ("illegal", ("--depth", 1), "rules infraction", "e4e8"),
        ("pass", ("--depth", 1), "rules infraction", "illegal move"),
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
        (("starter", mock_engine("doomed")), "on its trial move at start-up, so nothing was played"),
        (("starter,Colour=blue", "starter"), "refuses an option"),
        (("starter,SyzygyPath=/no/such/place", "starter"), "no such folder of Syzygy tables"),
        (("starter,CaseBase=handcrafted", "starter"), "takes no CaseBase"),
        ((f"{mock_engine('plain')},Net=/no/such/net", "starter"), "refuses an option (could not open /no/such/net)"),
        (("starter", "starter", "--sprt", "0,500", "--normalised"), "normalised Elo differences of at most 100"),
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


@pytest.mark.parametrize(
    ("option", "cause"),
    [("EvalFile=/no/such/net", "it said: ERROR"), ("SyzygyPath=/no/such/place", "Found 0"), ("Use NNUE=no", "true or")],
)
def test_stockfish_is_not_rated_with_an_option_that_it_did_not_take(option, cause):
    assert cause in refusal("match", f"{program('stockfish')},{option}", *MOCKS[1:], "--games", 2)


def test_every_command_with_players_refuses_an_option_that_was_refused(tmp_path):
    (tmp_path / "s.epd").write_text(f"{ISOLANI} am Kh1;")
    player = f"{mock_engine('plain')},Net=/no/such/net"
    assert "refuses an option" in refusal("tournament", *MOCKS, player)
    assert "refuses an option" in refusal("suite", tmp_path / "s.epd", "--base", player)


def test_an_engine_that_fails_to_start_later_ends_the_match_instead_of_losing_it(tmp_path, monkeypatch):
    (net := tmp_path / "net").write_text("weights")
    play = game_options.play_event
    monkeypatch.setattr(game_options, "play_event", lambda *given: close_engines() or net.unlink() or play(*given))
    assert "a is not the program that began" in refusal("match", f"{MOCKS[0]},Net={net}", *MOCKS[1:], "--games", 2)


def test_harmless_talk_is_no_refusal():
    options = [("EvalFile", "/data/errors/net 1"), ("Error Rate", "5")]
    said = ["info string using /data/errors/net 1", "info string Error Rate is 5", "info string book not found"]
    assert complaint_in(said, options) is None
    assert complaint_in(["info string Unable to use /data/errors/net 1"], options) == "Unable to use /data/errors/net 1"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (("--sprt", "-5,0"), (-5, 0, False)),
        (("--sprt=-.5,2", "--normalised"), (-0.5, 2, True)),
        (("--sprt", "--normalised"), (0, 10, True)),
    ],
)
def test_the_bounds_of_an_sprt_may_be_negative_normalised_or_left_out(tmp_path, flags, expected):
    sprt = run_json("match", *MOCKS, "--games", 2, *opening_file(tmp_path, MATE_IN_ONE), *flags)["sprt"]
    assert (sprt["elo0"], sprt["elo1"], sprt["normalised"]) == expected


def test_a_match_resumes_only_with_the_same_programs(tmp_path, monkeypatch):
    script, net, log = shutil.copy(ROOT / "tests" / "mock_engine.py", tmp_path), tmp_path / "net", tmp_path / "said"
    net.write_text("weights")
    player = f'"{sys.executable}" "{script}" plain,name=dev,Net={net},Log File={log}'
    command = ("match", player, *MOCKS[1:], *opening_file(tmp_path, ISOLANI), "--games", 2, "--pgn", tmp_path / "g.pgn")
    run(*command)
    for path in (tmp_path / "mock_engine.py", net):
        path.write_text((before := path.read_text()) + "# rebuilt")
        assert "played by another version of dev;" in refusal(*command)
        path.write_text(before)
    log.write_text("what it said")
    assert "Resuming: 2 of 2" in run(*command).stderr
    monkeypatch.setenv("MOCK_NAME", "Mock 2")
    assert "another version of dev and b;" in refusal(*command)


def test_a_journal_of_the_first_format_resumes_and_then_knows_its_programs(tmp_path):
    journal = shutil.copy(STORED / "match.journal", tmp_path / "g.pgn.journal")
    result = run("match", "handcrafted", "atlas", "--depth", 3, "--games", 2, "--pgn", tmp_path / "g.pgn")
    assert "Resuming: 1 of 2" in result.stderr and "does not say which builds" in result.stderr
    header, first, _ = journal.read_bytes().splitlines()
    assert json.loads(header)["programs"].keys() == {"handcrafted", "atlas"}
    assert first == (STORED / "match.journal").read_bytes().splitlines()[1]


def test_a_match_is_known_by_a_fixed_text():
    players = [Player("a", Bundle("0/a", (("f", b"x"),)), Allowance(TimeControl(2, 0.5)), (("Hash", "1"),), "any")]
    text = (
        "(([(0, 1)], Rules(resign_score=400, draw_score=None, syzygy=None, time_margin=0.0, patience=60.0)), "
        "[Player(name='a', source=Bundle(top='0/a', files=(('f', b'x'),)), allowance=Allowance(clock=TimeControl("
        "seconds=2, increment=0.5, moves=0), move_time=None, nodes=None, depth=None), options=(('Hash', '1'),))])"
    )
    assert match_digest(([(0, 1)], Rules(400)), players) == hashlib.sha256(text.encode()).hexdigest()[:20]


def stored_journal(pgn, **programs):
    players = [Player(name, (), Allowance()) for name in ("handcrafted", "atlas")]
    return Journal("frozen", players, {"handcrafted": "one", "atlas": "two"} | programs, pgn)


def test_a_journal_of_the_second_format_opens(tmp_path):
    shutil.copy(STORED / "match-2.journal", tmp_path / "g.pgn.journal")
    with stored_journal(tmp_path / "g.pgn") as journal:
        assert journal.games[0].final_board().is_checkmate()
    with pytest.raises(InputError, match="another version of atlas"), stored_journal(tmp_path / "g.pgn", atlas="new"):
        pass


@pytest.mark.parametrize("other", [b"1. e4 *\n", b'[Event "Mine"]\r\n', b"\xcf\xe0\xf0\xf2\xe8\xff"])
def test_a_file_saved_over_the_pgn_during_a_match_is_left_alone(tmp_path, other):
    pgn, game = tmp_path / "g.pgn", read_game((STORED / "match.journal").read_bytes().splitlines()[1])
    with stored_journal(pgn) as journal:
        journal.add(game)
        pgn.write_bytes(other)
        with pytest.raises(InputError, match="move it away"):
            journal.add(game)
    assert pgn.read_bytes() == other
    pgn.unlink()
    with stored_journal(pgn):
        assert len(games_in(pgn)) == 2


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
    assert len(list(tmp_path.iterdir())) == 1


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
    assert result["agreement"]["handcrafted"]["same_verdict"] > 0.6 and "starter" in result["agreement"]
    assert {each["name"]: each["verdict"] for each in result["verdicts"]} == {"ending": "no clear effect"}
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
    game = MatchGame(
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
