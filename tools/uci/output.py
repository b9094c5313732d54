"""Writing to the client. This imports nothing heavy, because it is needed before `uciok`."""

import os
import select
import sys
import threading

from ...casebase.formats.safe_text import printable
from ...cbr.errors import InputError
from .. import NAME_VARIABLE, VERSION
from .options import OPTIONS

writing = threading.Lock()
_unheard = threading.Event()


def say(*lines: str) -> None:
    """Write whole lines of UTF-8. Whatever a line holds stays on that line."""
    text = "".join(f"{printable(line)}\n" for line in lines)
    with writing:
        try:
            sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
            sys.stdout.buffer.flush()
        except (OSError, ValueError):
            _unheard.set()


def greet() -> None:
    declarations = (option.declaration() for option in OPTIONS)
    name = os.environ.get(NAME_VARIABLE) or f"Precedent {VERSION}"
    say(f"id name {name}", "id author The Precedent developers", *declarations, "uciok")


def tell(message: str) -> None:
    say(f"info string {message}")


def complain(error: Exception) -> None:
    expected = isinstance(error, InputError | OSError | MemoryError)
    tell(f"error: {str(error) or 'there is not enough memory'}" if expected else f"internal error: {error!r}"[:1000])


def is_unheard() -> bool:
    """Whether the client has closed our output. Without `poll`, that is known only once a line has been written."""
    if hasattr(select, "poll"):
        watcher = select.poll()
        watcher.register(sys.stdout, 0)  # errors are always reported
        if watcher.poll(0):
            return True
    return _unheard.is_set()
