"""Asking a UCI engine for its opinion of many positions.

This speaks the protocol directly: a shallow search takes a fifth of the time that python-chess spends asking for it.
"""

import contextlib
import re
import subprocess
import threading
from dataclasses import dataclass
from types import TracebackType

import psutil

from ...cbr.errors import InputError
from ..matches.refusals import complaint_in, first_error
from ..system.identity import program_digest
from ..system.processes import dies_with_us

MATE_LABEL = 3000
_PATIENCE = 120  # seconds without a word from a teacher that has been asked something
_TICK = 0.1  # seconds
_SCORE = re.compile(rb" score (cp|mate) (-?\d{1,9})")
_RANK = re.compile(rb" multipv (\d+)")
_LINE = re.compile(rb" score cp (-?\d{1,9}) (?!upperbound|lowerbound)[^\n]* pv ((\w+)[\w ]*)")
_STATIC = re.compile(rb"\n(?:Final|Total) evaluation:? +([-+]?\d{1,6}\.\d+) \(white side\)", re.IGNORECASE)
_MOST_ANSWER = 10_000_000  # bytes that are kept of one answer


@dataclass(frozen=True)
class Teacher:
    command: tuple[str, ...]
    limit: str  # what follows `go`
    options: tuple[tuple[str, str], ...] = ()
    lines: int = 1  # its MultiPV
    scale: float = 1.0  # our centipawns for each of its own
    content: str | None = None  # the digest that its files must have, wherever and whenever it is started


class TeacherProcess:
    """A running teacher."""

    def __init__(self, teacher: Teacher) -> None:
        self._teacher, self._over = teacher, threading.Event()
        self._waiting, self._heard, self._greeting = False, 0, ""
        if teacher.content and teacher.content != program_digest(teacher.command, teacher.options):
            raise InputError(f"the teacher {teacher.command[0]} is not the program that began: its files differ")
        try:
            self._process = subprocess.Popen(
                teacher.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                **dies_with_us(),
            )
        except OSError as error:
            raise InputError(f"the teacher {teacher.command[0]} cannot be started: {error.strerror}") from None
        threading.Thread(target=self._kill_if_silent, daemon=True).start()

    def __enter__(self) -> "TeacherProcess":
        try:
            self._set_up()
        except BaseException:
            self._close()
            raise
        return self

    def _set_up(self) -> None:
        self._greeting = self._ask("uci", b"uciok").decode(errors="replace")
        options = [*self._teacher.options, *[("MultiPV", str(self._teacher.lines))] * (self._teacher.lines > 1)]
        settings = "".join(f"setoption name {name} value {self._checked(name, value)}\n" for name, value in options)
        said = self._ask(f"{settings}ucinewgame\nisready", b"readyok").decode(errors="replace").splitlines()
        if complaint := complaint_in(said, options):
            raise InputError(f"the teacher {self._teacher.command[0]} refuses an option ({complaint})")

    def _declaration(self, name: str) -> str | None:
        found = re.search(rf"option name {re.escape(name)} type ([^\r\n]*)", self._greeting, re.IGNORECASE)
        return found[1] if found else None

    def _checked(self, name: str, value: str) -> str:
        """Most engines pass over a value that is out of range without a word."""
        declared, who = self._declaration(name), f"the teacher {self._teacher.command[0]}"
        if declared is None:
            raise InputError(f"{who} has no option {name!r}")
        if declared.startswith("check"):
            if value.lower() not in ("true", "false"):
                raise InputError(f"{who} takes true or false for {name}, not {value[:50]!r}")
            return value.lower()
        if span := re.match(r"spin .*min (-?\d{1,30}) max (-?\d{1,30})", declared):
            if not (re.fullmatch(r"[-+]?[0-9]{1,30}", value) and int(span[1]) <= int(value) <= int(span[2])):
                raise InputError(f"{who} takes a number from {span[1]} to {span[2]} for {name}, not {value[:50]!r}")
        elif declared.startswith("combo") and f" var {value.lower()} var " not in f"{declared.lower().strip()} var ":
            raise InputError(f"{who} has no choice {value[:50]!r} for {name}")
        return value

    @property
    def title(self) -> str:
        """What it calls itself."""
        return found[1].strip() if (found := re.search(r"\nid name (.*)", self._greeting)) else ""

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._close()

    def _close(self) -> None:
        if not self._over.is_set():
            self._over.set()
            self._kill()
            self._process.communicate()

    def _kill(self) -> None:
        """The engine behind a launcher script would keep the pipe open."""
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                child.kill()
        self._process.kill()

    def _kill_if_silent(self) -> None:
        """This counts ticks and not the time, so that a run which has been suspended can go on."""
        heard, ticks = self._heard, 0
        while not self._over.wait(_TICK):
            heard, ticks = self._heard, ticks + 1 if self._waiting and heard == self._heard else 0
            if ticks * _TICK >= _PATIENCE:
                self._kill()
                return

    def _ask(self, question: str, last_word: bytes) -> bytes:
        """All that the teacher says, up to the end of the line that starts with `last_word`."""
        assert self._process.stdin and self._process.stdout
        answer, self._waiting = b"\n", True
        with contextlib.suppress(OSError):
            self._process.stdin.write(f"{question}\n".encode(errors="replace"))
            while block := self._process.stdout.read(1 << 16):
                answer, self._heard = answer[-_MOST_ANSWER:] + block, self._heard + 1
                start = answer.rfind(b"\n" + last_word)
                if start >= 0 and b"\n" in answer[start + 1 :]:
                    self._waiting = False
                    return answer
        self._close()
        cause = first_error(answer.decode(errors="replace").splitlines())
        raise InputError(
            f"the teacher {self._teacher.command[0]} stopped answering after {question.splitlines()[0]!r}"
            + (f"; it said: {cause}" if cause else "")
        )

    def score(self, fen: str) -> tuple[int | None, str]:
        """Centipawns for the side to move, if the teacher gave any, and its best move."""
        answer = self._ask(f"position fen {fen}\ngo {self._teacher.limit}", b"bestmove")
        move = [*answer.rpartition(b"\nbestmove")[2].decode(errors="replace").split(), ""][0]
        for line in reversed(answer.splitlines()):
            score, rank = _SCORE.search(line), _RANK.search(line)
            if score and (rank is None or int(rank[1]) == 1):
                if score[1] == b"mate":
                    return MATE_LABEL if int(score[2]) > 0 else -MATE_LABEL, move
                return max(-MATE_LABEL, min(round(int(score[2]) * self._teacher.scale), MATE_LABEL)), move
        return None, move

    def lines(self, fen: str, moves: str) -> list[tuple[int, bytes]]:
        """Return each move's last exact score in centipawns for the mover, and its line. A move with no such score is
        left out."""
        answer = self._ask(f"position fen {fen}\ngo {self._teacher.limit} searchmoves {moves}", b"bestmove")
        scale = self._teacher.scale
        return list({first: (round(int(cp) * scale), line) for cp, line, first in _LINE.findall(answer)}.values())

    def static_score(self, fen: str) -> int | None:
        """Centipawns for White without a search, if the teacher answers `eval` as Stockfish does."""
        found = _STATIC.search(self._ask(f"position fen {fen}\neval\nisready", b"readyok"))
        return round(100 * float(found[1]) * self._teacher.scale) if found else None
