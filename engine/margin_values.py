"""Reading the margins' values, and laying them out for the kernel."""

import functools
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..cbr.errors import InputError
from ..cbr.native import allocate
from ..cbr.native.memory import FIELDS
from .kernel.margins import Margins

SHIPPED = Path(__file__).with_name("margins.toml")
_NAMES = FIELDS[Margins].keys() - {"reductions"}


@dataclass(frozen=True)
class Parameter:
    value: int
    step: int
    least: int
    most: int


@functools.cache
def shipped_margins() -> dict[str, Parameter]:
    margins = {name: Parameter(**row) for name, row in tomllib.loads(SHIPPED.read_text("utf-8")).items()}
    assert margins.keys() == _NAMES, f"{SHIPPED} and Margins differ in {margins.keys() ^ _NAMES}"
    return margins


def margins_with(changes: Mapping[str, int]) -> Margins:
    """The shipped margins, but for these."""
    margins, shipped = allocate(Margins), shipped_margins()
    if unknown := changes.keys() - shipped.keys():
        raise InputError(f"the search has no margin called {min(unknown)}")
    for name, parameter in shipped.items():
        value = changes.get(name, parameter.value)
        if not parameter.least <= value <= parameter.most:
            raise InputError(f"{name} is {value}, and must be from {parameter.least} to {parameter.most}")
        setattr(margins, name, value)
    logarithms = np.log(np.arange(64).clip(1))
    np.asarray(margins.reductions)[:] = np.rint(margins.lmr_base + margins.lmr_slope * np.outer(logarithms, logarithms))
    return margins
