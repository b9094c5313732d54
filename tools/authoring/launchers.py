"""A small program that starts the engine with one base and its own name, for a chess GUI to run."""

import os
import shlex

from ...casebase.formats.text import encode
from ...cbr.errors import InputError
from .. import BASE_VARIABLE, NAME_VARIABLE
from ..system.processes import OWN_COMMAND


def launcher(base: str, name: str, windows: bool = os.name == "nt") -> tuple[str, str]:
    """The file's suffix and its text."""
    settings = {BASE_VARIABLE: base, NAME_VARIABLE: name}
    for text in settings.values():
        if not encode(text).decode().isprintable() or (windows and '"' in text):
            raise InputError(f"{text!r} has a character that cannot go into a launcher")
    if not windows:
        lines = [f"export {key}={shlex.quote(value)}" for key, value in settings.items()]
        return ".sh", "\n".join(["#!/bin/sh", *lines, f"exec {shlex.join(OWN_COMMAND)}", ""])
    lines = [*(f'set "{key}={value}"' for key, value in settings.items()), " ".join(f'"{w}"' for w in OWN_COMMAND)]
    # chcp would otherwise read, and throw away, what the GUI has already sent.
    start = ["@echo off", "setlocal DisableDelayedExpansion", "chcp 65001 >nul <nul"]
    return ".bat", "\r\n".join([*start, *(line.replace("%", "%%") for line in lines), ""])
