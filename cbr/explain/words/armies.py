"""Answers about material, in a player's words."""

from ...questions.material import MOST_PAWNS_AHEAD, Material, MaterialAnswer
from .material import NUMBERS, listed


def _army_words(army: Material) -> str:
    kinds = {"queen": army.queens, "rook": army.rooks}
    if army.bishops is None:
        kinds["minor piece"] = army.minors or 0
    else:
        kinds |= {"bishop": army.bishops, "knight": (army.minors or 0) - army.bishops}
    words = listed(name if n == 1 else f"{NUMBERS[n]} {name}s" for name, n in kinds.items() if n)
    return words or ("no heavy piece" if army.minors is None else "pawns" if army.pawns != 0 else "a bare king")


def lead_words(lead: int, most: int, unit: str = "pawn") -> str:
    return f"{f'a {unit}' if abs(lead) == 1 else f'{NUMBERS[abs(lead)]} {unit}s'}{' or more' * (abs(lead) == most)}"


def armies_words(answer: MaterialAnswer) -> str:
    ours, theirs = map(_army_words, answer.armies)
    return f"{ours} each" if ours == theirs else f"{ours} against {theirs}"


def material_reply(answer: MaterialAnswer) -> str:
    words, (ours, theirs), lead = [armies_words(answer)], answer.armies, answer.pawns_ahead
    if answer.opposite_bishops:
        words.append("bishops of opposite colours")
    if ours.pawns is not None and theirs.pawns is not None:
        words.append(f"{lead_words(ours.pawns, 9)} against {NUMBERS[theirs.pawns].replace('no', 'none')}")
    elif lead:
        words.append(f"we are {lead_words(lead, MOST_PAWNS_AHEAD)} {'up' if lead > 0 else 'down'}")
    elif lead == 0:
        words.append("pawns are level")
    return "; ".join(words)
