"""`learned.npz`: a base's learned cases, and the root function that they change. Terms and parts are known by name."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...cbr.cases.learned import BONUS, FACTS, FIRST_SQUARE, NODE, PART_IN_LANE, SCALE, SETTING, TARGETS, LearnedCases
from ...cbr.cases.older import OlderCases
from ...cbr.codes import MAX_WEIGHT
from ...cbr.components import PLACEMENT, TERM_NUMBERS, TERMS
from ...cbr.errors import InputError
from .learned_members import About, Members, numbers_for
from .legacy.binary_trees import AboutTrees, read_older
from .records import parse_record, reading
from .zips import array_bytes, read_zip, zip_bytes

FILE = "learned.npz"
FORMAT = 4
MAX_CASES = 100_000
_MAX_ABOUT = 20_000_000  # bytes
_TARGETS = {part.name: lane for lane, part in PART_IN_LANE.items()} | {"scale": SCALE, "bonus": BONUS}
_TARGETS |= {TERMS[term].name: target for target, term in enumerate(PLACEMENT, FIRST_SQUARE)}


class _AboutPatterns(About):
    targets: list[str]
    sources: tuple[str, ...]


_KINDS: dict[int, type[_AboutPatterns | AboutTrees]] = {
    1: AboutTrees,
    2: AboutTrees,
    3: AboutTrees,
    FORMAT: _AboutPatterns,
}


@dataclass(frozen=True)
class Learned:
    root: NDArray[np.float64]
    cases: LearnedCases | None = None
    older: OlderCases | None = None


def learned_bytes(root: NDArray[np.float64], cases: LearnedCases) -> bytes:
    about = {"format": FORMAT, "terms": [term.name for term in TERMS], "targets": list(_TARGETS)}
    places, settings = np.zeros(max(_TARGETS.values()) + 1, np.int16), cases.settings.copy()
    places[list(_TARGETS.values())] = range(len(_TARGETS))
    settings["target"] = places[settings["target"]]
    arrays = {"root": root.astype("<f8"), "nodes": cases.nodes, "settings": settings, "facts": cases.facts}
    files = {f"{name}.npy": array_bytes(array) for name, array in arrays.items()}
    return zip_bytes({"about.json": json.dumps(about | {"sources": list(cases.sources)}).encode(), **files})


def _cases(members: Members, about: _AboutPatterns) -> LearnedCases:
    nodes, settings = members.array("nodes", NODE), members.array("settings", SETTING)
    facts, targets = members.array("facts", FACTS), np.array(numbers_for(about.targets, _TARGETS), np.int16)
    if len(facts) > MAX_CASES:
        raise InputError(f"past the limit of {MAX_CASES:,} cases")
    if not ((settings["target"] >= 0) & (settings["target"] < len(targets))).all():
        raise ValueError("a setting changes something that it does not name")
    order = np.argsort(settings["case"] * TARGETS + targets[settings["target"]], kind="stable")
    settings = np.take(settings, order)
    settings["target"] = targets[settings["target"]]
    cases = LearnedCases(nodes, settings, facts, about.sources)
    cases.check()
    return cases


def _parse(members: Members, about: _AboutPatterns | AboutTrees, inherited: NDArray[np.float64]) -> Learned:
    root, terms = inherited.copy(), numbers_for(about.terms, TERM_NUMBERS)
    root[terms] = members.array("root", "<f8", 2, length=len(terms))
    if not (abs(root) <= MAX_WEIGHT).all():
        raise ValueError("a number is out of range")
    if isinstance(about, AboutTrees):
        return Learned(root, older=read_older(members, about, terms))
    return Learned(root, _cases(members, about))


def read_learned(path: Path, inherited: NDArray[np.float64]) -> Learned:
    """A term that the file lacks keeps its inherited weight."""
    files = read_zip(path)
    with reading(path):
        about = parse_record(path, files["about.json"][:_MAX_ABOUT], _KINDS)
        try:
            return _parse(Members(files), about, inherited)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
