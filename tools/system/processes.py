"""Starting other programs so that none outlives us."""

import contextlib
import ctypes
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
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
        if ".nnue" in text.lower():
            raise InputError(f"{text!r} is no program; only `label` takes a network, whose name must end in .nnue")
        raise InputError(f"there is no program {text!r}, or it may not be run")
    return (program, *words[1:])


def own_folder(command: Sequence[str]) -> str | None:
    """Where an engine keeps its files. A command line has none: its arguments are meant for the current folder."""
    return str(Path(command[0]).parent) if len(command) == 1 else None


def in_own_group() -> dict[str, Any]:
    """Arguments for `Popen` that keep Ctrl-C from an engine, whose death would otherwise count as a lost game."""
    return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP} if sys.platform == "win32" else {"process_group": 0}


def kill_family(process: subprocess.Popen[Any]) -> None:
    """Kill a process started `in_own_group`, and all that it started: a launcher's engine would keep the pipes open."""
    import psutil

    with contextlib.suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True) if process.returncode is None else ():
            child.kill()
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def dies_with_us() -> dict[str, Any]:
    """Arguments for `Popen`. Elsewhere than Linux an engine is left to notice that its input has closed."""
    if sys.platform != "linux":
        return {}
    prctl = ctypes.CDLL(None).prctl
    return {"preexec_fn": lambda: prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)}
