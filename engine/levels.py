"""Playing below full strength: a cap on nodes, and at the lowest levels a shaky choice between moves."""

import math
import random
from dataclasses import dataclass, replace

from .results import Result

# Rating, nodes a move, and the spread in centipawns of the noise on each move's score. docs/results.md has the method.
LADDER = (
    (460, 1, 180),
    (980, 1, 60),
    (1390, 256, 0),
    (1680, 724, 0),
    (2160, 2048, 0),
    (2560, 5793, 0),
    (2900, 16384, 0),
)
_EVERY_MOVE = 256


@dataclass(frozen=True)
class Level:
    nodes: int
    noise: float

    @property
    def width(self) -> int:
        """How many moves need a score."""
        return _EVERY_MOVE if self.noise else 1

    def choose(self, result: Result) -> Result:
        ranked = sorted(result.variations, key=lambda line: -line.score - random.gauss(0, self.noise))
        return replace(result, variations=tuple(ranked))


def level_for(elo: int) -> Level:
    upper = next((index for index in range(1, len(LADDER)) if elo <= LADDER[index][0]), len(LADDER) - 1)
    (low, low_nodes, low_noise), (high, high_nodes, high_noise) = LADDER[upper - 1 : upper + 1]
    part = (elo - low) / (high - low)
    nodes = math.exp(math.log(low_nodes) + part * math.log(high_nodes / low_nodes))
    return Level(round(nodes), low_noise + part * (high_noise - low_noise))
