"""What several test modules need."""

import json
import os
import queue
import random
import subprocess
import sys
import threading
import time
from pathlib import Path

import chess
import numpy as np
import pytest
from click.testing import CliRunner
from precedent.casebase.loading import load_base
from precedent.cbr.board.samples import to_board
from precedent.cbr.evaluator import Evaluator
from precedent.tools.cli.group import precedent
from precedent.tools.system.processes import OWN_COMMAND, find_program

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
STORED = ROOT / "tests" / "stored"
FROZEN = ROOT / "tests" / "frozen"  # a learned base for tests that depend on what a base plays
ISOLANI = "r1bq1rk1/pp2bppp/2n1pn2/8/2BP4/2N2N2/PP3PPP/R1BQ1RK1 w - - 0 10"
ROOK_ENDING = "r7/5pk1/6p1/P6p/7P/6P1/5PK1/R7 w - - 0 40"
MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"
MELEE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
MOST_MOVES = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1"


def program(name):
    return find_program(name) or pytest.skip(f"{name} is not installed")


def random_game(seed, start=None, plies=200):
    """Each position of a random game. It is one board, changing."""
    chance, board = random.Random(seed), start or chess.Board()
    yield board
    while len(board.move_stack) < plies and any(board.legal_moves):
        board.push(chance.choice(list(board.legal_moves)))
        yield board


def case_text(fen=ISOLANI, when=None, body="", head=""):
    scope = "" if when is None else f"when = {json.dumps(when)}\n"
    return f"positions = {json.dumps([fen] if isinstance(fen, str) else fen)}\n{scope}{head}\n{body}\n"


def write_base(folder, extends="handcrafted", **cases):
    (folder / "cases").mkdir(parents=True, exist_ok=True)
    (folder / "base.toml").write_text("format = 1\n" + (f"extends = {json.dumps(str(extends))}\n" if extends else ""))
    for name, text in cases.items():
        (folder / "cases" / f"{name}.toml").write_text(text, encoding="utf-8")
    return folder


def evaluator_for(folder, extends="handcrafted", **cases):
    return Evaluator(load_base(write_base(folder, extends, **cases)))


def names(evaluator, board):
    return {match.case.name for match in evaluator.matches(board)}


def white_scores(evaluator, samples):
    return np.array([evaluator.score(to_board(sample)) * (-1 if sample["side"] else 1) for sample in samples])


def run(*arguments):
    result = CliRunner().invoke(precedent, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def run_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def refusal(*arguments, stream="stderr"):
    result = CliRunner().invoke(precedent, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code != 0
    return getattr(result, stream)


def mock_engine(behaviour, *extra):
    """A player's text for `mock_engine.py`."""
    words = (sys.executable, Path(__file__).with_name("mock_engine.py"), behaviour, *extra)
    return " ".join(f'"{word}"' for word in words)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)


class Client:
    """The engine as a GUI sees it."""

    def __init__(self, **environment):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(OWN_COMMAND, stdin=pipe, stdout=pipe, stderr=pipe, env=os.environ | environment)
        self._lines = queue.Queue()
        self.errors = []  # the lines of stderr so far
        self._listener = threading.Thread(target=self.errors.extend, args=(self.process.stderr,), daemon=True)
        self._listener.start()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line.decode().strip())

    def send(self, *lines):
        self.process.stdin.write(b"".join((x if isinstance(x, bytes) else x.encode()) + b"\n" for x in lines))
        self.process.stdin.flush()

    def until(self, start, seconds=60):
        lines = [self._lines.get(timeout=seconds)]
        while not lines[-1].startswith(start):
            lines.append(self._lines.get(timeout=seconds))
        return lines

    def ask(self, *lines):
        """All that is said up to the answer to a following `isready`."""
        self.send(*lines, "isready")
        return "\n".join(self.until("readyok"))

    def go(self, position, limits):
        self.send(f"position {position}", f"go {limits}")
        return self.until("bestmove")

    def close(self):
        self.send("quit")
        assert self.process.wait(10) == 0
        self._listener.join(10)
        assert self.errors == []
