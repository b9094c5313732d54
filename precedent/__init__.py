"""Precedent: a chess engine that judges a position by its precedents.

The names here are the public Python interface. They are imported when first used, so that UCI is answered at once.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from precedent.interface import CaseBase, Explanation, InputError, create_base, load_base

__all__ = ["CaseBase", "Explanation", "InputError", "create_base", "load_base"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'precedent' has no attribute {name!r}")
    from . import interface

    return getattr(interface, name)
