"""Reading a client's lines. The handshake comes before any slow import."""

import os
import sys
from collections.abc import Iterator

from ...casebase.formats.text import decode
from .output import greet, say, writing

MAX_LINE = 1_000_000


def _lines() -> Iterator[str]:
    while data := sys.stdin.buffer.readline(MAX_LINE):
        if len(data) < MAX_LINE:
            yield (data.decode() if data.isascii() else decode(data)).strip()
            continue
        say(f"info string error: a line is longer than the limit of {MAX_LINE:,} bytes")
        if data.startswith(b"position"):
            yield "position"
        while data and not data.endswith(b"\n"):
            data = sys.stdin.buffer.readline(MAX_LINE)


def speak_uci() -> None:
    if sys.stdin.isatty():
        say("Precedent speaks UCI here. For its other commands, run: precedent --help")
    lines = _lines()
    try:
        first = next(lines, "quit")
        if first == "uci":
            greet()
        if sys.platform == "win32":
            # There, importing a native module can hang while another thread waits on a pipe.
            import numba.np.arraymath  # noqa: F401
        from ..system.memory import give_memory_back
        from .session import Session

        give_memory_back()
        session = Session()
        if first == "uci" or session.hear(first):
            for line in lines:
                if not session.hear(line):
                    break
            else:
                session.finish()
    except KeyboardInterrupt:
        pass
    # Nothing needs saving, and neither a search nor a compile should delay leaving.
    with writing:
        os._exit(0)
