"""How a contact is numbered. Learned files store these keys, so their meaning may never change.

A contact is one of our pieces on its square, the man on a square that it attacks or defends, and whose move it is. Its
own square stands for a contact of another sort, its *status*: what attacks the piece, and what defends it.
"""

from ..native import inline
from .squares import KNIGHT

CONTACT_KEYS = 1 << 19
DANGERS = 5  # not attacked; and then by the queen or the king, a rook, a minor piece, and a pawn, as the least attacker
DEFENCES = 3  # not defended; and then by no pawn, and by a pawn


@inline
def status_number(danger: int, defence: int) -> int:
    return DEFENCES * danger + defence


@inline
def contact_key(kind: int, square: int, target: int, our_move: int, what: int) -> int:
    """`what` is the man on the target, as if we were White, or else the status. All that one piece can find on one
    target then lies in one line of the processor's cache."""
    return ((kind - KNIGHT) << 17) | (square << 11) | (target << 5) | (our_move << 4) | what


def parts_of_key(key: int) -> tuple[int, int, int, int, int]:
    """The arguments of `contact_key`. It serves an array of keys too."""
    return (key >> 17) + KNIGHT, (key >> 11) & 63, (key >> 5) & 63, (key >> 4) & 1, key & 15
