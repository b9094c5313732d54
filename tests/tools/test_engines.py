"""Starting, setting up and reading the programs that play and teach."""

import os
import shlex
import sys

import chess
import chess.engine
import pytest
from precedent.cbr.errors import InputError
from precedent.tools.matches.answers import read_answer
from precedent.tools.matches.engines import Engine
from precedent.tools.matches.players import Allowance, parse_player
from precedent.tools.system.processes import OWN_COMMAND, find_command
from precedent.tools.training.teacher import Teacher, TeacherProcess
from support import ISOLANI, MATE_IN_ONE, case_text, mock_engine, program, refusal, run, run_json, write_base

pytestmark = pytest.mark.skipif(os.name == "nt", reason="its engines are shell scripts")
MOCK = f"{mock_engine('plain')},name=mock"


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def launcher(tmp_path, base):
    return script(tmp_path / "mine.sh", f"PRECEDENT_BASE={shlex.quote(str(base))} exec {shlex.join(OWN_COMMAND)}")


def two_games(tmp_path, fen=ISOLANI):
    (tmp_path / "o.epd").write_text(f"{fen} am Kh1;")
    return "--openings", tmp_path / "o.epd", "--games", 2


@pytest.mark.parametrize(
    ("options", "is_warned"), [("UCI_Elo=1500", True), ("UCI_Elo=1500,UCI_LimitStrength=true", False)]
)
def test_a_rating_that_the_engine_would_ignore_is_pointed_out(caplog, options, is_warned):
    parse_player(f"standard,{options}", Allowance(), str)
    assert ("only with UCI_LimitStrength" in caplog.text) == is_warned


def test_a_launcher_whose_base_does_not_load_is_not_measured(tmp_path):
    broken = launcher(tmp_path, write_base(tmp_path / "mine", odd="positions = 3"))
    for command in (
        ("match", broken, MOCK, "--depth", 1, *two_games(tmp_path)),
        ("suite", tmp_path / "o.epd", "--base", broken),
        ("label", "--self-play", 1, "--teacher", broken, "--out", tmp_path / "d"),
    ):
        said = refusal(*command)
        assert "refuses its base" in said and "odd.toml" in said


def test_a_launcher_plays_only_once_its_search_has_been_compiled(tmp_path):
    # The engine is told that its cache is cold, and compiling ends only when it says that it is waiting for that.
    code = (
        "import threading; from precedent.tools.uci import loop, player\n"
        "waited, tell = threading.Event(), player.tell\n"
        "player.is_warm, player.compile_elsewhere = waited.is_set, waited.wait\n"
        "player.tell = lambda text: (tell(text), 'must wait' in text and waited.set())\n"
        "loop.speak_uci()"
    )
    cold = script(tmp_path / "cold.sh", f"PRECEDENT_BASE=handcrafted exec {shlex.join([sys.executable, '-c', code])}")
    with TeacherProcess(Teacher((str(cold),), "depth 2")) as teacher:
        assert b"small Python search" not in teacher.program.ask("position startpos\ngo depth 1", "bestmove", 60)


def test_a_launchers_base_may_not_change_during_a_match_or_before_it_resumes(tmp_path):
    base = write_base(tmp_path / "mine")
    engine = Engine(parse_player(str(launcher(tmp_path, base)), Allowance(), str))
    command = ("match", tmp_path / "mine.sh", MOCK, "--depth", 1, *two_games(tmp_path), "--pgn", tmp_path / "g.pgn")
    run(*command)
    write_base(base, more=case_text(when=["us.queens"]))
    with pytest.raises(InputError, match="was changed while it was playing"):
        engine.new_game()
    engine.program.close()
    assert "the base of mine changed" in refusal(*command)


