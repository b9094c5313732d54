"""Pieces, squares and material, as a player says them."""

from collections import Counter
from collections.abc import Iterable

import chess

VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NEARLY_BARE = 6  # pieces and pawns

Men = Counter[chess.PieceType]


def colour_name(colour: chess.Color) -> str:
    return chess.COLOR_NAMES[colour].capitalize()


def listed(items: Iterable[str], joiner: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {joiner} {last}" if most else last


def squares_words(squares: Iterable[chess.Square]) -> str:
    return listed(map(chess.square_name, squares))


def men_words(board: chess.Board, squares: Iterable[chess.Square]) -> str:
    """Name the pieces on these squares, as in `knight on f3 and pawns on d4 and e5`."""
    by_kind: dict[int, list[int]] = {}
    for square in squares:
        by_kind.setdefault(board.piece_type_at(square) or chess.PAWN, []).append(square)
    return listed(f"{chess.piece_name(k)}{'s' * (len(own) > 1)} on {squares_words(own)}" for k, own in by_kind.items())


def men_of(board: chess.Board, colour: chess.Color) -> Men:
    return +Counter({kind: board.pieces_mask(kind, colour).bit_count() for kind in VALUES})


def is_nearly_bare(board: chess.Board) -> bool:
    """So small an ending is a matter of exact play, where general advice misleads."""
    return board.occupied.bit_count() <= _NEARLY_BARE


def worth(men: Men) -> int:
    return sum(VALUES[kind] * count for kind, count in men.items())


def material_lead(board: chess.Board, colour: chess.Color) -> int:
    """In pawns."""
    return worth(men_of(board, colour)) - worth(men_of(board, not colour))


def army_words(men: Men, article: str = "") -> str:
    """Name an army, as in `rook and two pawns`."""
    counts = ((chess.piece_name(kind), count) for kind, count in sorted(men.items(), reverse=True))
    return listed(f"{article}{name}" if n == 1 else f"{NUMBERS[min(n, 10)]} {name}s" for name, n in counts)


def ending_words(ours: Men, theirs: Men) -> str:
    article = "" if ours and theirs and ours.total() > 1 else "a "
    return " against ".join(army_words(men, article) or "a bare king" for men in (ours, theirs))


def surplus(ours: Men, theirs: Men) -> tuple[Men, Men]:
    """What each has that the other cannot match. A bishop matches a knight."""
    ours, theirs = ours - theirs, theirs - ours
    for one, other in ((chess.BISHOP, chess.KNIGHT), (chess.KNIGHT, chess.BISHOP)):
        matched = min(ours[one], theirs[other])
        ours, theirs = ours - Counter({one: matched}), theirs - Counter({other: matched})
    return ours, theirs


def balance_words(board: chess.Board, side: chess.Color | None = None) -> str:
    """Nothing, if the material is level and the board is not nearly empty. An imbalance is told from the view of
    `side`, or else of the side that leads."""
    armies = {colour: men_of(board, colour) for colour in chess.COLORS}
    leader = worth(armies[chess.WHITE]) >= worth(armies[chess.BLACK])
    more, less = surplus(armies[leader], armies[not leader])
    if is_nearly_bare(board):
        return f"{colour_name(leader)} has {ending_words(armies[leader], armies[not leader])}"
    if less and side is not None and side != leader:
        leader, more, less = side, less, more
    if less:
        return f"{colour_name(leader)} has {army_words(more, 'a ')} for {army_words(less, 'a ')}"
    return f"{colour_name(leader)} is {army_words(more, 'a ')} up" if more else ""
