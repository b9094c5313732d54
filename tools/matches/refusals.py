"""Noticing that an engine has refused an option. UCI has no answer for that, so an engine can only complain."""

import re
from collections.abc import Iterable, Sequence

_ERROR = re.compile(
    r"(?:info string )?\W*(?:internal |fatal )?(?:error\b|no such option|unknown option)", re.IGNORECASE
)
_TROUBLE = re.compile(
    r"\b(?:error|invalid|illegal|unknown|unable|fail\w*|cannot|can't|could ?not|couldn't|not found|no such)\b",
    re.IGNORECASE,
)
_NO_TABLES = re.compile(r"\bfound 0 (?:tablebases|WDL)", re.IGNORECASE)


def first_error(said: Iterable[str]) -> str | None:
    return next((line.removeprefix("info string ")[:300] for line in said if _ERROR.match(line)), None)


def complaint_in(said: Iterable[str], options: Sequence[tuple[str, str]]) -> str | None:
    """The first line that refuses one of the options. An engine may also grumble about things that nobody asked for,
    so a line counts only if it is an outright error, or speaks of trouble with an option's name or value."""
    if not options:
        return None
    words = sorted({word for option in options for word in option if word}, key=len, reverse=True)
    own_words = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)", re.IGNORECASE)
    wants_tables = any(name.lower() == "syzygypath" and value not in ("", "<empty>") for name, value in options)
    for line in said:
        rest, mentions = own_words.subn("", line)
        if _ERROR.match(rest) or (mentions and _TROUBLE.search(rest)) or (wants_tables and _NO_TABLES.search(line)):
            return line.removeprefix("info string ")[:300]
    return None
