"""Writing to the client. This imports nothing heavy, because it is needed before `uciok`."""

import os
import sys
import threading

from .. import NAME_VARIABLE, VERSION
from ..text import printable
from .options import OPTIONS

writing = threading.Lock()


def say(*lines: str) -> None:
    """Write whole lines of UTF-8. Whatever a line holds stays on that line."""
    text = "".join(f"{printable(line)}\n" for line in lines)
    with writing:
        try:
            sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
            sys.stdout.buffer.flush()
        except OSError:
            pass  # the client has gone, and the end of its input will follow


def greet() -> None:
    declarations = (option.declaration() for option in OPTIONS)
    name = os.environ.get(NAME_VARIABLE) or f"Precedent {VERSION}"
    say(f"id name {name}", "id author The Precedent developers", *declarations, "uciok")


def tell(message: str) -> None:
    say(f"info string {message}")
