"""A small program that starts the engine with one base and its own name, for a chess GUI to run."""

import os
import shlex
import tempfile
from pathlib import Path

from ...casebase.formats.text import encode
from ...cbr.errors import InputError
from .. import BASE_VARIABLE, NAME_VARIABLE
from ..system.processes import OWN_COMMAND


def _shell_script(settings: dict[str, str]) -> bytes:
    lines = [f"export {key}={shlex.quote(value)}" for key, value in settings.items()]
    return encode("\n".join(["#!/bin/sh", *lines, f"exec {shlex.join(OWN_COMMAND)}", ""]))


def python_script(settings: dict[str, str]) -> str:
    """The settings come before the import, which reads them."""
    return f"#!python\nimport os\nos.environ.update({settings!a})\nfrom precedent.tools.main import main\nmain()\n"


def _windows_program(settings: dict[str, str]) -> bytes:
    """Fritz and Lucas Chess accept only an .exe. distlib wraps a script in one, as it does for pip."""
    from distlib.scripts import ScriptMaker

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "launcher.py").write_text(python_script(settings), "ascii")
        maker = ScriptMaker(folder, folder)
        maker.force = True  # it would otherwise take the script to be its own up-to-date copy
        return Path(maker.make("launcher.py")[0]).read_bytes()


def launcher(base: str, name: str) -> tuple[str, bytes]:
    """The file's suffix and its content."""
    settings = {BASE_VARIABLE: base, NAME_VARIABLE: name}
    for text in settings.values():
        if not encode(text).decode().isprintable():
            raise InputError(f"{text!r} has a character that cannot go into a launcher")
    return (".exe", _windows_program(settings)) if os.name == "nt" else (".sh", _shell_script(settings))
