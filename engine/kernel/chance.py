"""Random numbers for compiled code."""

from ...cbr.native import inline
from ...cbr.native.primitives import multiply


@inline
def next_chance(chance: int) -> int:
    """One step of a linear congruential generator. Its high bits are the random ones."""
    return multiply(chance, 6364136223846793005) + 1442695040888963407
