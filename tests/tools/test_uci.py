import random
import re
import subprocess
import threading

import chess
import chess.engine
import pytest
from precedent.engine.kernel.scores import MAX_DEPTH
from precedent.tools.system.processes import OWN_COMMAND
from precedent.tools.uci import player as players
from precedent.tools.uci.options import find_option
from support import FROZEN, ISOLANI, MATE_IN_ONE, MELEE, MOST_MOVES, Client, case_text, write_base


@pytest.fixture(scope="module")
def running():
    client = Client()
    client.send("uci")
    client.until("uciok")
    assert "loaded the base standard, which has " in client.ask()
    assert "loaded the base frozen, which has 1000 cases" in client.ask(f"setoption name CaseBase value {FROZEN}")
    yield client
    client.close()


@pytest.fixture
def client(running):
    yield running
    resets = (
        "Shipped Base value none",
        f"CaseBase value {FROZEN}",
        "SyzygyPath",
        "BookFile",
        "MultiPV value 1",
        "UCI_Chess960 value false",
    )
    running.ask(*(f"setoption name {reset}" for reset in resets), "ucinewgame")


def best(lines):
    return lines[-1].split()[1]


@pytest.mark.parametrize(
    "limits",
    [
        "wtime -40 btime 3000",
        "btime 500",
        "wtime 0 btime 0",
        "wtime 200 btime 4294967295 movestogo 1",
        "wtime 99999999999999999999 depth 3",
        "movetime 30",
        "nodes 0",
        "depth 0",
        "depth x",
        "mate 0",
        "mate -2",
        "winc 100 binc 100",
        "binc 100",
        "movestogo 5",
        "depth 4 nodes 100000 wtime 9000 btime 9000 winc 10 binc 10",
    ],
)
def test_every_limit_gives_a_legal_move_after_its_score(client, limits):
    lines = client.go("startpos", limits)
    assert chess.Move.from_uci(best(lines)) in chess.Board().legal_moves
    assert " score cp " in lines[-2]
    assert lines[-2].split(" pv ")[1].startswith(best(lines))


@pytest.mark.parametrize(("limits", "release"), [("infinite", "stop"), ("ponder wtime 900 btime 900", "ponderhit")])
def test_a_held_search_waits_even_with_a_mate_in_hand(client, limits, release):
    client.send(f"position fen {MATE_IN_ONE}", f"go {limits}")
    client.until(f"info depth {MAX_DEPTH}")
    assert "bestmove" not in client.ask() + client.ask()
    client.send(release)
    assert best(client.until("bestmove")) == "a1a8"


@pytest.mark.parametrize(("limits", "cause"), [("mate 0", "mate needs"), ("winc 50 binc 50", "wtime is missing")])
def test_a_go_that_would_never_end_says_so(client, limits, cause):
    assert cause in client.go("startpos", limits)[0]


def test_a_long_search_names_its_move_and_its_bounds(client):
    client.send(f"position fen {MELEE}", "go infinite")
    said = ""
    while not all(word in said for word in ("currmove", "bound")):
        said += client.until("info")[-1] + "\n"
        assert said.count("\n") < 300
    client.send("stop")
    assert " score " in client.until("bestmove")[-2]
    for move, number in re.findall(r"currmove (\S+) currmovenumber (\d+)", said):
        assert chess.Move.from_uci(move) in chess.Board(MELEE).legal_moves and 1 <= int(number) <= 48


def test_analysis_has_no_contempt(client):
    def score(analysing):
        client.send(f"setoption name UCI_AnalyseMode value {analysing}")
        return client.go("fen 6k1/6p1/8/7Q/8/8/qr4PP/7K w - - 0 1", "depth 8")[-2].split(" cp ")[1].split()[0]

    client.send("setoption name Contempt value 50")
    scores = [score(analysing) for analysing in ("false", "true", "false")]
    client.send("setoption name Contempt value 0")
    assert scores == ["-50", "0", "-50"]


def test_analysis_is_at_full_strength_whatever_the_level(client):
    def depth(analysing):
        client.send(f"setoption name UCI_AnalyseMode value {analysing}")
        return int(client.go(f"fen {MELEE}", "depth 5")[-2].split()[2])

    client.send("setoption name UCI_LimitStrength value true")
    depths = [depth(analysing) for analysing in ("true", "false")]
    client.send("setoption name UCI_LimitStrength value false")
    assert depths[0] == 5 > depths[1]


def test_shipped_bases_are_offered_in_a_list_and_a_path_wins_in_either_order(client, tmp_path):
    assert " var aggressive " in find_option("Shipped Base").declaration()
    mine, listed = write_base(tmp_path / "mine"), "setoption name Shipped Base value starter"
    assert re.findall(r"loaded the base (\w+)", client.ask(listed, "setoption name CaseBase value standard")) == [
        "starter"
    ]
    said = client.ask(f"setoption name CaseBase value {mine}", listed, "ucinewgame")
    assert re.findall(r"loaded the base (\w+)", said) == ["mine"] and "starter is not used" in said
    assert "loaded the base starter" in client.ask("setoption name CaseBase value")


