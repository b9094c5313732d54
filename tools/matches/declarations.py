"""The options that an engine declares, and the values that each takes."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

_OPTION = re.compile(r"^\s*option\s+name\s+(.+?)\s+type\s+(\w+)(.*)", re.MULTILINE)
_LOG = re.compile(r"\blog|log\b|log ?file", re.IGNORECASE)


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: str
    details: str  # the rest of its line

    @property
    def default(self) -> str:
        return self.details.partition("default")[2].strip()

    def fault_in(self, value: str) -> str | None:
        """Why the option cannot take this value. Most engines would pass over such a value without a word."""
        if "\n" in value or "\r" in value:
            return f"{self.name} cannot hold a line break"
        if self.kind == "check" and value.lower() not in ("true", "false"):
            return f"{self.name} takes true or false, not {value[:50]!r}"
        if self.kind == "combo" and not self._choice(value):
            return f"{self.name} has no choice {value[:50]!r}"
        if self.kind == "spin":
            least, most = (re.search(rf"\b{end}\s+(-?\d{{1,30}})", self.details) for end in ("min", "max"))
            if not re.fullmatch(r"[-+]?[0-9]{1,30}", value):
                return f"{self.name} takes a whole number, not {value[:50]!r}"
            if least and most and not int(least[1]) <= int(value) <= int(most[1]):
                return f"{self.name} takes a number from {least[1]} to {most[1]}, not {value!r}"
        return None

    def _choice(self, value: str) -> str | None:
        choices = map(str.strip, re.split(r"\svar\s", self.details)[1:])
        return next((choice for choice in choices if choice.lower() == value.lower()), None)

    def spelled(self, value: str, moved: bool) -> str:
        """The value as the engine wants it. An engine that has `moved` to another folder is given paths in full."""
        if self.kind == "string" and moved and value != "<empty>":
            return os.pathsep.join(map(self._in_full, value.split(os.pathsep)))
        return value.lower() if self.kind == "check" else (self.kind == "combo" and self._choice(value)) or value

    def command(self, value: str) -> str:
        return f"setoption name {self.name}" + f" value {value}" * (self.kind != "button")

    def _in_full(self, path: str) -> str:
        """A name that means nothing in the current folder is left for the engine to find, unless it is a new log."""
        ours = os.path.exists(path) or (path and _LOG.search(self.name))  # noqa: PTH110 (it takes any text)
        return str(Path(path).absolute()) if ours and not Path(path).is_absolute() else path


def declarations_in(greeting: str) -> dict[str, Declaration]:
    """The options in an answer to `uci`, by their names in lower case."""
    return {name.lower(): Declaration(name, kind, details) for name, kind, details in _OPTION.findall(greeting)}
