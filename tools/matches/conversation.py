"""Talking to a UCI program, for matches and for teachers.

This speaks the protocol directly, because python-chess takes longer to ask for a short search than the search takes.
"""

import contextlib
import re
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future

from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import find_base
from ...casebase.formats.safe_text import harmless
from ...cbr.errors import InputError
from ..system.identity import tables_digest
from ..system.processes import dies_with_us, in_own_group, kill_family, own_folder
from .answers import nodes_in
from .declarations import Declaration, declarations_in
from .refusals import complaint_in, first_error

_TICK = 0.1  # seconds
_BLOCK = 1 << 16
_MOST_ANSWER = 10_000_000  # bytes that are kept of one answer
_STDERR_LINES = 3
_STDERR_LETTERS = 300
_COMPILING_SECONDS = 1800
_NODES_BETWEEN_CHECKS = 20_000  # an engine may look at its limits this seldom
_LAST_LINES = {word: re.compile(rf"\n[ \t]*{word}\b[^\n]*\n".encode()) for word in ("uciok", "readyok", "bestmove")}


class NoAnswer(Exception):
    """The program has died, or was killed for being `late`. The message gives what is known of the cause."""

    def __init__(self, late: bool, evidence: str) -> None:
        super().__init__(evidence)
        self.late = late


def _lines(answer: bytes) -> list[str]:
    return answer.decode(errors="replace").splitlines()