def test_an_old_stop_does_not_end_the_next_search(client):
    client.send("position startpos", "go infinite", "stop", "go depth 9")
    client.until("bestmove")
    assert client.until("bestmove")[-2].startswith("info depth 9 ")


def test_mate_searchmoves_and_multipv(client):
    assert "score mate 1" in client.go(f"fen {MATE_IN_ONE}", "mate 1")[-2]
    assert best(client.go(f"fen {MATE_IN_ONE}", "searchmoves e1e2 depth 5")) == "e1e2"
    client.send("setoption name multipv value 3")
    assert [line.split()[6] for line in client.go("startpos", "depth 5")[-4:-1]] == ["1", "2", "3"]


def test_no_legal_move(client):
    assert client.go("fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "depth 3")[-1] == "bestmove (none)"


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ("fen 8/8/8/8/8/8/8/4K3 w - - 0 1", "Black has no king"),
        ("fen 4k3/8/8/8/8/8/8/K3R3 w - - 0 1", "is in check"),
        ("startpos moves e2e4 e2e4", "illegal move 'e2e4'"),
        ("startpos moves 0000", "illegal move"),
        ("sideways", "position takes"),
    ],
)
def test_a_refused_position_is_not_replaced_by_another(client, position, cause):
    client.go("startpos", "depth 1")
    lines = client.go(position, "depth 1")
    assert lines[0].startswith("info string") and cause in lines[0]
    assert best(lines) == "(none)"
    assert best(client.go(f"fen {MATE_IN_ONE}", "depth 2")) == "a1a8"


def test_impossible_rights_are_dropped(client):
    lines = client.go("fen 4k3/8/8/4P3/8/8/8/4K3 w KQkq d6", "depth 2 searchmoves e1g1 e5d6")
    assert sum("illegal move" in line for line in lines) == 2
    assert best(lines) != "(none)"


def test_castling_in_both_notations(client):
    fen = "fen r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
    assert best(client.go(f"{fen} moves e1h1", "depth 2 searchmoves e8c8")) == "e8c8"
    assert best(client.go(fen, "depth 2 searchmoves e1h1")) == "e1g1"
    client.send("setoption name UCI_Chess960 value true")
    assert best(client.go(fen, "depth 2 searchmoves e1h1")) == "e1h1"


def test_a_long_game_and_a_crowded_position(client):
    assert best(client.go("startpos moves " + "g1f3 g8f6 f3g1 f6g8 " * 500, "depth 6")) != "(none)"
    client.send("setoption name MultiPV value 256")
    assert " multipv 218 " in client.go(f"fen {MOST_MOVES}", "depth 2")[-2]


def test_bases_load_by_path_and_a_broken_one_changes_nothing(client, tmp_path):
    good = write_base(
        tmp_path / "my own value base", mine=case_text(when=["us.pawns@d4"], head='note = "a\\nbestmove x"')
    )
    broken = write_base(tmp_path / "broken", bad=case_text(when=["us.pawns@a4"]))
    assert "loaded the base my own value base, which has 1 cases" in client.ask(f"setoption name CaseBase value {good}")
    assert "the former base stays in place" in client.ask(f"setoption name CaseBase value {broken}")
    lines = client.ask(f"position fen {ISOLANI}", "eval").splitlines()
    assert "info string Case mine (for White)" in lines
    assert all(line.startswith("info string") for line in lines[:-1])
    write_base(good, second=case_text(when=["us.queens"]))
    assert "which has 2 cases" in client.ask("ucinewgame")


@pytest.mark.parametrize(("edit", "cases"), [(case_text(when=["us.queens"]), 2), ("broken [", 1)])
def test_an_edit_made_during_the_compile_is_not_missed(tmp_path, monkeypatch, capsys, edit, cases):
    compiled, base = threading.Event(), write_base(tmp_path / "mine", first=case_text(when=["us.pawns@d4"]))
    monkeypatch.setattr(players, "is_warm", compiled.is_set)
    monkeypatch.setattr(players, "compile_elsewhere", compiled.wait)
    monkeypatch.setattr(players.sys, "setswitchinterval", lambda _: None)
    player = players.UciPlayer()
    player.set_option(find_option("CaseBase"), str(base))
    write_base(base, second=edit)
    compiled.set()
    assert player.get_ready(60).evaluator.base.case_count == cases
    assert ("the former base stays in place" in capsys.readouterr().out) == (cases == 1)


