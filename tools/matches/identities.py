"""What makes two matches the same match. Journals store the digest, so its text is fixed here and follows no class."""

import hashlib
from collections.abc import Sequence

from ...casebase.editing.bundles import Bundle
from .games import Rules
from .players import Allowance, Player, TimeControl

_SPELLINGS = {
    Rules: ("Rules", "resign_score draw_score syzygy time_margin patience"),
    Player: ("Player", "name source allowance options"),
    Allowance: ("Allowance", "clock move_time nodes depth"),
    TimeControl: ("TimeControl", "seconds increment moves"),
    Bundle: ("Bundle", "top files"),
}


def _spelled(value: object) -> str:
    if type(value) in _SPELLINGS:
        title, fields = _SPELLINGS[type(value)]
        return f"{title}({', '.join(f'{field}={_spelled(getattr(value, field))}' for field in fields.split())})"
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_spelled, value))}{',' * (len(value) == 1)})"
    assert isinstance(value, str | bytes | int | float | None), f"{type(value)} has no fixed spelling"
    return repr(value)


def match_digest(settings: object, players: Sequence[Player]) -> str:
    return hashlib.sha256(_spelled((settings, list(players))).encode()).hexdigest()[:20]
