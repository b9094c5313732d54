"""The sets of squares that a view holds, by name. Each is known by its index among the view's 64-bit words."""

from typing import Any, cast

from ..board.squares import ALL, BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK
from .view import Army, View


def word_of(cls: type, field: str, index: int = 0) -> int:
    return cast(Any, getattr(cls, field)).offset // 8 + index


_KINDS = {"pawn": PAWN, "knight": KNIGHT, "bishop": BISHOP, "rook": ROOK, "queen": QUEEN}
ARMY_SETS = {
    **{f"{name}s": word_of(Army, "men", kind) for name, kind in _KINDS.items()},
    "king": word_of(Army, "men", KING),
    **{name: word_of(Army, name) for name in ("minors", "majors", "pieces")},
    "men": word_of(Army, "men", ALL),
    **{f"{name}_pawns": word_of(Army, name) for name in ("passed", "isolated", "doubled", "backward", "locked")},
    "half_open_files": word_of(Army, "half_open_files"),
    "pawn_attacks": word_of(Army, "attacks", PAWN),
    "pawn_reach": word_of(Army, "pawn_reach"),
    "attacks": word_of(Army, "attacks", ALL),
    **{f"{name}_attacks": word_of(Army, "attacks", kind) for name, kind in _KINDS.items() if kind != PAWN},
    "double_attacks": word_of(Army, "attacks_twice"),
    **{name: word_of(Army, name) for name in ("king_zone", "bishop_colour")},
}
SIDES = {"us": word_of(View, "us"), "them": word_of(View, "them")}
SETS = {f"{side}.{name}": start + word for side, start in SIDES.items() for name, word in ARMY_SETS.items()} | {
    "open_files": word_of(View, "open_files"),
    "locked_pawns": ARMY_SETS["locked_pawns"],
}
