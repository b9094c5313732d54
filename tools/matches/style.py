"""Counting how a player plays, and which of its cases were in force when it won and lost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import chess

from ...cbr.evaluator import Evaluator
from ...cbr.explain.words.material import material_lead
from .games import MatchGame

_STAYS_GIVEN = 6  # plies
_WILLING = -50  # a player that thinks worse of its position than this is losing material, not giving it


@dataclass(frozen=True)
class Style:
    """Averages for one game."""

    king_attacks: float  # moves after which two or more pieces bear on the squares round the enemy king
    material_given: float  # in pawns, willingly, and not won back within three moves
    exchanges: float  # captures answered at once on the same square
    moves_in_wins: float | None
    moves: float


def _boards(game: MatchGame) -> Iterator[chess.Board]:
    """The position before each played move, and the last. It is one board, changing."""
    board = game.opening.board()
    yield board
    for move in game.moves:
        board.push(chess.Move.from_uci(move))
        yield board


def _attacks_king(board: chess.Board, colour: chess.Color) -> bool:
    zone = chess.BB_KING_ATTACKS[board.king(not colour) or 0]
    pieces = chess.scan_forward(board.occupied_co[colour] & ~board.pawns & ~board.kings)
    return sum(bool(board.attacks_mask(square) & zone) for square in pieces) >= 2


def _count_game(game: MatchGame, colour: chess.Color) -> Counter[str]:
    facts = [(b.turn, material_lead(b, colour), b.turn != colour and _attacks_king(b, colour)) for b in _boards(game)]
    leads, counts = [lead for _, lead, _ in facts], Counter[str]()
    counts["king_attacks"] = sum(attacking for _, _, attacking in facts[1:])
    for ply in range(len(game.moves) - 1):
        begins = ply == 0 or game.moves[ply - 1][2:4] != game.moves[ply][2:4]
        answered = leads[ply + 1] > leads[ply] and game.moves[ply + 1][2:4] == game.moves[ply][2:4]
        counts["exchanges"] += facts[ply][0] == colour and begins and answered
    ply = 0
    while ply + 2 + _STAYS_GIVEN <= len(game.moves):
        # Measured from the lower of the last two counts, so that being recaptured is not giving.
        given = min(leads[max(ply - 2, 0) : ply + 1]) - max(leads[ply + 2 : ply + 3 + _STAYS_GIVEN])
        score = game.scores[ply]
        if facts[ply][0] == colour and given > 0 and score is not None and score >= _WILLING:
            counts["material_given"] += given
            ply += _STAYS_GIVEN
        ply += 1
    return counts


def style_of(name: str, games: list[MatchGame]) -> Style:
    counts = sum((_count_game(game, game.white == name) for game in games), Counter[str]())
    lengths = [(len(game.moves) / 2, game.points_of(name) == 1) for game in games]
    wins = [moves for moves, won in lengths if won]
    return Style(
        counts["king_attacks"] / len(games),
        counts["material_given"] / len(games),
        counts["exchanges"] / len(games),
        sum(wins) / len(wins) if wins else None,
        sum(moves for moves, _ in lengths) / len(games),
    )


def cases_in_force(name: str, evaluator: Evaluator, games: Iterable[MatchGame]) -> dict[str, Counter[float]]:
    """Count the player's points for each case, in the games where it was retrieved at one of the player's turns."""
    results: dict[str, Counter[float]] = defaultdict(Counter)
    for game in games:
        turns = (board for board in _boards(game) if board.turn == (game.white == name))
        for case in sorted({match.case.name for board in turns for match in evaluator.matches(board)}):
            results[case][game.points_of(name)] += 1
    return results
