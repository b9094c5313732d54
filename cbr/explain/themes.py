"""A score divided among the few things that a player weighs, such as the kings' safety and the pawn structure."""

from collections import defaultdict
from dataclasses import dataclass, field

import chess
import numpy as np

from ..components import DRAWISHNESS_LANE, PARTS
from ..questions.kings import OUR_KING, THEIR_KING
from ..questions.passed_pawns import PASSED
from ..questions.pawns import CENTRE, KINGSIDE, QUEENSIDE
from ..questions.question import Subject
from .explanation import Breakdown
from .retrieved import Path
from .words.material import men_of
from .words.structures import is_ending

MATERIAL, PIECES, SPACE, PAWNS, PASSERS = "material", "piece play", "space", "pawn structure", "passed pawns"
KING_SAFETY, KING_ACTIVITY, INITIATIVE = "king safety", "king activity", "initiative"
AUTHORED, DRAWISHNESS = "authored cases", "drawishness"

# A part that is named here goes its own way. Any other goes with its component, and by default to piece play.
_MEMBERS = {
    MATERIAL: "material imbalance bishop_pair lone_king",
    SPACE: "space centre_control",
    PAWNS: "pawn_structure weak_squares placement.pawns mobility.pawns",
    PASSERS: "passed_pawns",
    KING_SAFETY: "king_attack king_shelter pawn_storms placement.king development.castling square_control.round_king "
    "piece_defence.near_king",
    KING_ACTIVITY: "king_activity",
    INITIATIVE: "tempo piece_attacks pins",
}
_THEME_OF = {member: theme for theme, members in _MEMBERS.items() for member in members.split()}
_OF_SUBJECT: dict[Subject | None, str] = {
    **dict.fromkeys((CENTRE, QUEENSIDE, KINGSIDE), PAWNS),
    **dict.fromkeys((OUR_KING, THEIR_KING), KING_SAFETY),
    PASSED: PASSERS,
}
_COUNTING_MEN = [part.lane for part in PARTS if part.name.startswith("material.")]
_FOR_ANY_PAWN = ("placement.pawns", "mobility.pawns", "pawn_structure.connected")
_DRAWISH = 0.7  # the share of a score that is left, below which a player would call the position hard to win
_WON = 400  # centipawns that are left, at which nobody would


@dataclass
class Theme:
    """All its scores are in centipawns for White."""

    name: str
    components: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    cases: defaultdict[Path, float] = field(default_factory=lambda: defaultdict(float))  # what each adds outright
    share: float = 1  # that is left after drawishness

    @property
    def score(self) -> float:
        return self.share * (sum(self.components.values()) + sum(self.cases.values()))


def _verdicts(found: Breakdown) -> dict[Path, float]:
    """Work out what each tree's cases think of the position as a whole, for their own side.

    A case may say so by a bonus, or by raising the worth of its side's pieces. A pawn structure that adds 2% to a queen
    is praising the structure, and not the queen. Percentages multiply, so each is credited in turn.
    """
    men, verdicts = found.parts[:, _COUNTING_MEN].copy(), {}
    for path in found.paths:
        own = men[int(not path.us)]
        without = own / path.ratios[_COUNTING_MEN]
        verdicts[path] = path.bonus + float(np.sum(own - without))
        own[:] = without
    return verdicts


def _likings(path: Path, board: chess.Board) -> float:
    pieces = board.piece_map(mask=board.occupied_co[path.us] & ~board.pawns & ~board.kings)
    return sum(path.liking(piece.piece_type, square) for square, piece in pieces.items())


def themes_of(found: Breakdown) -> list[Theme]:
    """The greatest comes first. They add up to the score, but for rounding.

    Some terms pay a pawn or a piece wherever it stands. Between equal armies that cancels out, and otherwise a player
    would call it material.
    """
    board, (white, black) = found.board, (men_of(found.board, side) for side in chess.COLORS)
    has_extra_pawns, has_extra_pieces = white.pop(chess.PAWN, 0) != black.pop(chess.PAWN, 0), white != black
    themes = {name: Theme(name) for name in (*_MEMBERS, PIECES, AUTHORED, DRAWISHNESS)}
    if is_ending(board) and not board.queens:
        themes[KING_SAFETY] = themes[KING_ACTIVITY]
    for part in (part for part in PARTS if part.lane != DRAWISHNESS_LANE):
        component = part.name.partition(".")[0]
        theme = MATERIAL if has_extra_pawns and part.name in _FOR_ANY_PAWN else _THEME_OF.get(part.name)
        score = float(found.parts[0, part.lane] - found.parts[1, part.lane])
        themes[theme or _THEME_OF.get(component, PIECES)].components[component] += score
    for path, verdict in _verdicts(found).items():
        sign, theme = 1 if path.us else -1, _OF_SUBJECT.get(path.subject, MATERIAL)
        themes[MATERIAL if has_extra_pawns and theme == PAWNS else theme].cases[path] += sign * verdict
        of_king, of_pieces = (
            path.squares(board, men) + path.squares(board, men, True) for men in (board.kings, ~board.kings)
        )
        for_being_there = path.squares(board, ~board.kings) - _likings(path, board) if has_extra_pieces else 0
        themes[KING_SAFETY].components["placement"] += sign * of_king
        themes[PIECES].components["placement"] += sign * (of_pieces - for_being_there)
        themes[MATERIAL].components["material"] += sign * (for_being_there - verdict + path.bonus)
    themes[MATERIAL].components["material"] -= found.repriced  # which leaves it to the authored cases
    net, distinct = found.net, list({theme.name: theme for theme in themes.values()}.values())
    damping = net.get("drawishness", 0) + net.get("scale", 0)
    undamped = found.score - damping - net.get("rounding", 0) - net.get("limit", 0)
    themes[AUTHORED].components["cases"] = undamped - sum(theme.score for theme in distinct)
    share = 1 + damping / undamped if undamped else 1
    if share < _DRAWISH and abs(found.score) < _WON:
        themes[DRAWISHNESS].components["drawishness"] = damping
    else:
        for theme in distinct:
            theme.share = share
    return sorted(distinct, key=lambda theme: -abs(theme.score))
