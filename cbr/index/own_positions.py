"""Checking that a case fits each of its own positions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import chess
from numpy.typing import NDArray

from ..cases.case import Case, Man
from ..errors import InputError
from ..scopes.features import Feature
from ..scopes.grammar import Test, features_in, holds, parse_test
from ..scopes.mirroring import squares_for, turn_test
from .measuring import holds_in, measure_boards

_CASES_AT_ONCE = 500
_SQUARES_HINT = ". It passes with the ranks counted from the other side; see `squares`"


def _failed(case: Case, other_wing: int, row: NDArray[Any], columns: dict[Feature, int]) -> list[Test]:
    def value_of(feature: Feature) -> int:
        return row.item(columns[feature.mirrored() if other_wing else feature])

    return [test for test in case.when or () if not holds(test.formula, value_of)]


def failed_tests(
    cases: Sequence[Case], boards: Sequence[tuple[chess.Board, chess.Color]]
) -> Iterator[list[list[Test]]]:
    """Yield the tests of each case that fail on the board beside it, for each wing that the case serves."""
    for first in range(0, len(cases), _CASES_AT_ONCE):
        some = cases[first : first + _CASES_AT_ONCE]
        tests = {test.text: test for case in some for test in case.when or ()}
        features = list({feature: None for test in tests.values() for feature in features_in(test.formula)})
        features += [feature.mirrored() for feature in features]
        columns = {feature: column for column, feature in enumerate(features)}
        for case, row in zip(some, measure_boards(boards[first : first + _CASES_AT_ONCE], features), strict=True):
            yield [_failed(case, wing, row, columns) for wing in range(1 + case.mirror)]


def require_own_positions(cases: Sequence[Case]) -> None:
    """Each case's positions must pass its tests, on one wing or, with `mirror`, on the other."""
    owners = [case for case in cases for _ in case.positions]
    boards = [(board, case.side) for case in cases for board in case.positions]
    for case, (board, us), failed in zip(owners, boards, failed_tests(owners, boards), strict=True):
        if all(failed):
            text = squares_for(not case.board_squares, failed[0][0].text)
            turned = replace(case, when=tuple(parse_test(turn_test(test.text)) for test in case.when or ()))
            hint = "" if us or all(next(failed_tests([turned], [(board, us)]))) else _SQUARES_HINT
            raise InputError(
                f"{case.source}: the case's own position {board.fen()!r} fails the test {text[:100]!r} "
                f"with {chess.COLOR_NAMES[us]} as us{hint}"
            )


def _fits(man: Man, board: chess.Board, us: chess.Color) -> bool:
    squares = (square if us else square ^ 56 for square in board.pieces(man.kind, us))
    return any(holds_in(man.scope_on(square), board, us) for square in squares if (man.squares >> square) & 1)


def require_own_men(cases: Sequence[Case]) -> None:
    for case, man in ((case, case.man) for case in cases if case.man):
        for board in (board for board in case.positions if not _fits(man, board, case.side)):
            flipped = replace(man, squares=chess.flip_vertical(man.squares))
            turned = not case.side and _fits(flipped, board, case.side)
            raise InputError(
                f"{case.source}: no {chess.COLOR_NAMES[case.side]} {chess.piece_name(man.kind)} in the case's own "
                f"position {board.fen()!r} stands there and passes its tests" + _SQUARES_HINT * turned
            )
