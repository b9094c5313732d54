"""The one error that bad input raises, and notices about input that was put right."""

import difflib
import logging
from collections.abc import Iterable

NOTICES = logging.getLogger("precedent")


class InputError(ValueError):
    """Something a user supplied is wrong. The message names the place and the cause, and needs no traceback."""


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Words for a name that is not among `choices`, with the nearest one as a suggestion."""
    known = list(choices)
    close = difflib.get_close_matches(name[:100], known, n=1)
    if close:
        return f"unknown {what} {name[:100]!r}; did you mean {close[0]}?"
    return f"unknown {what} {name[:100]!r}" + (f"; choose from {', '.join(known)}" if 0 < len(known) <= 12 else "")
