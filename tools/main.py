"""The `precedent` command. It imports almost nothing, so that a GUI's `uci` is answered at once."""

import atexit
import codecs
import gc
import io
import os
import sys


def _as_best_it_can(error: UnicodeError) -> tuple[str | bytes, int]:
    """A path that the locale could not read goes out as it came in. Anything else that it lacks is spelled out."""
    try:
        return codecs.lookup_error("surrogateescape")(error)
    except UnicodeError:
        return codecs.backslashreplace_errors(error)


def main() -> None:
    codecs.register_error("precedent-output", _as_best_it_can)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="precedent-output")
    if len(sys.argv) > 1 or "_PRECEDENT_COMPLETE" in os.environ:
        # Starting up makes many objects and little garbage, and leaving needs no tidying.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        from .cli.group import precedent

        precedent(prog_name="precedent")
    else:
        from .uci.loop import speak_uci

        speak_uci()
