"""Who plays, with what options, and under what limits."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...casebase.editing.bundles import Bundle, bundle
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import PACK_SUFFIX, find_base, is_shipped_name, shipped_names
from ...casebase.formats.safe_text import harmless
from ...cbr.errors import NOTICES, InputError
from ...engine import DEFAULT_HASH
from ..system.identity import digest, own_digest, program_digest
from ..system.processes import find_command, find_program, own_folder

FAIR_OPTIONS = {"Threads": 1, "Number of Threads": 1, "Hash": DEFAULT_HASH, "OwnBook": False}
"""Set on every engine that has them, unless the player says otherwise."""

_NUMBER = r"([0-9]{1,7}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})"
_LIMIT_KEYS = ("tc", "movetime", "nodes", "depth")


@dataclass(frozen=True)
class TimeControl:
    seconds: float
    increment: float = 0.0
    moves: int = 0  # in each period; 0 for the whole game

    def __str__(self) -> str:
        period = f"{self.moves}/" if self.moves else ""
        return f"{period}{self.seconds:g}{f'+{self.increment:g}' if self.increment else ''}"


def parse_time_control(text: str) -> TimeControl:
    match = re.fullmatch(rf"(?:([0-9]{{1,4}})/)?(?:([0-9]{{1,5}}):)?{_NUMBER}(?:\+{_NUMBER})?", text.replace(" ", ""))
    seconds = 60 * int(match[2] or 0) + float(match[3]) if match else 0
    if not match or not (seconds or float(match[4] or 0)):
        raise InputError(f"cannot read the time control {text!r}; write seconds+increment, as in 10+0.1 or 40/60")
    return TimeControl(seconds, float(match[4] or 0), int(match[1] or 0))


@dataclass(frozen=True)
class Allowance:
    """What a player may spend. Limits combine."""

    clock: TimeControl | None = None
    move_time: float | None = None
    nodes: int | None = None
    depth: int | None = None

    def __str__(self) -> str:
        parts = (
            self.clock and str(self.clock),
            self.move_time and f"{self.move_time:g} s a move",
            self.nodes and f"{self.nodes:,} nodes",
            self.depth and f"depth {self.depth}",
        )
        return ", ".join(str(part) for part in parts if part)


@dataclass(frozen=True)
class Player:
    name: str
    source: Bundle | tuple[str, ...]  # a base, or a program's command line
    allowance: Allowance
    options: tuple[tuple[str, str], ...] = ()
    # A digest of the files that play. A journal keeps it apart from the rest, so as to say which player has changed.
    content: str = ""
    folder: str | None = None  # where a program runs; None for the current folder

    @property
    def ponders(self) -> bool:
        return any((name.lower(), value.lower()) == ("ponder", "true") for name, value in self.options)


def parse_setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip() or not text.isprintable():
        raise InputError(f"a setting is written NAME=VALUE on one line, not {text!r}")
    return name.strip(), value.strip()


def parse_settings(texts: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """Names are the same in any case, as in UCI. A name may not be given two values, since one would be lost."""
    settings: dict[str, tuple[str, str]] = {}
    for name, value in map(parse_setting, texts):
        if (first := settings.setdefault(name.lower(), (name, value))[1]) != value:
            raise InputError(f"{name} is given twice, as {first!r} and as {value!r}")
    return tuple(settings.values())


def _working_folder(text: str) -> str:
    folder = os.path.abspath(os.path.expanduser(text))  # noqa: PTH100, PTH111 (these take any text)
    if not os.path.isdir(folder):  # noqa: PTH112
        raise InputError(f"dir={text}: there is no such folder")
    return folder


def _own_allowance(settings: dict[str, str]) -> Allowance:
    def positive(key: str, pattern: str) -> float | None:
        if key in settings and not (re.fullmatch(pattern, settings[key]) and float(settings[key]) > 0):
            raise InputError(f"{key} must be a number above zero, not {settings[key]!r}")
        return float(settings[key]) if key in settings else None

    nodes, depth = (positive(key, "[0-9]{1,15}") for key in ("nodes", "depth"))
    clock = parse_time_control(settings["tc"]) if "tc" in settings else None
    return Allowance(clock, positive("movetime", _NUMBER), int(nodes or 0) or None, int(depth or 0) or None)


def _is_base(who: str) -> bool:
    try:
        is_folder = bool(who) and Path(who).expanduser().is_dir() and not find_program(who)
    except (OSError, RuntimeError):
        return False
    return is_folder or is_shipped_name(who) or who.endswith(("base.toml", PACK_SUFFIX))


def parse_player(text: str, common: Allowance, check_base: Callable[[str], object]) -> Player:
    """`WHO` or `WHO,KEY=VALUE,...`. A player's own limits replace the common ones; `dir` is its working
    folder, and other keys are UCI options."""
    who, *rest = [text] if _is_base(text) or find_program(text) else re.split(r",(?=[^,=]*=)", text)
    given = dict(parse_settings(rest))
    own = {key.lower(): value for key, value in given.items() if key.lower() in (*_LIMIT_KEYS, "name", "dir")}
    options = tuple((key, value) for key, value in given.items() if key.lower() not in own)
    if any(key.lower() == "uci_chess960" for key, _ in options):
        raise InputError(f"{who} takes no UCI_Chess960: each game's opening sets it")
    if {"uci_elo", "uci_limitstrength"}.intersection(key.lower() for key in given) == {"uci_elo"}:
        NOTICES.warning(f"{who}: an engine heeds UCI_Elo only with UCI_LimitStrength=true, which was not given")
    folder = _working_folder(own["dir"]) if "dir" in own else None
    if _is_base(who):
        if any(key.lower() == "casebase" for key, _ in options):
            raise InputError(f"{who} is a base already, so it takes no CaseBase")
        check_base(who)
        layer = read_layer(find_base(who))
        name, source = layer.name, bundle(layer)
        content = digest((own_digest(("cbr", "engine"), without=("cbr/explain", "cbr/learning")), layer.revision))
    else:
        try:
            source = find_command(who)
        except InputError:
            raise InputError(
                f"{who!r} is neither a base ({', '.join(shipped_names())}, or a folder) nor a program that can be run"
            ) from None
        name = Path(source[-1] if len(source) == 2 else source[0]).stem
        folder = folder or own_folder(source)
        content = program_digest(source, options, folder)
    allowance = _own_allowance(own) if own.keys() & _LIMIT_KEYS else common
    return Player(harmless(own.get("name") or name), source, allowance, options, content, folder)


def named_apart(players: Sequence[Player]) -> list[Player]:
    totals, taken, named = Counter(player.name for player in players), {player.name for player in players}, []
    for player in players:
        numbered = (f"{player.name}-{n}" for n in range(1, 2 * len(players) + 1))
        name = next(name for name in numbered if name not in taken) if totals[player.name] > 1 else player.name
        taken.add(name)
        named.append(replace(player, name=name))
    return named
