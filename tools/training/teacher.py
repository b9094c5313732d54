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
_SCORE = re.compile(r" score (cp|mate) (-?\d+)")


@dataclass(frozen=True)
class Teacher:
    command: tuple[str, ...]
    limit: str  # what follows `go`
    options: tuple[tuple[str, str], ...] = ()


class TeacherProcess:
    """A running teacher."""

    def __init__(self, teacher: Teacher) -> None:
        self._teacher, self._answers, self._over = teacher, 0, threading.Event()
        try:
            self._process = subprocess.Popen(
                teacher.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                encoding="utf-8",
                errors="replace",
                **dies_with_us(),
            )
        except OSError as error:
            raise InputError(f"the teacher {teacher.command[0]} cannot be started: {error.strerror}") from None
        threading.Thread(target=self._kill_if_silent, daemon=True).start()

    def __enter__(self) -> "TeacherProcess":
        greeting = "".join(self._ask("uci", "uciok")).lower()
        for name, _ in self._teacher.options:
            if f"option name {name.lower()} type" not in greeting:
                self.__exit__(None, None, None)
                raise InputError(f"the teacher {self._teacher.command[0]} has no option {name!r}")
        settings = "".join(f"setoption name {name} value {value}\n" for name, value in self._teacher.options)
        self._ask(f"{settings}ucinewgame\nisready", "readyok")
        return self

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

    def _ask(self, question: str, last_word: str) -> list[str]:
        assert self._process.stdin and self._process.stdout
        lines = []
        with contextlib.suppress(OSError):
            self._process.stdin.write(question + "\n")
            self._process.stdin.flush()
            for line in self._process.stdout:
                lines.append(line)
                if line.startswith(last_word):
                    self._answers += 1
                    return lines
        self.__exit__(None, None, None)
        raise InputError(f"the teacher {self._teacher.command[0]} stopped answering after {question.splitlines()[0]!r}")

    def score(self, fen: str) -> tuple[int | None, str]:
        """Centipawns for the side to move, if the teacher gave any, and its best move."""
        *infos, last = self._ask(f"position fen {fen}\ngo {self._teacher.limit}", "bestmove")
        move = [*last.split(), ""][1]
        for line in reversed(infos):
            if score := _SCORE.search(line):
                value = int(score[2]) if score[1] == "cp" else MATE_LABEL if int(score[2]) > 0 else -MATE_LABEL
                return max(-MATE_LABEL, min(value, MATE_LABEL)), move
        return None, move