def test_a_level_is_the_same_whatever_the_threads_and_no_weaker_with_more_lines(client):
    def last_line(threads, lines=1):
        client.ask(f"setoption name Threads value {threads}", f"setoption name MultiPV value {lines}", "ucinewgame")
        return re.sub(r" (nps|time) \d+", "", client.go(f"fen {ISOLANI}", "wtime 600000 btime 600000")[-1 - lines])

    client.send("setoption name UCI_LimitStrength value true", "setoption name UCI_Elo value 2830")
    client.send("setoption name Seed value 7")
    four, one, wide = last_line(4), last_line(1), last_line(1, 8)
    client.send("setoption name UCI_LimitStrength value false")
    assert four == one
    assert int(wide.split()[2]) >= int(one.split()[2])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("setoption name Hash value lots", "whole number"),
        ("setoption name Hash value 1000000", "memory free"),
        ("setoption name Thread value 2", "did you mean Threads"),
        ("setoption name Retrieval value psychic", "tree or nearest"),
        ("setoption name SyzygyPath value /no/such/place", "no such folder"),
        ("setoption name BookFile value /no/such/book.bin", "no such file"),
        ("setoption name CaseBase value a\0b", "error"),
        ("setoption", "setoption takes"),
        (b"\xff\xfe nonsense", "unknown command"),
        ("x" * 2_000_000, "longer than the limit"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_lines_are_explained(client, line, cause):
    assert cause in client.ask(line)


def test_no_jumble_of_words_stops_the_engine(client):
    chance = random.Random(1)
    words = ["position", "startpos", "fen", "moves", "e2e4", "go", "depth", "1", "-1", "setoption", "name", "value"]
    words += ["MultiPV", "wtime", "searchmoves", "ponder", "ponderhit", "eval", "8/8", "w", "\u265e", "ucinewgame"]
    for _ in range(300):
        client.send(" ".join(chance.choices(words, k=chance.randint(1, 6))), "stop")
    client.send("position startpos", "eval", "uci")
    client.until("uciok")
    client.send(f"position fen {MATE_IN_ONE}", "go depth 2")
    assert client.until("bestmove a1a8")


def test_tablebases_and_books(client, data):
    client.send(f"setoption name SyzygyPath value {data / 'syzygy'}")
    assert f"SyzygyPath stays {data / 'syzygy'}" in client.ask("setoption name SyzygyPath value /no/such/place")
    client.send("setoption name UCI_ShowWDL value true")
    lines = client.go("fen 8/8/8/8/8/2k5/P7/1K6 w - - 0 1", "depth 1")
    assert "score cp 0 wdl 0 1000 0 " in lines[-2] and "tbhits" in lines[-2]
    client.send("setoption name UCI_ShowWDL value false")
    assert best(client.go("fen 8/8/8/3k4/8/8/3PK3/8 w - - 0 1", "depth 1")) in ("e2d3", "e2e3")
    lines = client.go("fen 7k/8/8/8/3r3P/2K5/3B4/8 w - - 0 1", "depth 6")
    assert "score cp 20000 " in lines[-2] and "tbhits" in lines[-2] and best(lines) == "c3d4"
    client.send(
        "setoption name OwnBook value true", f"setoption name BookFile value {data / 'openings' / 'lasker-trap.bin'}"
    )
    lines = client.go("startpos moves d2d4 d7d5 c2c4", "depth 5")
    assert (lines[0], best(lines)) == ("info string book move", "e7e5")
    assert lines[-2].startswith("info depth 5 ") and " score cp -" in lines[-2]


def test_every_line_in_the_tables_has_its_true_score(client, data):
    client.send(f"setoption name SyzygyPath value {data / 'syzygy'}", "setoption name MultiPV value 9")
    lines = client.go("fen 8/8/8/3k4/8/8/3PK3/8 w - - 0 1", "depth 1")
    scores = re.findall(r"score cp (\S+)", "\n".join(lines[-10:]))
    assert scores == ["20000"] + ["0"] * 8 and best(lines) == "e2d3"


def test_a_missing_table_does_not_stop_a_promotion(client, data, tmp_path):
    for name in ("KBPvK", "KPvK", "KBvK", "KQvK"):
        for path in (data / "syzygy").glob(f"{name}.*"):
            (tmp_path / path.name).symlink_to(path)
    client.send(f"setoption name SyzygyPath value {tmp_path}")
    assert best(client.go("fen 8/6P1/8/3k4/8/8/1B6/K7 w", "depth 8")) == "g7g8q"


@pytest.mark.parametrize(
    "options",
    [
        {"Move Overhead": 100, "Threads": 4, "Hash": 512, "SyzygyPath": "./syzygy/", "UCI_ShowWDL": True},
        {"Retrieval": "nearest", "UCI_LimitStrength": True, "UCI_Elo": 1200, "UCI_ShowWDL": True},
    ],
    ids=["lichess-bot", "weak"],
)
def test_a_whole_game_through_python_chess(options):
    board = chess.Board.from_chess960_pos(300)
    with chess.engine.SimpleEngine.popen_uci(list(OWN_COMMAND), timeout=60) as engine:
        engine.configure(options | {"CaseBase": str(FROZEN)})
        while not board.is_game_over(claim_draw=True):
            answer = engine.play(board, chess.engine.Limit(nodes=1500), ponder=True, info=chess.engine.INFO_ALL)
            assert answer.info["wdl"].relative.total() == 1000
            board.push(answer.move)
    assert board.ply() > 6


def test_piped_commands_are_finished_before_leaving():
    commands = f"uci\nsetoption name CaseBase value {FROZEN}\nposition startpos\ngo depth 8\n"
    output = subprocess.run(OWN_COMMAND, input=commands.encode(), capture_output=True, timeout=60)
    assert b"info depth 8 " in output.stdout and b"bestmove" in output.stdout
