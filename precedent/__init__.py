"""Precedent: a chess engine that judges a position by its precedents.

The names here are the public Python interface. They are imported when first used, so that UCI is answered at once.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    # `tools` lies inside this package only once installed.
    from .tools.interface import (  # pyright: ignore[reportMissingImports]
        CaseBase,
        Explanation,
        InputError,
        create_base,
        load_base,
    )

__all__ = ["CaseBase", "Explanation", "InputError", "create_base", "load_base"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'precedent' has no attribute {name!r}")
    return getattr(importlib.import_module(".tools.interface", __name__), name)
