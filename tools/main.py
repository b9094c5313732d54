"""The `precedent` command. It imports almost nothing, so that a GUI's `uci` is answered at once."""

import io
import os
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if len(sys.argv) > 1 or "_PRECEDENT_COMPLETE" in os.environ:
        from .commands.group import precedent

        precedent(prog_name="precedent")
    else:
        from .uci.loop import speak_uci

        speak_uci()
