"""The running score between two players."""

from dataclasses import dataclass, field

from .games import MatchGame
from .statistics import Estimate, estimate


@dataclass
class Tally:
    """A pairing's results, from the first player's view. A game counts once its pair is complete, and only if the pair
    is new."""

    first: str
    second: str
    games: list[MatchGame] = field(default_factory=list)
    pentanomial: list[int] = field(default_factory=lambda: [0] * 5)
    history: list[Estimate] = field(default_factory=list)  # after each pair
    repeated: int = 0
    _waiting: dict[int, MatchGame] = field(default_factory=dict)
    _seen: set[frozenset[str]] = field(default_factory=set)

    def add(self, game: MatchGame) -> None:
        partner = self._waiting.pop(game.number // 2, None)
        if partner is None:
            self._waiting[game.number // 2] = game
            return
        identity = frozenset((partner.identity, game.identity))
        if identity in self._seen:
            self.repeated += 2
            return
        self._seen.add(identity)
        self.games += [partner, game]
        self.pentanomial[round(2 * (partner.points_of(self.first) + game.points_of(self.first)))] += 1
        self.history.append(estimate(self.pentanomial))

    @property
    def estimate(self) -> Estimate:
        return self.history[-1]

    def count(self, points: float) -> int:
        return sum(game.points_of(self.first) == points for game in self.games)
