"""Start-up with nothing compiled. The same cold cache, with bounds checks on, then runs the kernel's tests."""

import os
import subprocess
import sys
import tempfile

import chess
import pytest
from precedent.cbr.native import cache
from precedent.tools.system.processes import OWN_COMMAND
from support import ROOT, Client

_WORTH_CHECKING = "not bare_king and not test_1_ and (not test_lessons or relations or stored or hides or plays_on)"


@pytest.fixture(scope="module")
def cold(tmp_path_factory):
    return {"PRECEDENT_CACHE": str(tmp_path_factory.mktemp("cache")), "NUMBA_BOUNDSCHECK": "1"}


@pytest.fixture
def spare(tmp_path, monkeypatch):
    """The temporary folder of a user whose cache cannot be made, even by root."""
    (tmp_path / "file").touch()
    (tmp_path / "spare").mkdir()
    monkeypatch.setenv("PRECEDENT_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "spare"))
    return tmp_path / "spare"


def test_every_start_finds_the_same_stand_in_for_an_unwritable_cache(spare):
    command = [sys.executable, "-c", "from precedent.cbr.native.cache import cache_folder; print(cache_folder())"]
    found = {subprocess.check_output(command, env=os.environ | {"TMPDIR": str(spare)}, text=True) for _ in range(2)}
    assert found == {f"{folder}\n" for folder in spare.glob("*/*")} and len(found) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="there each user has a temporary folder")
@pytest.mark.parametrize("flaw", ["open to others", "a link", "a file", "another's"])
def test_a_stand_in_that_others_could_write_to_is_passed_over(spare, flaw):
    find = cache.cache_root.__wrapped__
    first = find()
    if flaw == "open to others":
        first.chmod(0o777)
    elif flaw == "another's":
        if os.geteuid():
            pytest.skip("only root can give a folder away")
        os.chown(first, 12345, -1)
    else:
        moved = first.rename(spare / "moved")
        first.symlink_to(moved) if flaw == "a link" else first.touch(0o700)
    assert find() == find() != first
    assert find().stat().st_mode & 0o777 == 0o700


def test_an_unwritable_folder_in_a_writable_cache_has_a_stand_in_too(spare, tmp_path, monkeypatch):
    (tmp_path / cache.cache_folder().name).touch()
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path)
    assert cache.cache_folder.__wrapped__().parents[1] == spare


def test_a_cold_engine_answers_at_once_and_two_compiles_share_a_cache(cold):
    rival = subprocess.Popen([*OWN_COMMAND, "warm-up"], env=os.environ | cold, stdout=subprocess.DEVNULL)
    client = Client(**cold)
    assert "read the base handcrafted" in client.ask("uci", "setoption name CaseBase value handcrafted")
    lines = client.go("startpos", "wtime 2000 btime 2000")
    assert "small Python search" in lines[0]
    assert chess.Move.from_uci(lines[-1].split()[1]) in chess.Board().legal_moves
    client.send("go infinite")
    assert any("loaded the base handcrafted" in line for line in client.until("info depth 10", 400))
    client.close()
    assert rival.wait(400) == 0

    script = (
        "from precedent.tools.system.warming import warm_up; warm_up()\n"
        "from precedent.cbr.native.compiler import KERNELS\n"
        "print(sum(len(k.dispatcher.stats.cache_misses) for k in KERNELS if k.dispatcher))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], env=os.environ | cold).strip() == b"0"


def test_the_kernel_stays_inside_its_arrays(cold):
    chosen = [
        "engine/test_search.py",
        "cbr/test_rules.py",
        "casebase/test_casebase.py",
        "tools/test_lessons.py",
        "-k",
        _WORTH_CHECKING,
    ]
    command = [sys.executable, "-m", "pytest", "-q", "-n", "0", "-p", "no:cacheprovider", *chosen]
    result = subprocess.run(command, cwd=ROOT / "tests", env=os.environ | cold, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_bounds_checks_really_are_on(cold):
    script = (
        "import chess; from precedent.cbr.board.convert import *; from precedent.cbr.board.position import refresh\n"
        "position = to_position(chess.Board()); position.board[20] = 99; refresh(position, 0, 64)"
    )
    result = subprocess.run([sys.executable, "-c", script], env=os.environ | cold, capture_output=True, text=True)
    assert "IndexError" in result.stderr
