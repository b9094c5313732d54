"""Trusting a case that calls a position drawn, as a search trusts a recogniser.

A scaled score alone does not hold a fortress: a few plies on, the attacker reaches a leaf outside the scope, and it is
misjudged as before. So from a drawn position only a decisive score counts.
"""

from ...cbr.codes import DRAWN
from ...cbr.kernel.arrays import RATIO_UNIT
from ...cbr.kernel.evaluation import GRAIN, MAX_SCORE, evaluate
from ...cbr.native import kernel
from ...cbr.native.primitives import divide
from .state import Frame, Worker

DECISIVE, DECISIVE_GAIN = 500, 300  # centipawns: in all, and over what the position looks to be worth


@kernel
def decisive_score(worker: Worker, frame: Frame, just_evaluated: bool) -> int:
    """What the side to move must reach to overrule a case that says it cannot win, or 0 if no case says so."""
    state = worker.eval_state
    if not just_evaluated:
        evaluate(state, frame.position)
    if state.hints & DRAWN == 0:
        return 0
    looks = divide((state.total + state.damping) * state.pawn_entry.scale, RATIO_UNIT * GRAIN)
    return min(max(looks + DECISIVE_GAIN, DECISIVE), MAX_SCORE)
