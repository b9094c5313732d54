"""Finding the contacts in a view: what each of our pieces attacks or defends, and how safely it stands."""

from ..board.contacts import contact_key, status_number
from ..board.squares import ALL, BISHOP, KNIGHT, PAWN, ROOK, holds
from ..components.view import View
from ..native import I16, Span, inline, kernel
from ..native.primitives import items, lowest, without_lowest
from .state import ContactList, EvalState


@inline
def _status_on(view: View, square: int) -> int:
    us, them = view.us.attacks, view.them.attacks
    by_minor = them[PAWN] | them[KNIGHT] | them[BISHOP]
    danger = holds(them[PAWN], square) + holds(by_minor, square) + holds(by_minor | them[ROOK], square)
    return status_number(danger + holds(them[ALL], square), holds(us[PAWN], square) + holds(us[ALL], square))


@inline
def _met(bonuses: Span[I16], found: ContactList, is_listing: bool, key: int) -> int:
    if not is_listing:
        return bonuses[key]
    found.keys[found.length] = key
    found.length += 1
    return 0


@inline
def _go_through(state: EvalState, colour: int, is_listing: bool) -> int:
    """The one loop that play, explanation and learning share. `is_listing` is a constant, and costs play nothing."""
    view, bonuses, found, total = state.views[colour], items(state.compiled.contact_bonuses), state.contacts[colour], 0
    board, turned = view.position.board, 56 * colour
    for index in range(view.piece_count):
        piece = view.pieces[index]
        kind, square, targets = piece.kind, piece.square, piece.attacks & view.occupied
        key = contact_key(kind, square, square, view.to_move, _status_on(view, square))
        total += _met(bonuses, found, is_listing, key)
        while targets:
            target, targets = lowest(targets), without_lowest(targets)
            man = board[target ^ turned] ^ (turned & 8)
            total += _met(bonuses, found, is_listing, contact_key(kind, square, target, view.to_move, man))
    return total


@kernel
def list_contacts(state: EvalState) -> None:
    for colour in range(2):
        state.contacts[colour].length = 0
        _go_through(state, colour, True)


@kernel
def weigh_contacts(state: EvalState) -> int:
    """Return what the contacts add for White, in centipawns."""
    return _go_through(state, 0, False) - _go_through(state, 1, False)
