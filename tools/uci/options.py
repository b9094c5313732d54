"""The UCI options. This imports nothing heavy, because it is needed before `uciok`."""

import os
import re
from dataclasses import dataclass

from ...casebase import DEFAULT_BASE, shipped_names
from ...cbr.errors import InputError, unknown
from ...engine import DEFAULT_HASH, DEFAULT_OVERHEAD, MAX_ELO, MIN_ELO
from .. import BASE_VARIABLE

FIRST_BASE = os.environ.get(BASE_VARIABLE) or DEFAULT_BASE
BY_CASE_BASE = "none"  # in the list of shipped bases, leaves the choice to CaseBase

Value = int | bool | str


@dataclass(frozen=True)
class Option:
    name: str
    kind: str
    default: Value = ""
    least: int = 0
    most: int = 0
    choices: tuple[str, ...] = ()

    def declaration(self) -> str:
        default = str(self.default).lower() if self.kind == "check" else str(self.default) or "<empty>"
        limits = f" min {self.least} max {self.most}" if self.kind == "spin" else ""
        details = f" default {default}{limits}{''.join(f' var {choice}' for choice in self.choices)}"
        return f"option name {self.name} type {self.kind}{'' if self.kind == 'button' else details}"

    def parse(self, text: str) -> Value:
        if self.kind == "spin":
            if not re.fullmatch(r"[-+]?[0-9]{1,12}", text) or not self.least <= int(text) <= self.most:
                raise InputError(
                    f"{self.name} takes a whole number from {self.least} to {self.most}, not {text[:50]!r}"
                )
            return int(text)
        if self.kind in ("check", "combo"):
            choices = self.choices or ("true", "false")
            if text.lower() not in choices:
                raise InputError(f"{self.name} takes {' or '.join(choices)}, not {text[:50]!r}")
            return text.lower() == "true" if self.kind == "check" else text.lower()
        if "\0" in text:
            raise InputError(f"{self.name} cannot hold a NUL character")
        # Windows puts quotes round a path that is copied from Explorer.
        return self.default if text in ("", "<empty>") else text.strip('"')


OPTIONS = (
    Option("CaseBase", "string", FIRST_BASE),
    Option("Shipped Base", "combo", BY_CASE_BASE, choices=(BY_CASE_BASE, *shipped_names())),
    Option("Retrieval", "combo", "tree", choices=("tree", "nearest")),
    Option("Hash", "spin", DEFAULT_HASH, 1, 1 << 20),
    Option("Clear Hash", "button"),
    Option("Threads", "spin", 1, 1, 256),
    Option("MultiPV", "spin", 1, 1, 256),
    Option("Ponder", "check", False),
    Option("Move Overhead", "spin", round(DEFAULT_OVERHEAD * 1000), 0, 10_000),
    Option("Contempt", "spin", 0, -200, 200),
    Option("SyzygyPath", "string"),
    Option("OwnBook", "check", False),
    Option("BookFile", "string"),
    Option("UCI_AnalyseMode", "check", False),
    Option("UCI_Chess960", "check", False),
    Option("UCI_ShowWDL", "check", False),
    Option("UCI_LimitStrength", "check", False),
    Option("UCI_Elo", "spin", 1500, MIN_ELO, MAX_ELO),
    Option("Seed", "spin", 0, 0, 2**31 - 1),
)
_BY_NAME = {option.name.lower(): option for option in OPTIONS}


def find_option(name: str) -> Option:
    option = _BY_NAME.get(" ".join(name.lower().split()))
    if option is None:
        raise InputError(unknown("option", name, (option.name for option in OPTIONS)))
    return option
