"""Starting other programs so that none outlives us."""

import ctypes
import os
import shlex
import shutil
import signal
import sys
from pathlib import Path
from typing import Any

from ...cbr.errors import InputError

# -P keeps the current folder, which may hold anything, off the import path.
OWN_COMMAND = (sys.executable, "-P", "-m", "precedent")
_DEBIAN_GAMES = "/usr/games"
_SET_PARENT_DEATH_SIGNAL = 1


def find_program(name: str) -> str | None:
    places = os.pathsep.join((os.environ.get("PATH", ""), str(Path(sys.executable).parent), _DEBIAN_GAMES))
    found = shutil.which(os.path.expanduser(name), path=places)  # noqa: PTH111 (a Path would lose "./")
    return str(Path(found).absolute()) if found else None


def find_command(text: str) -> tuple[str, ...]:
    """A program's name or path, which may hold spaces, or else a command line. No shell is involved."""
    if program := find_program(text):
        return (program,)
    try:
        words = [word.strip('"') for word in shlex.split(text, posix=os.name != "nt")]
    except ValueError as error:
        raise InputError(f"cannot read the command {text!r}: {error}") from None
    if not words or not (program := find_program(words[0])):
        raise InputError(f"there is no program {text!r}, or it may not be run")
    return (program, *words[1:])


def dies_with_us() -> dict[str, Any]:
    """Arguments for `Popen`. Elsewhere than Linux an engine is left to notice that its input has closed."""
    if sys.platform != "linux":
        return {}
    prctl = ctypes.CDLL(None).prctl
    return {"preexec_fn": lambda: prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)}
