"""What a learned case and those above it say together, in a few lines that a player can read."""

from collections.abc import Iterator

import chess

from ..cases.case import Case
from ..cases.learned import SCALE, LearnedCases
from ..codes import TREES
from ..components.view import FULL_PHASE
from .advice import telling_parts
from .good_squares import is_at_home
from .retrieved import Path
from .words.material import colour_name, listed
from .words.structures import is_ending, phase_of

_MOST_SQUARES, _MOST_PARTS = 3, 3
_HEAVY = (chess.ROOK, chess.QUEEN)
_LIKED = 4  # centipawns, against the piece's other usual squares
_CHANGED = 0.1  # of a part's usual weight


def _square_words(likings: list[tuple[float, chess.Square]]) -> str:
    return listed(f"{chess.square_name(square)} ({worth / 100:+.2f})" for worth, square in likings[:_MOST_SQUARES])


def _squares(path: Path, board: chess.Board) -> Iterator[str]:
    """Speak only of the squares that real games use, since little was learned about the others."""
    for kind in range(chess.KNIGHT, chess.KING + is_ending(board)):
        likings = sorted((path.liking(kind, square), square) for square in path.usual(kind))
        best = [each for each in likings[::-1] if each[0] >= _LIKED and not is_at_home(kind, path.us, each[1])]
        # A heavy piece moves on so easily that a square is seldom bad for it.
        worst = [each for each in likings[: _MOST_SQUARES - 1] if each[0] <= -_LIKED and kind not in _HEAVY]
        said = [f"{how} than usual on {_square_words(some)}" for how, some in (("more", best), ("less", worst)) if some]
        if said:
            yield f"{colour_name(path.us)}'s {chess.piece_name(kind)} is worth {', and '.join(said)}."


def _weights(path: Path) -> Iterator[str]:
    changes = sorted(((float(path.ratios[part.lane]) - 1, part.words) for part in telling_parts(path)), reverse=True)
    more, less = [c for c in changes if c[0] >= _CHANGED], [c for c in changes[::-1] if c[0] <= -_CHANGED]
    for how, some in (("more", more), ("less", less)):
        if some:
            named = listed(f"{words} ({change:+.0%})" for change, words in some[:_MOST_PARTS])
            yield f"For {colour_name(path.us)}, {how} weight than usual goes to {named}."
    if abs((scale := path.as_edited[SCALE]) - 1) >= _CHANGED / 2:
        ease = "harder" if scale < 1 else "easier"
        yield f"An advantage is {ease} than usual to turn into a win, and counts at {scale:.0%}."


def gist(learned: LearnedCases, case: Case) -> list[str]:
    """The colours and squares are those of the case's own position. A square's figure is in pawns."""
    assert case.learned
    board, nodes = case.positions[0], tuple(learned.path(TREES + case.learned.number))
    path = Path(learned, case.side, nodes, frozenset(), (), min(phase_of(board) / FULL_PHASE, 1))
    lines = [*(_squares(path, board) if path.places_pieces else ()), *_weights(path)]
    return lines or ["They make only small corrections to the weights."]
