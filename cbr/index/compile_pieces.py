"""Compiling the cases about one piece into the kernel's arrays."""

import functools
from collections.abc import Sequence
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ..cases.case import Case
from ..cases.older import ManForest
from ..components.piece_terms import BONUS_TERM, COUNTS, LANES, MAN_TERMS, MAN_UNIT
from ..kernel.arrays import ANY_FUNCTION, MAN_ROOTS, ManFunction, ManRule
from ..native import I32, zeros
from ..native.memory import filled
from .compile_scopes import Questions


def man_functions(weights: NDArray[np.int16]) -> NDArray[Any]:
    functions, by_phase = zeros(ManFunction, len(weights)), weights.transpose(0, 2, 1)
    functions["flags"] = by_phase[:, :, :LANES]
    functions["counts"] = by_phase[:, :, LANES:BONUS_TERM].reshape(-1, 2 * COUNTS)
    functions["context"] = by_phase[:, :, BONUS_TERM:].reshape(-1, 2 * COUNTS)
    return functions


def _replaced(case: Case, older: ManForest | None) -> int:
    """A mark that finds nothing is that of a case since merged or numbered afresh, so it stands for whichever case
    the piece now has."""
    if not (case.replaces and older):
        return 0
    number = older.find(case.replaces)
    return ANY_FUNCTION if number is None else number + 1


def compile_man_rules(cases: Sequence[Case], older: ManForest | None, questions: Questions) -> dict[str, NDArray[Any]]:
    """The `CompiledBase`'s arrays for authored cases about one piece."""
    men, rules = [(case.man, _replaced(case, older)) for case in cases if case.man], []
    first_node = functools.cache(questions.add)
    for number, (man, replaced) in enumerate(men):
        for square in chess.scan_forward(man.squares):
            rules.append((64 * man.kind + square, number, first_node(man.scope_on(square)), replaced))
    rules.sort()
    weights = np.rint(np.array([man.weights for man, _ in men]).reshape(-1, MAN_TERMS, 2) * MAN_UNIT).astype(np.int16)
    return {
        "man_rules": filled(ManRule, [(tests, number, replaced) for _, number, tests, replaced in rules]),
        "man_rule_starts": filled(I32, np.searchsorted([rule[0] for rule in rules], np.arange(MAN_ROOTS + 1))),
        "man_functions": man_functions(weights),
    }
