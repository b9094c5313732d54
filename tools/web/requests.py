"""What every action is given, and how it answers."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import jinja2

from ...cbr.errors import InputError
from .shared import Shared
from .state import State

Answer = dict[str, Any]
"""Any of: `html` by element's id, `values` for fields by id, the new `state`, and an action to ask for `then`."""

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader(__package__ or ""), autoescape=True, trim_blocks=True)


class FieldError(InputError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Request:
    shared: Shared
    state: State
    fields: Mapping[str, str]

    def text(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    @contextmanager
    def field(self, name: str) -> Iterator[str]:
        """A complaint raised inside is shown beside that field."""
        try:
            yield self.text(name)
        except InputError as error:
            raise FieldError(name, str(error)) from None

    def number(self, name: str, least: int, most: int, usual: int) -> int:
        text = self.text(name) or str(usual)
        if len(text) > 12 or not text.removeprefix("-").isdecimal() or not least <= int(text) <= most:
            raise FieldError(name, f"give a whole number from {least:,} to {most:,}")
        return int(text)


Action = Callable[[Request], Answer]


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def fragment(macro: str, *arguments: Any) -> str:
    return str(getattr(_TEMPLATES.get_template("fragments.html").module, macro)(*arguments))


def then(action: str, after: int = 0, **fields: object) -> Answer:
    return {"then": {"action": action, "after": after, "fields": {name: str(value) for name, value in fields.items()}}}
