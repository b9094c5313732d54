"""The one way in which a command comes by the files that it is to write, and the one flag that lets it replace them."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from ...cbr.errors import InputError
from ..system.outputs import Output, Source, real_path

OUTPUT = click.Path(path_type=Path)
"""The type of an option that names a file to write. Whatever else the command line names is taken to be read."""

_CLAIMED = "precedent.outputs"
# The options that change how a report is made or shown, and not what it is about.
_MANNER = {"full", "jobs", "cluster", "archive"}
_EFFORT = {"nodes", "depth", "seconds", "teacher_nodes"}
_MEASURING = {"match", "tournament", "compare", "suite"}  # whose result is about the effort too


def _remember(context: click.Context, parameter: click.Parameter, is_set: bool) -> None:
    context.meta[f"precedent.{parameter.name}"] = is_set


def shared_flag(flag: str, text: str) -> Callable[[Any], Any]:
    """A flag that the command itself is not given, since only shared code asks `has_flag` about it."""
    return click.option(flag, is_flag=True, expose_value=False, callback=_remember, help=text)


def has_flag(name: str) -> bool:
    return click.get_current_context().meta.get(f"precedent.{name}", False)


overwrite_option = shared_flag(
    "--overwrite", "Replace a file that this command did not write, or that has changed since."
)


def _inputs(context: click.Context) -> Iterator[Path]:
    """A pack or a program is named by text, which may go on with a player's options."""
    for parameter in (each for each in context.command.params if each.type is not OUTPUT):
        given = context.params.get(parameter.name or "")
        for value in given if isinstance(given, tuple) else (given,):
            if isinstance(value, Path):
                yield value
            elif isinstance(value, str):
                names = (os.path.expanduser(text) for text in (value, value.partition(",")[0]))  # noqa: PTH111
                yield from map(Path, filter(os.path.isfile, names))


def claim(path: Path, *job: object, replaceable: bool = False, source: Source | None = None) -> Output:
    """Refuses a file that may not be written. `job` is as for `Output`, less any part that is None."""
    context = click.get_current_context()
    claimed: dict[Path, Output] = context.meta.setdefault(_CLAIMED, {})
    named = [context.params.get(each.name or "") for each in context.command.params if each.type is OUTPUT]
    others = [each for each in (*named, *_inputs(context)) if each and each is not path]
    if real_path(path) in map(real_path, others):
        raise InputError(f"{path}: is named twice; the inputs and each output must be different files")
    parts = (context.command.name, *(part for part in job if part is not None))
    claimed[path] = Output(path, parts, replaceable or has_flag("overwrite"), _inputs(context), source)
    return claimed[path]


def claimed_page() -> Output | None:
    context = click.get_current_context()
    return context.meta.get(_CLAIMED, {}).get(context.params.get("html"))


def _settled(value: object) -> object:
    """A file or folder is known by its real path, however it was written."""
    if isinstance(value, tuple | list):
        return tuple(map(_settled, value))
    is_path = isinstance(value, Path) or (isinstance(value, str) and os.path.exists(value))  # noqa: PTH110
    return str(real_path(Path(str(value)))) if is_path else value


def claim_page(source: Source | None = None) -> None:
    """A page replaces only a page about the same things: the same inputs, positions, bases and players."""
    context = click.get_current_context()
    if not (path := context.params["html"]):
        return
    ignored = _MANNER if context.command.name in _MEASURING else _MANNER | _EFFORT
    names = {each.name or "" for each in context.command.params if each.type is not OUTPUT} - ignored
    subject = [(name, _settled(value)) for name, value in sorted(context.params.items()) if name in names]
    claim(path, "page", subject, source=source)
