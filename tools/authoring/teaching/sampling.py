"""Positions in a scope that the author did not show."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import chess

from ....cbr.board.samples import from_boards
from ....cbr.index.measuring import passing
from ....cbr.scopes.grammar import formula_of, parse_test

_WALKS, _LONGEST_WALK = 300, 8
_GENERATIONS, _OFFSPRING = 5, 400
_KINGS_REACH = 2


def inside(tests: Sequence[str], boards: Sequence[chess.Board]) -> list[chess.Board]:
    """Keep the boards that pass the tests for White."""
    held = passing(formula_of(map(parse_test, tests)), from_boards(boards))[:, 0] if boards else ()
    return list(compress(boards, held))


def walks(start: chess.Board, chance: random.Random) -> Iterator[chess.Board]:
    """Positions a few random moves on. No move puts a piece where it is attacked."""
    for _ in range(_WALKS):
        board = start.copy(stack=False)
        for _ in range(chance.randint(2, _LONGEST_WALK)):
            moves = [move for move in board.legal_moves if not board.is_attacked_by(not board.turn, move.to_square)]
            if moves:
                board.push(chance.choice(moves))
        yield board.copy(stack=False)


def shifted(start: chess.Board, chance: random.Random) -> chess.Board:
    """Lift one piece and put it down elsewhere, mostly with White to move. The result may be illegal."""
    board = start.copy(stack=False)
    board.turn, board.castling_rights, board.ep_square, board.halfmove_clock = chance.random() < 0.7, 0, None, 0
    movers = board.occupied & ~board.pawns if chance.random() < 0.85 or not board.pawns else board.pawns
    origin = chance.choice(list(chess.scan_forward(movers)))
    if board.pawns & chess.BB_SQUARES[origin]:
        targets = [square for square in (origin - 8, origin + 8) if chess.A2 <= square <= chess.H7]
    elif board.kings & chess.BB_SQUARES[origin] and chance.random() < 0.7:
        targets = [square for square in chess.SQUARES if chess.square_distance(square, origin) <= _KINGS_REACH]
    else:
        targets = list(board.attacks(origin)) if chance.random() < 0.5 else list(chess.SQUARES)
    if targets and not board.piece_at(target := chance.choice(targets)):
        board.set_piece_at(target, board.remove_piece_at(origin))
    return board


def _offspring(tests: Sequence[str], parents: Sequence[chess.Board], chance: random.Random) -> dict[str, chess.Board]:
    children = [shifted(chance.choice(parents), chance) for _ in range(_OFFSPRING)]
    return {board.epd(): board for board in inside(tests, [child for child in children if child.is_valid()])}


def _quiet(boards: Iterable[chess.Board]) -> list[chess.Board]:
    return [board for board in boards if not board.is_check() and any(board.legal_moves)]


def next_to(tests: Sequence[str], boards: Sequence[chess.Board], chance: random.Random) -> list[chess.Board]:
    """Legal positions that pass the tests for White, and are one displaced piece from one of `boards`."""
    broods = (_offspring(tests, boards, chance) for _ in range(_GENERATIONS if boards else 0))
    return _quiet({epd: board for brood in broods for epd, board in brood.items()}.values())


def rearrangements(tests: Sequence[str], start: chess.Board, chance: random.Random) -> list[chess.Board]:
    """Legal positions with the same material that pass the tests for White, spreading out from `start`."""
    found = {start.epd(): start}
    for _ in range(_GENERATIONS):
        found |= _offspring(tests, list(found.values()), chance)
    return _quiet(found.values())
