"""Plans, after Jacques Pitrat: a case names a target, and the moves that serve it are tried first and reduced less."""

from ...cbr.board.attacks import BETWEEN, DIAGONALS, KING_ATTACKS, PAWN_ATTACKS, STRAIGHTS, piece_attacks
from ...cbr.board.moves import origin_of, target_of
from ...cbr.board.position import Position, king_square
from ...cbr.board.squares import ALL, BISHOP, KING, PAWN, QUEEN, ROOK, beside, fill_north, fill_south, north, south
from ...cbr.codes import TARGET_KING, TARGET_PASSED_PAWN, TARGET_PINNED_PIECE, TARGET_TRAPPED_PIECE
from ...cbr.native import inline, kernel
from ...cbr.native.primitives import lowest, popcount, without_lowest
from .state import Frame

_FAVOUR = 4096  # on the scale of history


@inline
def _ahead(squares: int, colour: int) -> int:
    return south(squares) if colour else north(squares)


@inline
def _pinned(position: Position, enemy: int) -> int:
    men, king, pinned = position.men, king_square(position, enemy), 0
    lines = DIAGONALS[king] & (men[BISHOP] | men[QUEEN]) | STRAIGHTS[king] & (men[ROOK] | men[QUEEN])
    sliders = lines & ~position.colours[enemy]
    while sliders:
        screen = BETWEEN[king][lowest(sliders)] & men[ALL]
        pinned |= 0 if without_lowest(screen) else screen
        sliders = without_lowest(sliders)
    return pinned & position.colours[enemy]


@inline
def _trapped(position: Position, enemy: int) -> int:
    """Pieces with at most one square that is neither their own side's nor under one of our pawns."""
    men, trapped = position.men, 0
    barred = position.colours[enemy] | beside(_ahead(men[PAWN] & ~position.colours[enemy], enemy ^ 1))
    pieces = position.colours[enemy] & ~(men[PAWN] | men[KING])
    while pieces:
        square = lowest(pieces)
        pieces = without_lowest(pieces)
        exits = piece_attacks(position.board[square] & 7, square, men[ALL]) & ~barred
        trapped |= 1 << square if popcount(exits) <= 1 else 0
    return trapped


@inline
def _passed_pawns(position: Position) -> int:
    """Either side's, with the squares in front of them."""
    white, black = position.men[PAWN] & position.colours[0], position.men[PAWN] & position.colours[1]
    white_path, black_path = fill_north(north(white)), fill_south(south(black))
    white, black = white & ~(black_path | beside(black_path)), black & ~(white_path | beside(white_path))
    return white | north(white) | black | south(black)


@kernel
def serves_plan(frame: Frame, move: int) -> bool:
    """A quiet move serves if it lands on a target, or brings its piece to bear on more of them."""
    position, origin, target = frame.position, origin_of(move), target_of(move)
    kind = position.board[origin] & 7
    if kind == PAWN:
        before, after = PAWN_ATTACKS[position.side][origin], PAWN_ATTACKS[position.side][target]
    elif kind == KING:
        before, after = KING_ATTACKS[origin], KING_ATTACKS[target]
    else:
        before, after = piece_attacks(kind, origin, position.men[ALL]), piece_attacks(kind, target, position.men[ALL])
    return popcount((after | (1 << target)) & frame.targets) > popcount(before & frame.targets)


@kernel
def favour_plan(frame: Frame) -> None:
    """Find the targets, and raise the quiet moves that serve them."""
    position, hints, moves, enemy = frame.position, frame.tt.hints, frame.moves, frame.position.side ^ 1
    frame.targets = KING_ATTACKS[king_square(position, enemy)] | (1 << king_square(position, enemy))
    frame.targets = frame.targets if hints & TARGET_KING else 0
    frame.targets |= _pinned(position, enemy) if hints & TARGET_PINNED_PIECE else 0
    frame.targets |= _trapped(position, enemy) if hints & TARGET_TRAPPED_PIECE else 0
    frame.targets |= _passed_pawns(position) if hints & TARGET_PASSED_PAWN else 0
    if frame.targets:
        for index in range(frame.next_index, moves.length):
            moves.scores[index] += _FAVOUR << 9 if serves_plan(frame, moves.moves[index]) else 0