def test_the_score_is_that_of_the_first_line(tmp_path):
    lines = mock_engine("three-lines")
    run("match", lines, MOCK, "--depth", 1, *two_games(tmp_path), "--pgn", tmp_path / "g.pgn")
    assert "+9.00/2 " in (tmp_path / "g.pgn").read_text().replace("\n", " ")
    assert "-0.20" not in (tmp_path / "g.pgn").read_text()
    (tmp_path / "s.epd").write_text(f"{MATE_IN_ONE} dm 1;")
    assert run_json("suite", tmp_path / "s.epd", "--base", lines)["solved"] == 0
    with TeacherProcess(Teacher(find_command(lines), "depth 1")) as teacher:
        assert teacher.score(ISOLANI)[0] == 900


def test_an_answer_may_be_spaced_and_spelled_loosely():
    answer = read_answer(b"\ninfo  depth 7\r\ninfo\tscore  mate -2 time 30\r\n bestmove  a7a8Q ponder h7h6\r\n")
    assert answer == ("a7a8q", "h7h6", chess.engine.Mate(-2), 7, 0.03)
    assert read_answer(b"\nbestmove\n") == ("", "", None, 0, None)


def test_multipv_is_a_players_option(tmp_path):
    (tmp_path / "s.epd").write_text(f"{MATE_IN_ONE} dm 1;")
    assert run_json("suite", tmp_path / "s.epd", "--base", f"{program('stockfish')},MultiPV=3", "--depth", 4)["solved"]


def test_an_engine_runs_in_its_own_folder_and_its_last_words_are_shown(tmp_path, monkeypatch):
    needs_ini = f'[ -f engine.ini ] || {{ echo "no engine.ini" >&2; exit 1; }}\nexec {mock_engine("plain")}'
    script(tmp_path / "own" / "engine.sh", needs_ini)
    for name in ("own/engine.ini", "net"):
        (tmp_path / name).write_text("1")
    monkeypatch.chdir(tmp_path)
    rest = (MOCK, "--depth", 1, *two_games(tmp_path))
    for player in ("own/engine.sh,Net=net", "sh engine.sh,dir=own"):
        assert run_json("match", player, *rest)["forfeits"] == []
    assert "exit code 1; it wrote to stderr: no engine.ini" in refusal("match", "own/engine.sh,dir=.", *rest)
    assert "no such folder" in refusal("match", "own/engine.sh,dir=nowhere", *rest)
    (tmp_path / "own" / "engine.ini").unlink()
    assert "no engine.ini" in refusal("label", "--self-play", 1, "--teacher", "own/engine.sh", "--out", "d")


def test_a_pondering_engine_is_told_whether_it_guessed_rightly(tmp_path):
    heard = tmp_path / "heard"
    spy = script(tmp_path / "spy.sh", f"tee -a {shlex.quote(str(heard))} | {shlex.quote(program('stockfish'))}")
    limits = ("--tc", 600, "--depth", 4, "--ponder", "--resign-score", 300)
    assert run_json("match", spy, "handcrafted", *limits, *two_games(tmp_path))["forfeits"] == []
    lines = heard.read_text().splitlines()
    ends = [lines[number + 1] for number, line in enumerate(lines[:-1]) if line.startswith("go ponder wtime")]
    assert set(ends) == {"ponderhit", "stop"} and "setoption name Ponder value true" in lines
    assert "needs a clock" in refusal("match", MOCK, MOCK, "--depth", 1, "--ponder")
    assert "no option 'Ponder'" in refusal("match", MOCK, MOCK, "--ponder", *two_games(tmp_path))


@pytest.mark.parametrize("name", ["toga2", "ethereal-chess"])
def test_an_engine_that_ignores_a_limit_on_nodes_may_not_play_with_one_and_teaches_to_a_depth(name):
    assert "ignores a limit on nodes" in refusal("match", program(name), MOCK, "--nodes", 1000)
    with TeacherProcess(Teacher(find_command(program(name)), "nodes 20000")) as teacher:
        assert teacher.limit in [f"depth {depth}" for depth in range(6, 12)]
        assert teacher.score(MATE_IN_ONE)[0] == 3000
