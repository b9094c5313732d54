"""What the commands would say in a terminal, put into words that make sense on the board."""

import contextlib
import logging
import re
import threading
from collections.abc import Iterator

from ...cbr.errors import NOTICES

_MOST_NOTICES = 20
# Where the board has a control that does what a flag or a command does, the message names the control.
_CONTROLS = {
    r"give --margin (\d+)": r"teach it again with \1 as the most that it may cost",
    r"give --margin": "teach it again, and give the most that it may cost",
    r"with --level or --score": "as level",
    r" with --best| and teach it again with --teacher": "",
    r"give a better judge with --teacher or --syzygy": "start the board with tables: `precedent board --syzygy DIR`",
    r"With no teacher or tablebases,": "The board was not started with `--teacher stockfish`, so",
    r"with --encoding (?=\w)": "as ",
    r"--encoding": "the field Encoding",
    r"with `precedent case edit [^`]*`": "from the Cases tab",
    r"with `precedent case add`": "by hand",
    r"`precedent case remove ([^`]*)`": r"deleting \1",
    r"`case edit` changes it": "choose another name",
}
_FLAG = re.compile(r"(?<!\S)--[a-z]{2}")
_COMMAND_OR_QUOTE = re.compile(r"`[^`]*`|'[^']*'")


def for_the_board(message: str) -> str:
    """Advice about any other flag is left out, unless it gives a whole command that can be typed."""
    for flag, control in _CONTROLS.items():
        message = re.sub(flag, control, message)
    first, *others = re.split(r"(?<=[.;]) ", message)
    kept = (clause for clause in others if not _FLAG.search(_COMMAND_OR_QUOTE.sub("", clause)))
    return " ".join([first, *kept]).removesuffix(";")


def sentence(message: str) -> str:
    """A first word that is a name, such as a file's, keeps its spelling."""
    text = for_the_board(message)
    text = text[:1].upper() + text[1:] if text.split(" ", 1)[0].isalpha() else text
    return text + "." * (text[-1:] not in ".?")


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.messages, self._thread = list[str](), threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.thread == self._thread and message not in self.messages and len(self.messages) < _MOST_NOTICES:
            self.messages.append(message)


@contextlib.contextmanager
def noticed() -> Iterator[list[str]]:
    """Collect the notices that this thread gives, such as which encoding was assumed for a file."""
    NOTICES.addHandler(collector := _Collector())
    try:
        yield collector.messages
    finally:
        NOTICES.removeHandler(collector)
