"""What a drafted setting says about the base, in a player's words."""

import numpy as np

from ..components import COMPONENTS, PARTS
from ..explain.words.conditions import places_words
from .faults import Fault
from .menu import Lever

_COMPONENTS = {
    "material": "material",
    "placement": "the squares of the pieces and pawns",
    "square_control": "the control of squares",
    "good_bishops": "good and bad bishops",
    "pawn_structure": "the pawn structure",
    "king_attack": "the attack on the king",
    "king_shelter": "the king's shelter",
    "king_activity": "an active king",
    "piece_attacks": "threats",
    "piece_defence": "defended pieces",
}
_PARTS = {"king_attack.checks": "the chance of a safe check"}
_WEIGHTS = {name: _COMPONENTS.get(name, name.replace("_", " ")) for name in COMPONENTS} | {
    part.name: _PARTS.get(part.name, part.words) for part in PARTS
}
_OWNERS = {"us": "our", "them": "their", "both": "a"}
_SIDES = {"us": " on our side", "them": " on their side", "both": ""}


def lever_words(lever: Lever, value: int, usual: float = 100) -> str:
    """What is wrong with a base that needs this setting. `usual` is the size of its scores there, in centipawns."""
    too_high = lever.change_at(value) < 0
    if lever.sort == "weight":
        return f"it gives too {'much' if too_high else 'little'} weight to {_WEIGHTS[lever.name]}{_SIDES[lever.whose]}"
    pawns = f"{abs(lever.change_at(value)) * (usual if lever.is_ratio else 1) / 100:.2f}".removesuffix("0")
    if lever.sort == "squares":
        piece = f"{_OWNERS[lever.whose]} {lever.name} {places_words(lever.squares)}"
        return f"it {'over' if too_high else 'under'}rates {piece} by {pawns}"
    side = "us" if lever.sort == "bonus" else "the side that is ahead"
    return f"it is {pawns} too {'hopeful' if too_high else 'gloomy'} for {side}"


def complaint(fault: Fault) -> str:
    """The words for the draft's chief setting."""
    part = fault.part
    usual = np.average(abs(part.scores), weights=part.weights**2 * fault.held[part.rows].any(axis=1))
    return lever_words(fault.lever, fault.values[fault.lever], float(usual))
