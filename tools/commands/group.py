"""The table of commands, and the one place where errors become messages."""

import importlib
from typing import Any

import click

from ...cbr.errors import InputError
from .. import VERSION
from ..reports.words import printable

# A command's module is imported only when the command is used.
_MODULES = {
    "analyse": "positions",
    "explain": "positions",
    "similar": "positions",
    "play": "playing",
    "review": "reviewing",
    "bases": "catalogue",
    "components": "catalogue",
    "features": "catalogue",
    "schema": "catalogue",
    "init": "keeping",
    "case": "cases",
    "index": "keeping",
    "impact": "impacts",
    "pack": "keeping",
    "gui-setup": "keeping",
    "completion": "catalogue",
    "perft": "positions",
    "bench": "speed",
    "warm-up": "speed",
    "match": "games",
    "tournament": "games",
    "compare": "comparing",
    "suite": "suites",
    "label": "training",
    "tune": "training",
    "learn": "learning",
    "prune": "pruning",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return getattr(importlib.import_module(f".{_MODULES[cmd_name]}", __package__), cmd_name.replace("-", "_"))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(printable(str(error))) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(VERSION)
def precedent() -> None:
    """A chess engine that judges a position by its precedents. With no command, it speaks UCI."""
