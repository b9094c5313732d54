"""The learned cases that one position retrieves, a tree and a side at a time."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import chess
import numpy as np
from numpy.typing import NDArray

from ..cases.functions import Function
from ..cases.learned import BONUS, FIRST_SQUARE, PER_MILLE, SCALE, TARGETS, LearnedCases
from ..cases.patterns import Pattern
from ..codes import ADD, MULTIPLY, SQUARE_TREES, TREES
from ..components import PARTS, PLACEMENT
from ..components.view import LANES
from ..evaluator import Evaluator, Match, Weighing
from ..questions.question import Answer, Subject
from .words.titles import Title, title_of


@dataclass(frozen=True, eq=False)
class Path:
    """The cases of one tree that hold for one side, from the most general down, and what they come to here."""

    learned: LearnedCases
    us: chess.Color
    nodes: tuple[int, ...]
    replaced: frozenset[int]  # those that an authored case has switched off
    stand_ins: tuple[Match, ...]  # the cases that have done so
    taper: float

    @functools.cached_property
    def pattern(self) -> Pattern:
        return self.learned.pattern(self.nodes[-1])

    @property
    def chief(self) -> Answer:
        """The answer by which a player would know the pattern."""
        return self.pattern.answers[0]

    @property
    def subject(self) -> Subject | None:
        return self.chief.question.subject

    @property
    def places_pieces(self) -> bool:
        return bool(self.learned.trees[self.nodes[-1]] < SQUARE_TREES)

    @functools.cached_property
    def title(self) -> Title:
        return title_of(self.chief)

    def _values(self, nodes: Sequence[int]) -> NDArray[np.float64]:
        """Combine these cases' settings by target, as a product of ratios or a sum of centipawns."""
        values = (np.arange(TARGETS) <= SCALE).astype(float)
        for settings in map(self.learned.settings_of, nodes):
            targets, amounts = settings["target"], settings["amounts"] @ (self.taper, 1 - self.taper)
            amounts = np.where(targets < FIRST_SQUARE, settings["amounts"][:, 0], amounts)
            values[targets] = np.where(
                targets <= SCALE, values[targets] * amounts / PER_MILLE, values[targets] + amounts
            )
        return values

    @functools.cached_property
    def _in_force(self) -> NDArray[np.float64]:
        return self._values([node for node in self.nodes if node not in self.replaced])

    @functools.cached_property
    def as_edited(self) -> NDArray[np.float64]:
        """The values in force, with what the stand-ins say in the place of the cases that they replace."""
        copies = {each.case.name: each.case.replaces for each in self.stand_ins if each.case.function != Function()}
        # A second copy of one case adds only what it changes.
        again = Counter(copies.values()) - Counter(set(copies.values()))
        repeated = self._values([node for name in again.elements() if (node := self.learned.named(name))])
        values = np.append(self._in_force[:BONUS] / repeated[:BONUS], self._in_force[BONUS:] - repeated[BONUS:])
        for match in self.stand_ins:
            values[SCALE] *= match.case.function.scale
            for setting in (each for each in match.case.function.settings if each.whose != "them"):
                amount = np.dot(setting.amounts, (self.taper, 1 - self.taper))
                if setting.action == MULTIPLY:
                    values[[part.lane for part in PARTS if set(part.span) <= set(setting.terms)]] *= amount
                elif setting.action == ADD:
                    places = (term - PLACEMENT[0] for term in setting.terms if term in PLACEMENT)
                    values[[FIRST_SQUARE + (place ^ (7 * match.mirrored)) for place in places]] += amount
        return values

    @property
    def ratios(self) -> NDArray[np.float64]:
        """Return the ratio in force for each part."""
        return self._in_force[:LANES]

    @property
    def replaced_ratios(self) -> NDArray[np.float64]:
        return self._values(list(self.replaced))[:LANES]

    @property
    def bonus(self) -> float:
        return float(self._in_force[BONUS])

    def _target(self, kind: chess.PieceType, square: chess.Square) -> int:
        return FIRST_SQUARE + 64 * (kind - chess.KNIGHT) + (square if self.us else square ^ 56)

    def worth(self, kind: chess.PieceType, square: chess.Square) -> float:
        """Return the bonus for one of our pieces on a square of the real board."""
        return float(self.as_edited[self._target(kind, square)])

    def liking(self, kind: chess.PieceType, square: chess.Square) -> float:
        """Return that bonus, less its mean over the piece's usual squares. For a bishop, those are of one colour."""
        colour = chess.BB_LIGHT_SQUARES if chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES else chess.BB_DARK_SQUARES
        usual = self.usual(kind) & (colour if kind == chess.BISHOP else chess.BB_ALL)
        return self.worth(kind, square) - sum(self.worth(kind, each) for each in usual) / max(len(usual), 1)

    def squares(self, board: chess.Board, within: int = chess.BB_ALL, replaced: bool = False) -> float:
        """What our pieces on these squares gain where they stand, by the cases in force or else by those switched
        off."""
        values = self._values(list(self.replaced)) if replaced else self._in_force
        men = board.piece_map(mask=board.occupied_co[self.us] & ~board.pawns & within)
        return float(sum(values[self._target(piece.piece_type, square)] for square, piece in men.items()))

    def usual(self, kind: chess.PieceType) -> chess.SquareSet:
        """Where the real games that reach the deepest case put such a piece of ours."""
        usual = self.learned.facts["usual"][self.nodes[-1] - TREES]
        squares = chess.SquareSet(int(usual[kind - chess.KNIGHT]) & chess.BB_ALL)
        return squares if self.us else squares.mirror()


def paths_of(evaluator: Evaluator, weighing: Weighing, matches: Sequence[Match]) -> list[Path]:
    """White's first. A tree in which no case holds has none."""
    learned, paths = evaluator.base.learned, []
    for us, deepest in zip((chess.WHITE, chess.BLACK), weighing.deepest, strict=True):
        own = [match for match in matches if match.us == us and match.case.replaces and not match.case.man]
        for node in (node for node in deepest if node >= TREES):
            assert learned
            nodes = tuple(learned.path(node))
            named = {learned.pattern(each).name: each for each in nodes} if own else {}
            stand_ins = tuple(match for match in own if match.case.replaces in named)
            replaced = frozenset(named[match.case.replaces] for match in stand_ins)
            paths.append(Path(learned, us, nodes, replaced, stand_ins, weighing.taper))
    return paths
