"""What every action is given, and how it answers."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import jinja2

from ...casebase.games.streams import checked_encoding
from ...cbr.errors import InputError
from .shared import Shared
from .state import State, Tab

Answer = dict[str, Any]
"""Any of: `html` by element's id, `values` for fields by id, the new `state` and `board`, the `tab` to show, the id
of an element to `reveal`, and actions to ask `then`."""

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader(__package__ or ""), autoescape=True, trim_blocks=True)


class FieldError(InputError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Request:
    shared: Shared
    tab: Tab
    state: State
    fields: Mapping[str, str]

    def text(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    @contextlib.contextmanager
    def field(self, name: str) -> Iterator[str]:
        """A complaint raised inside is shown beside that field."""
        try:
            yield self.text(name)
        except InputError as error:
            raise FieldError(name, str(error)) from None

    def encoding(self) -> str:
        """The code page that the person has named, or an empty text if it is to be guessed."""
        with self.field("encoding") as name:
            return name and checked_encoding(name)

    def number(self, name: str, least: int, most: int, usual: int) -> int:
        text = self.text(name) or str(usual)
        if len(text) > 15 or not text.removeprefix("-").isdecimal() or not least <= int(text) <= most:
            raise FieldError(name, f"give a whole number from {least:,} to {most:,}")
        return int(text)


Action = Callable[[Request], Answer]


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def fragment(macro: str, *arguments: Any) -> str:
    return str(getattr(_TEMPLATES.get_template("fragments.html").module, macro)(*arguments))


def words(**lines: str) -> Answer:
    """A sentence for each of those elements."""
    return {"html": {key.replace("_", "-"): fragment("words", [line] * bool(line)) for key, line in lines.items()}}


def then(action: str, after: int = 0, **fields: object) -> Answer:
    return {"then": [{"action": action, "after": after, "fields": {name: str(each) for name, each in fields.items()}}]}


def joined(*answers: Answer) -> Answer:
    """Later ones take precedence."""
    whole: Answer = {}
    for key, part in (item for answer in answers for item in answer.items()):
        if key in ("html", "values", "then") and key in whole:
            part = whole[key] + part if key == "then" else whole[key] | part
        whole[key] = part
    return whole
