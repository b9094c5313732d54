"""What a set of results proves. The unit of evidence is a pair of games from one opening."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Z_95 = NormalDist().inv_cdf(0.975)
_FEW_PAIRS = 19  # with more, the normal approximation serves
_PAIR_SCORES = np.linspace(0, 1, 5)
_ELO_PER_LOGIT = 400 / math.log(10)
# A pair's mean score is this many of its standard deviations above a half, for each point of normalised Elo.
_DEVIATIONS_PER_ELO = math.sqrt(2) / (2 * _ELO_PER_LOGIT)
_MOST_STEPS = 200
LEAST_ELO = 10

Pentanomial = Sequence[int]
"""How many pairs scored 0, 0.5, 1, 1.5 and 2 points."""


def elo_of(score: float) -> float:
    return _ELO_PER_LOGIT * math.log(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / _ELO_PER_LOGIT))


@dataclass(frozen=True)
class Estimate:
    score: float
    elo: float
    low: float
    high: float
    superiority: float  # the likelihood that the first player is the stronger
    open_ended: bool  # the interval reaches a clean sweep, so one end of it is only where we stop counting

    @property
    def error(self) -> float:
        return (self.high - self.low) / 2

    @property
    def margin(self) -> float:
        """The error as it is printed after `+/-`, which is infinite if the interval has an open end."""
        return math.inf if self.open_ended else self.error


def estimate(counts: Pentanomial) -> Estimate:
    """Elo with its 95% interval."""
    pairs = sum(counts)
    score = float(_PAIR_SCORES @ counts) / pairs
    variance = float((_PAIR_SCORES - score) ** 2 @ counts) / pairs
    # Pairs that all came out alike have no variance, yet an outcome unseen in n may have a chance of 3 in n.
    margin = max(Z_95 * math.sqrt(variance / pairs), 1.5 / (pairs + 2))
    if pairs <= _FEW_PAIRS:
        from scipy.special import stdtrit  # slow to import, and most commands that load this module rate nothing

        # Student's t allows for a variance that is itself uncertain, and two pairs prove nothing however they end.
        freedom = max(pairs - 1, 1)
        margin = max(float(stdtrit(freedom, 0.975)) * math.sqrt(variance / freedom), 1.5 / (pairs + 1))
    # A sweep is rated as if one more game had been drawn.
    edge = 0.5 / (2 * pairs + 1)
    low, middle, high = (elo_of(min(max(s, edge), 1 - edge)) for s in (score - margin, score, score + margin))
    superiority = NormalDist().cdf((score - 0.5) / margin * Z_95)
    return Estimate(score, middle + 0.0, low, high, superiority, not edge < score - margin < score + margin < 1 - edge)


def is_level(elo: float, margin: float) -> bool:
    """Whether the interval rules out any difference that is worth more games."""
    return abs(elo) + margin < LEAST_ELO


def games_needed(games: int, elo: float, margin: float) -> int:
    """About how many more games would show a difference of that size, four times in five, to two figures.

    Nobody can show that a difference is nothing at all, so one below 10 Elo is taken to be 10.
    """
    # A margin must shrink to 70% of a difference for that. It shrinks with the square root of the games.
    more = max(games * ((margin / (0.7 * max(abs(elo), LEAST_ELO))) ** 2 - 1), games / 2, 10)
    return int(float(f"{more:.2g}"))


@dataclass(frozen=True)
class ClusteredMean:
    """The mean of values that come in clusters, within which they may be alike. Means of separate clusters add."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0  # of the clusters' totals

    @staticmethod
    def of(values: Sequence[tuple[int, float]]) -> "ClusteredMean":
        """Each value comes after the number of its cluster."""
        totals = defaultdict[int, float](float)
        for cluster, value in values:
            totals[cluster] += value
        return ClusteredMean(len(values), sum(totals.values()), sum(total**2 for total in totals.values()))

    def __add__(self, other: "ClusteredMean") -> "ClusteredMean":
        return ClusteredMean(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def mean(self) -> float:
        return self.total / max(self.count, 1)

    @property
    def error(self) -> float:
        """The standard error if the true mean is zero. It is a little too wide for any other."""
        return math.sqrt(self.squares) / max(self.count, 1)

    @property
    def z(self) -> float:
        return self.mean / self.error if self.squares else 0.0


def share_interval(successes: int, trials: int) -> tuple[float, float, float]:
    """A share, between the ends of Wilson's 95% interval."""
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    margin = Z_95 * math.sqrt(successes * (trials - successes) / trials + Z_95**2 / 4) / (trials + Z_95**2)
    return centre - margin, successes / trials, centre + margin


def _likeliest(seen: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The chances of the five results that best explain those seen, among all that give `values` a mean of zero."""
    from scipy.optimize import brentq  # a second's work, which only a match with an SPRT need do

    ends = (-1 + 1e-12) / values.max(), (-1 + 1e-12) / values.min()
    tilt = np.float64(brentq(lambda t: seen @ (values / (1 + t * values)), *ends, xtol=1e-15))  # pyright: ignore[reportArgumentType]
    return seen / seen.sum() / (1 + tilt * values)


def _likeliest_normalised(seen: NDArray[np.float64], elo: float) -> NDArray[np.float64]:
    """The deviation is not linear in the chances, so it is replaced by its tangent until they settle."""
    chances = np.full(5, 0.2)
    for _ in range(_MOST_STEPS):
        squares = (_PAIR_SCORES - chances @ _PAIR_SCORES) ** 2
        deviation = math.sqrt(chances @ squares)
        tangent = (deviation + squares / deviation) / 2
        former, chances = chances, _likeliest(seen, _PAIR_SCORES - 0.5 - elo * _DEVIATIONS_PER_ELO * tangent)
        if np.abs(chances / former - 1).max() < 1e-7:
            break
    return chances


@dataclass(frozen=True)
class Sprt:
    """The generalised sequential probability ratio test between two Elo differences.

    Logistic Elo fixes the mean score. Normalised Elo, which fishtest uses, fixes its distance from a half in standard
    deviations, so that the length of a test does not depend on how often games are drawn.
    """

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05
    normalised: bool = False

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def ratio(self, counts: Pentanomial) -> float:
        """The log of the ratio between the likeliest distributions that each hypothesis allows."""
        seen = np.maximum(counts, 1e-3)
        under_h0, under_h1 = (
            _likeliest_normalised(seen, elo) if self.normalised else _likeliest(seen, _PAIR_SCORES - score_of(elo))
            for elo in (self.elo0, self.elo1)
        )
        return float(seen @ np.log(under_h1 / under_h0))

    def verdict(self, counts: Pentanomial) -> str | None:
        ratio, (lower, upper) = self.ratio(counts), self.bounds
        return "H0" if ratio <= lower else "H1" if ratio >= upper else None


def ratings(
    players: int, results: dict[tuple[int, int], Pentanomial], anchors: Mapping[int, float]
) -> list[tuple[float, float]]:
    """Each player's maximum-likelihood rating and 95% margin. `anchors` fixes the ratings of some players, by number.
    With no anchor, the average is zero.

    Each pairing gets one extra drawn game, which keeps a clean sweep finite. Margins come from how much the pairs
    really varied, so that draws narrow them as they should.
    """
    design = np.array([np.eye(players)[first] - np.eye(players)[second] for first, second in results])
    counts = np.array(list(results.values()), float) + np.array([0.25, 0, 0, 0, 0.25])
    pairs, fixed = counts.sum(axis=1), np.isin(range(players), list(anchors))
    middle = float(np.mean(list(anchors.values()) or 0))
    strength = np.array([anchors.get(player, middle) - middle for player in range(players)]) / _ELO_PER_LOGIT
    free, inverse, expected = design * ~fixed, np.eye(players), np.full(len(pairs), 0.5)
    for _ in range(100):
        expected = (1 + np.tanh(design @ strength / 2)) / 2
        inverse = np.linalg.pinv(free.T * (pairs * expected * (1 - expected)) @ free, 1e-10)
        strength += (inverse @ free.T @ (counts @ _PAIR_SCORES - pairs * expected)).clip(-1, 1)
    scatter = (counts * (_PAIR_SCORES - expected[:, None]) ** 2).sum(axis=1)
    margins = Z_95 * _ELO_PER_LOGIT * np.sqrt((inverse @ (free.T * scatter @ free) @ inverse).diagonal().clip(0))
    found = middle + _ELO_PER_LOGIT * (strength if anchors else strength - strength.mean())
    return [(anchors[n], 0.0) if n in anchors else (float(found[n]), float(margins[n])) for n in range(players)]
