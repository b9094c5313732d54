"""A case about two pieces, as a player would say it."""

import chess

from ...cases.contacts import Contact
from .material import colour_name

_DANGERS = (
    "not attacked",
    *(f"attacked by {whom}" for whom in ("the queen or the king", "a rook", "a minor piece", "a pawn")),
)
_DEFENCES = ("not defended", "defended", "defended by a pawn")


def contact_words(contact: Contact, us: chess.Color) -> str:
    """The colours and squares are those of the real board."""
    square, target = (chess.square_name(each if us else each ^ 56) for each in (contact.square, contact.target))
    if contact.status:
        relation = f"is {_DANGERS[contact.status[0]]}, and is {_DEFENCES[contact.status[1]]}"
    else:
        verb = "bears on" if contact.is_hostile else "covers" if contact.what == chess.KING else "defends"
        whose = f"{colour_name(not us)}'s" if contact.is_hostile else "the"
        relation = f"{verb} {whose} {chess.piece_name(contact.what & 7)} on {target}"
    piece = f"{colour_name(us)}'s {chess.piece_name(contact.kind)} on {square}"
    return f"{piece} {relation}, with {colour_name(us == bool(contact.our_move))} to move"