class Conversation:
    """A running program. Errors call it `who`. It runs in `folder`, or else in its own."""

    def __init__(self, who: str, command: Sequence[str], folder: str | None = None) -> None:
        self._who, self._folder, self._over = who, folder or own_folder(command), threading.Event()
        self.title, self.declared = "", dict[str, Declaration]()
        self._values: dict[str, str] = {}  # as they were sent, by the option's name in lower case
        self._stderr: deque[bytes] = deque(maxlen=20)
        self._patience: float | None = None  # None while no answer is owed
        self._progress, self._talk_is_progress, self._late = 0, False, False
        pipe, ties = subprocess.PIPE, dies_with_us() | in_own_group()
        try:
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, cwd=self._folder, **ties
            )
        except OSError as error:
            raise InputError(f"{who} cannot be started: {error.filename or command[0]}: {error.strerror}") from None
        self._listener = threading.Thread(target=self._keep_stderr, daemon=True)
        self._listener.start()
        threading.Thread(target=self._kill_if_late, daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._over.is_set()

    def close(self) -> None:
        if self.alive:
            self._over.set()
            kill_family(self._process)
            self._process.wait()
            self._listener.join(1)
            assert self._process.stdin and self._process.stdout
            self._process.stdin.close()
            self._process.stdout.close()

    def _keep_stderr(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stderr:
            self._stderr.extend(iter(lambda: stderr.read(_BLOCK), b""))

    def _kill_if_late(self) -> None:
        """This counts ticks and not the time, so that a run which has been suspended can go on."""
        progress, ticks = self._progress, 0
        while not self._over.wait(_TICK):
            patience = self._patience
            progress, ticks = self._progress, ticks + 1 if patience and progress == self._progress else 0
            if patience and ticks * _TICK >= patience:
                self._late = True
                kill_family(self._process)
                return

    def _no_answer(self, said: bytes, patience: float) -> NoAnswer:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self.close()
        code = self._process.returncode
        death = f"killed by signal {-code}" if code < 0 else f"exit code {code}"
        facts = [f"no answer in {patience:.1f} s" if self._late else death]
        if error := first_error(_lines(said)):
            facts.append(f"it said: {error}")
        if written := [line.strip() for line in _lines(b"".join(list(self._stderr))) if line.strip()]:
            facts.append(f"it wrote to stderr: {' / '.join(written[-_STDERR_LINES:])[-_STDERR_LETTERS:]}")
        return NoAnswer(self._late, harmless("; ".join(facts)))

    def _send(self, lines: str) -> None:
        """A program that has died is noticed when its answer is read."""
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.write(f"{lines}\n".encode(errors="surrogateescape"))

    def _read(self, last_word: str) -> tuple[bytes, bool]:
        """What the program says, and whether it got as far as a line that starts with `last_word`."""
        assert self._process.stdout
        read, last_line, answer = self._process.stdout.read, _LAST_LINES[last_word].search, bytearray(b"\n")
        while block := read(_BLOCK):
            unfinished = max(answer.rfind(b"\n"), 0)
            answer += block
            if found := last_line(answer, unfinished):
                return bytes(answer[: found.end()]), True
            self._progress += self._talk_is_progress
            del answer[:-_MOST_ANSWER]
        return bytes(answer), False

    @contextlib.contextmanager
    def _watched(self, patience: float, talk_is_progress: bool = False) -> Iterator[None]:
        self._progress += 1
        self._patience, self._talk_is_progress = patience, talk_is_progress
        try:
            yield
        finally:
            self._patience = None

    def ask(self, question: str, last_word: str, patience: float, talk_is_progress: bool = False) -> bytes:
        """All that the program says, up to the end of the line that starts with `last_word`.

        It has `patience` seconds in all or, with `talk_is_progress`, that long between one line and the next.
        """
        if not self.alive:
            raise NoAnswer(False, "it has exited")
        with self._watched(patience, talk_is_progress):
            self._send(question)
            answer, whole = self._read(last_word)
        if not whole:
            raise self._no_answer(answer, patience)
        return answer

    def begin(self, question: str, patience: float) -> Future[tuple[bytes, bool]]:
        """Start a search without waiting for it. A thread reads its output, since a full pipe would stop the engine."""
        search = Future[tuple[bytes, bool]]()

        def listen() -> None:
            try:
                search.set_result(self._read("bestmove"))
            except (OSError, ValueError):  # the pipe was closed meanwhile
                search.set_result((b"", False))

        threading.Thread(target=listen, daemon=True).start()
        with self._watched(patience):
            self._send(question)
        return search

    def finish(self, search: Future[tuple[bytes, bool]], command: str, patience: float) -> bytes:
        """Send `stop` or `ponderhit` to a search that `begin` started, and return all that it said."""
        with self._watched(patience):
            self._send(command)
            answer, whole = search.result()
        if not whole:
            raise self._no_answer(answer, patience)
        return answer

    def greet(self, patience: float) -> None:
        greeting = self.ask("uci", "uciok", patience).decode(errors="replace")
        self.title = found[1].strip() if (found := re.search(r"\n\s*id\s+name\s(.*)", greeting)) else ""
        self.declared = declarations_in(greeting)

    @property
    def is_precedent(self) -> bool:
        """Whether this is our own engine, which a launcher may have given any name."""
        return "casebase" in self.declared and "retrieval" in self.declared

    def configure(self, options: Sequence[tuple[str, str]], usual: Mapping[str, str], patience: float) -> None:
        """Set the `options`, and any of the `usual` ones that the program has. Then wait until it is ready to play."""
        values = {
            key: text
            for name, text in usual.items()
            if (key := name.lower()) in self.declared and not self.declared[key].fault_in(text)
        }
        for name, text in options:
            declared = self.declared.get(name.lower())
            if fault := declared.fault_in(text) if declared else f"it has no option {name!r}":
                raise InputError(f"{self._who} refuses an option ({fault})")
            values[name.lower()] = text
        self._values = {key: self.declared[key].spelled(text, moved=bool(self._folder)) for key, text in values.items()}
        lines = [self.declared[key].command(text) for key, text in self._values.items()]
        if self.is_precedent:
            # `eval` waits for the compiled search. Without it, the small Python search would play meanwhile.
            said = _lines(self.ask("\n".join([*lines, "eval", "ucinewgame", "isready"]), "readyok", _COMPILING_SECONDS))
            if error := first_error(said):
                cause = error.removesuffix("; the former base stays in place")
                raise InputError(f"{self._who} refuses {'an option or ' * bool(options)}its base ({cause})")
            return
        said = _lines(self.ask("\n".join([*lines, "ucinewgame", "isready"]), "readyok", patience))
        if complaint := complaint_in(said, options):
            raise InputError(f"{self._who} refuses an option ({complaint})")

    def heeds_nodes(self, patience: float) -> bool:
        """Some engines ignore `go nodes`. They then search for ever, or answer after one ply."""
        said = self.ask("position startpos\ngo nodes 100 depth 11", "bestmove", patience)
        self.new_game(patience)
        return nodes_in(said) <= _NODES_BETWEEN_CHECKS

    def new_game(self, patience: float) -> bool:
        """Returns whether the program is our own engine, and has loaded its base again because the files were saved."""
        said = self.ask("ucinewgame\nisready", "readyok", patience)
        if self.is_precedent and (error := first_error(_lines(said))):
            raise InputError(f"{self._who} can no longer read its base ({error})")
        return self.is_precedent and b"info string loaded the base" in said

    def inputs(self) -> dict[str, str]:
        """The identity of each folder that the program reads, by its kind: its tables, and a launcher's base."""
        found = {}
        if tables := self._values.get("syzygypath"):
            found["tables"] = tables_digest(tables)
        if self.is_precedent:
            # A launcher may start the engine on another machine, where the base cannot be read from here.
            with contextlib.suppress(InputError):
                base = self._values.get("casebase", self.declared["casebase"].default)
                found["base"] = read_layer(find_base(base)).revision
        return found
