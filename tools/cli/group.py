"""The table of commands, and the one place where errors become messages."""

import importlib
import logging
import os
from collections import Counter
from typing import Any

import click

from ...casebase.formats.safe_text import printable
from ...cbr.errors import NOTICES, InputError
from .. import VERSION
from .contents import COMMANDS, CONTENTS, EXAMPLES

_MOST_NOTICES = 20
# The commands that read files of games or positions.
_READERS = {
    *("review", "report", "archive add", "case add", "case edit", "case import", "case suggest", "impact"),
    *("match", "tournament", "compare", "suite", "label", "learn", "diagnose"),
}


def _use_encoding(context: click.Context, _parameter: click.Parameter, name: str | None) -> None:
    if name is not None:
        from ...casebase.games.streams import ENCODING_VARIABLE, checked_encoding

        former = os.environ.get(ENCODING_VARIABLE, "")
        os.environ[ENCODING_VARIABLE] = checked_encoding(name)
        context.find_root().call_on_close(lambda: os.environ.update({ENCODING_VARIABLE: former}))


_ENCODING = click.Option(
    ["--encoding"],
    metavar="NAME",
    callback=_use_encoding,
    expose_value=False,
    help="The code page of any games or positions that are not Unicode, such as cp1250.  [default: guessed]",
)


def _strict_parser(command: click.Command, context: click.Context) -> Any:
    """A parser that refuses a second value for an option that holds one. click's own would drop the first."""
    parser: Any = type(command).make_parser(command, context)
    parse = parser.parse_args

    def parse_strictly(args: list[str]) -> Any:
        values, rest, seen = parse(args)
        for option, times in Counter(seen).items():
            if times > 1 and not (option.multiple or option.is_flag or context.resilient_parsing):
                raise click.UsageError(
                    f"{' or '.join(option.opts)} is given {times} times, but takes one value", context
                )
        return values, rest, seen

    parser.parse_args = parse_strictly
    return parser


def _completed(command: click.Command, name: str) -> click.Command:
    """Give the command its example, a strict parser, and `--encoding` if it reads games."""
    command.make_parser = lambda ctx: _strict_parser(command, ctx)
    command.epilog = f"\b\nExample:\n  precedent {name} {EXAMPLES[name]}".rstrip()
    command.short_help = " ".join((command.help or "").split()).partition(". ")[0].removesuffix(".") + "."
    if name in _READERS and _ENCODING not in command.params:
        command.params.append(_ENCODING)
    for inner_name, inner in command.commands.items() if isinstance(command, click.Group) else ():
        _completed(inner, f"{name} {inner_name}")
    return command


class _Notices(logging.Handler):
    """Shows the first few different ones."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if len(self._shown) <= _MOST_NOTICES and (message := record.getMessage()) not in self._shown:
            self._shown.add(message)
            more = len(self._shown) > _MOST_NOTICES
            click.echo(f"Note: {'there are more notes like those' if more else printable(message)}", err=True)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, section in CONTENTS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), entry.summary) for name, entry in section.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Each is in the module of its name, which is imported only when the command is used."""
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        return _completed(getattr(importlib.import_module(f".{name}", __package__), name), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        NOTICES.handlers = [_Notices()]
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(printable(str(error))) from None
        except MemoryError:
            raise click.ClickException("there is not enough memory") from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(VERSION)
def precedent() -> None:
    """A chess engine that judges a position by its precedents. With no command, it speaks UCI."""
