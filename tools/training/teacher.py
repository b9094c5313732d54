"""Asking a UCI engine for its opinion of many positions."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from ...cbr.errors import InputError
from ..matches.answers import nodes_in, read_answer
from ..matches.conversation import Conversation, NoAnswer
from ..system.identity import program_digest
from ..system.processes import own_folder

MATE_LABEL = 3000
_PATIENCE = 120  # seconds without a word from a teacher that has been asked something
_LINE = re.compile(rb" score cp (-?\d{1,9}) (?!upperbound|lowerbound)[^\n]* pv ((\w+)[\w ]*)")
_STATIC = re.compile(rb"\n(?:Final|Total) evaluation:? +([-+]?\d{1,6}\.\d+) \(white side\)", re.IGNORECASE)


@dataclass(frozen=True)
class Teacher:
    command: tuple[str, ...]
    limit: str  # what follows `go`
    options: tuple[tuple[str, str], ...] = ()
    lines: int = 1  # its MultiPV
    scale: float = 1.0  # our centipawns for each of its own
    content: str | None = None  # the digest that its files must have, wherever and whenever it is started

    def files_digest(self) -> str:
        return program_digest(self.command, self.options, own_folder(self.command))


class TeacherProcess:
    """A running teacher."""

    def __init__(self, teacher: Teacher) -> None:
        self._teacher, self._who = teacher, f"the teacher {teacher.command[0]}"
        if teacher.content and teacher.content != teacher.files_digest():
            raise InputError(f"{self._who} is not the program that began: its files differ")
        self.program, self.limit = Conversation(self._who, teacher.command), teacher.limit

    def __enter__(self) -> "TeacherProcess":
        options = [*self._teacher.options, *[("MultiPV", str(self._teacher.lines))] * (self._teacher.lines > 1)]
        try:
            with self._answering("uci"):
                self.program.greet(_PATIENCE)
            with self._answering("isready"):
                self.program.configure(options, {}, _PATIENCE)
            unit, amount = self.limit.split()
            with self._answering("go"):
                if unit == "nodes" and not self.program.heeds_nodes(_PATIENCE):
                    self.limit = f"depth {self._depth_for(int(amount))}"
        except BaseException:
            self.program.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.program.close()

    @contextlib.contextmanager
    def _answering(self, question: str) -> Iterator[None]:
        try:
            yield
        except NoAnswer as failure:
            raise InputError(f"{self._who} stopped answering after {question.splitlines()[0]!r} ({failure})") from None

    def _ask(self, question: str, last_word: str) -> bytes:
        with self._answering(question):
            return self.program.ask(question, last_word, _PATIENCE, talk_is_progress=True)

    def _depth_for(self, nodes: int) -> int:
        """The least depth at which the teacher searches that many nodes from the start of a game."""
        said = (self._ask(f"ucinewgame\nposition startpos\ngo depth {depth}", "bestmove") for depth in count(1))
        return next(depth for depth, answer in enumerate(said, 1) if nodes_in(answer) >= nodes)

    def score(self, fen: str) -> tuple[int | None, str]:
        """Centipawns for the side to move, if the teacher gave any, and its best move."""
        answer = read_answer(self._ask(f"position fen {fen}\ngo {self.limit}", "bestmove"))
        if answer.score is None:
            return None, answer.move
        if (centipawns := answer.score.score()) is None:
            return MATE_LABEL if (answer.score.mate() or 0) > 0 else -MATE_LABEL, answer.move
        return max(-MATE_LABEL, min(round(centipawns * self._teacher.scale), MATE_LABEL)), answer.move

    def lines(self, fen: str, moves: str) -> list[tuple[int, bytes]]:
        """Return each move's last exact score in centipawns for the mover, and its line. A move with no such score is
        left out."""
        answer = self._ask(f"position fen {fen}\ngo {self.limit} searchmoves {moves}", "bestmove")
        scale = self._teacher.scale
        return list({first: (round(int(cp) * scale), line) for cp, line, first in _LINE.findall(answer)}.values())

    def static_score(self, fen: str) -> int | None:
        """Centipawns for White without a search, if the teacher answers `eval` as Stockfish does."""
        found = _STATIC.search(self._ask(f"position fen {fen}\neval\nisready", "readyok"))
        return round(100 * float(found[1]) * self._teacher.scale) if found else None


def running_teacher(teacher: Teacher | None) -> contextlib.AbstractContextManager[TeacherProcess | None]:
    """The teacher's process, for a job that may have no teacher."""
    return TeacherProcess(teacher) if teacher else contextlib.nullcontext()
