"""Asking a UCI engine for its opinion of many positions.

This speaks the protocol directly: a shallow search takes a fifth of the time that python-chess spends asking for it.
"""

import contextlib
import re
import subprocess
import threading
from dataclasses import dataclass
from types import TracebackType

from ...cbr.errors import InputError
from ..processes import dies_with_us

MATE_LABEL = 3000
_PATIENCE = 120  # seconds with no answer at all
_SCORE = re.compile(rb" score (cp|mate) (-?\d{1,9})")
_RANK = re.compile(rb" multipv (\d+)")
_LINE = re.compile(rb" score cp (-?\d{1,9}) (?!upperbound|lowerbound)[^\n]* pv ((\w+)[\w ]*)")
_MOST_ANSWER = 10_000_000  # bytes that are kept of one answer


@dataclass(frozen=True)
class Teacher:
    command: tuple[str, ...]
    limit: str  # what follows `go`
    options: tuple[tuple[str, str], ...] = ()
    lines: int = 1  # its MultiPV


class TeacherProcess:
    """A running teacher."""

    def __init__(self, teacher: Teacher) -> None:
        self._teacher, self._answers, self._over = teacher, 0, threading.Event()
        self._greeting = ""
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
        self._greeting = self._ask("uci", b"uciok").decode(errors="replace").lower()
        options = [*self._teacher.options, *[("MultiPV", str(self._teacher.lines))] * (self._teacher.lines > 1)]
        for name, _ in options:
            if not self.has_option(name):
                self.__exit__(None, None, None)
                raise InputError(f"the teacher {self._teacher.command[0]} has no option {name!r}")
        settings = "".join(f"setoption name {name} value {value}\n" for name, value in options)
        self._ask(f"{settings}ucinewgame\nisready", b"readyok")
        return self

    def has_option(self, name: str) -> bool:
        return f"option name {name.lower()} type" in self._greeting

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._over.set()
        self._process.kill()
        self._process.communicate()

    def _kill_if_silent(self) -> None:
        answers = 0
        while not self._over.wait(_PATIENCE):
            if answers == self._answers:
                self._process.kill()
            answers = self._answers

    def _ask(self, question: str, last_word: bytes) -> bytes:
        """All that the teacher says, up to the end of the line that starts with `last_word`."""
        assert self._process.stdin and self._process.stdout
        answer = b"\n"
        with contextlib.suppress(OSError):
            self._process.stdin.write(f"{question}\n".encode(errors="replace"))
            while block := self._process.stdout.read(1 << 16):
                answer = answer[-_MOST_ANSWER:] + block
                start = answer.rfind(b"\n" + last_word)
                if start >= 0 and b"\n" in answer[start + 1 :]:
                    self._answers += 1
                    return answer
        self.__exit__(None, None, None)
        raise InputError(f"the teacher {self._teacher.command[0]} stopped answering after {question.splitlines()[0]!r}")

    def score(self, fen: str) -> tuple[int | None, str]:
        """Centipawns for the side to move, if the teacher gave any, and its best move."""
        answer = self._ask(f"position fen {fen}\ngo {self._teacher.limit}", b"bestmove")
        move = [*answer.rpartition(b"\nbestmove")[2].decode(errors="replace").split(), ""][0]
        for line in reversed(answer.splitlines()):
            score, rank = _SCORE.search(line), _RANK.search(line)
            if score and (rank is None or int(rank[1]) == 1):
                value = int(score[2]) if score[1] == b"cp" else MATE_LABEL if int(score[2]) > 0 else -MATE_LABEL
                return max(-MATE_LABEL, min(value, MATE_LABEL)), move
        return None, move

    def lines(self, fen: str, moves: str) -> list[tuple[bytes, bytes]]:
        """For each of those moves that has one: its last exact score in centipawns, for the mover, and its line."""
        answer = self._ask(f"position fen {fen}\ngo {self._teacher.limit} searchmoves {moves}", b"bestmove")
        return list({first: (score, line) for score, line, first in _LINE.findall(answer)}.values())
