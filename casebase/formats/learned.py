"""`learned.npz`: a base's learned cases, and the root function that they change. Terms, parts and questions are known
by name."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from ...cbr.cases.case import Case
from ...cbr.cases.learned import BONUS, FACTS, FIRST_SQUARE, NODE, PART_IN_LANE, SCALE, SETTING, TARGETS, LearnedCases
from ...cbr.codes import MAX_WEIGHT
from ...cbr.components import PLACEMENT, TERM_NUMBERS, TERMS
from ...cbr.errors import InputError
from ...cbr.questions import question_named
from .learned_members import About, Members, numbers_for
from .legacy.binary_trees import AboutTrees, read_as_cases
from .legacy.fixed_questions import QUESTION_NAMES, nodes_with_questions
from .records import parse_record, reading
from .safe_text import plain_apostrophes
from .zips import array_bytes, read_zip, zip_bytes

FILE = "learned.npz"
FORMAT = 5
MAX_CASES = 100_000
_MAX_QUESTIONS = 1000
_MAX_ABOUT = 20_000_000  # bytes
_TARGETS = {part.name: lane for lane, part in PART_IN_LANE.items()} | {"scale": SCALE, "bonus": BONUS}
_TARGETS |= {TERMS[term].name: target for target, term in enumerate(PLACEMENT, FIRST_SQUARE)}


class _AboutPatterns(About):
    targets: list[str]
    sources: tuple[str, ...]
    questions: Annotated[list[str], Meta(max_length=_MAX_QUESTIONS)] = []  # from format 5


_KINDS = {version: AboutTrees if version < 4 else _AboutPatterns for version in range(1, FORMAT + 1)}


@dataclass(frozen=True)
class Learned:
    root: NDArray[np.float64]
    cases: LearnedCases | None = None
    converted: tuple[Case, ...] = ()  # in their place, from formats 1 to 3


def learned_bytes(root: NDArray[np.float64], cases: LearnedCases) -> bytes:
    about = {"format": FORMAT, "terms": [term.name for term in TERMS], "targets": list(_TARGETS)}
    about["questions"] = [question.name for question in cases.questions]
    places, settings = np.zeros(max(_TARGETS.values()) + 1, np.int16), cases.settings.copy()
    places[list(_TARGETS.values())] = range(len(_TARGETS))
    settings["target"] = places[settings["target"]]
    arrays = {"root": root.astype("<f8"), "nodes": cases.nodes, "settings": settings, "facts": cases.facts}
    files = {f"{name}.npy": array_bytes(array) for name, array in arrays.items()}
    return zip_bytes({"about.json": json.dumps(about | {"sources": list(cases.sources)}).encode(), **files})


def _cases(members: Members, about: _AboutPatterns) -> LearnedCases:
    if about.format == 4:
        names, nodes = QUESTION_NAMES, nodes_with_questions(members)
    else:
        names, nodes = about.questions, members.array("nodes", NODE)
    settings = members.array("settings", SETTING)
    facts, targets = members.array("facts", FACTS), np.array(numbers_for(about.targets, _TARGETS), np.int16)
    if len(facts) > MAX_CASES:
        raise InputError(f"past the limit of {MAX_CASES:,} cases")
    if not ((settings["target"] >= 0) & (settings["target"] < len(targets))).all():
        raise ValueError("a setting changes something that it does not name")
    order = np.argsort(settings["case"] * TARGETS + targets[settings["target"]], kind="stable")
    settings = np.take(settings, order)
    settings["target"] = targets[settings["target"]]
    sources = tuple(map(plain_apostrophes, about.sources))
    cases = LearnedCases(tuple(map(question_named, names)), nodes, settings, facts, sources)
    cases.check()
    return cases


def _parse(members: Members, about: _AboutPatterns | AboutTrees, inherited: NDArray[np.float64]) -> Learned:
    root, terms = inherited.copy(), numbers_for(about.terms, TERM_NUMBERS)
    root[terms] = members.array("root", "<f8", 2, length=len(terms))
    if not (abs(root) <= MAX_WEIGHT).all():
        raise ValueError("a number is out of range")
    if isinstance(about, AboutTrees):
        return Learned(root, converted=read_as_cases(members, about, terms))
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
