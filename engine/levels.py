"""Playing below full strength, as a person does.

A level opens from the archive. After that it thinks only about the moves that look most natural, searches them a
little, and weighs how good each seems against how natural it is. So what it misses are long lines and odd moves.
"""

import math
import random
from dataclasses import astuple, dataclass, replace

import chess

from .clock import Clock, Limits
from .habits import archive_book, book_move, naturalness
from .results import Result
from .searcher import Searcher


@dataclass(frozen=True)
class Level:
    book_plies: int
    candidates: float  # how many of the most natural moves it considers; 1.5 is one or two, by chance
    nodes: int  # for all of them together
    tolerance: float  # the centipawns that it gives up for one point of naturalness
    whim: float  # how much chance has to do with which moves catch its eye


# docs/results.md says how the rungs were rated.
LADDER = {
    240: Level(4, 1, 1, 600, 2.6),
    440: Level(4, 1, 1, 500, 1.8),
    830: Level(4, 1, 1, 400, 1.2),
    1100: Level(4, 1, 1, 200, 0.7),
    1410: Level(6, 2, 1, 100, 0.45),
    1530: Level(8, 3, 1, 60, 0.2),
    1690: Level(10, 6, 60, 40, 0.15),
    1810: Level(11, 8, 180, 35, 0.12),
    1980: Level(12, 10, 450, 32, 0.1),
    2320: Level(14, 14, 2000, 25, 0.1),
    2890: Level(16, 40, 10000, 8, 0.1),
}
_LINES = 4  # the best candidates, which get a score and may be played
_BOOK_POWER = 0.75
# Every level starts with this whim: enough that games differ once the book ends, and little enough to develop.
_OPENING_WHIM, _OPENING_MOVES = 0.7, 7
_CASTLING_URGE = 2  # points for each unit of whim, since even a careless beginner has been told to castle
# The elementary mates are learned as a routine, long before a player can calculate so far: the piece, and the rating.
_ROUTINE_MATES = ((chess.QUEEN, 800), (chess.ROOK, 1200))
_ROUTINE_NODES = 16_384


def level_for(elo: int) -> Level:
    """Between two rungs, each setting changes by the same factor for each point of rating."""
    high = min((rung for rung in list(LADDER)[1:] if rung >= elo), default=max(LADDER))
    low = max(rung for rung in LADDER if rung < high)
    part = (elo - low) / (high - low)
    plies, candidates, nodes, tolerance, whim = (
        below ** (1 - part) * above**part
        for below, above in zip(astuple(LADDER[low]), astuple(LADDER[high]), strict=True)
    )
    return Level(round(plies), candidates, round(nodes), tolerance, whim)


def _knows_the_mate(elo: int, board: chess.Board) -> bool:
    is_bare = board.occupied_co[not board.turn].bit_count() == 1
    return is_bare and any(elo >= least and board.pieces(kind, board.turn) for kind, least in _ROUTINE_MATES)


def _play(
    level: Level, board: chess.Board, searcher: Searcher, clock: Clock, lines: int, chance: random.Random
) -> Result:
    allowed = clock.limits.root_moves or list(board.legal_moves)
    preferred = [move for move in searcher.evaluator.preferred(board) if move in allowed]
    opens = board.ply() < level.book_plies and lines == 1 and not (preferred or clock.limits.root_moves)
    from_book = book_move(archive_book(), board, chance, _BOOK_POWER) if opens else None
    whim = _OPENING_WHIM if board.fullmove_number <= _OPENING_MOVES else level.whim
    # With this (Gumbel) noise and a whim of 1, each move comes first as often as people play it.
    appeal = {
        move: points + whim * (_CASTLING_URGE * board.is_castling(move) - math.log(chance.expovariate(1)))
        for move, points in naturalness(board, [from_book] if from_book else allowed).items()
    }
    count = max(int(level.candidates + chance.random()), lines)
    candidates = sorted(appeal, key=lambda move: -appeal[move])[:count]
    width = max(_LINES, lines)
    clock.narrow([*candidates, *preferred], level.nodes * width // _LINES)
    result = searcher.search(board, clock, width, alone=True)
    if result.choice or result.move in preferred or not result.move:
        return result
    chosen = max(result.variations, key=lambda line: appeal[line.moves[0]] + line.score / level.tolerance)
    return replace(result, variations=(chosen, *(line for line in result.variations if line is not chosen)))


def search_at(
    board: chess.Board, searcher: Searcher, limits: Limits | Clock, elo: int | None, seed: int = 0, lines: int = 1
) -> Result:
    """Choose a move as a player of this rating, or at full strength for None. A case's preferred move is played at any
    level. With a `seed` other than 0, the same game always brings the same moves.

    A level is rated by what one thread sees with its nodes, so other threads take no share of them. A `Clock` can stop
    it sooner, by time or by nodes.
    """
    if elo is None:
        return searcher.search(board, limits, lines)
    clock = limits if isinstance(limits, Clock) else Clock(replace(limits, nodes=None), overhead=0.0)
    level = level_for(elo)
    if _knows_the_mate(elo, board):
        clock.narrow(nodes=max(level.nodes, _ROUTINE_NODES))
        return searcher.search(board, clock, lines, alone=True)
    return _play(level, board, searcher, clock, lines, dice(seed, board))


def dice(seed: int, board: chess.Board) -> random.Random:
    """Chance for one move. It depends on nothing else, so pondering or taking a move back cannot upset a seed."""
    return random.Random(f"{seed} {board.fen()}" if seed else None)


def reply(board: chess.Board, searcher: Searcher, limits: Limits, elo: int | None, seed: int = 0) -> chess.Move:
    move = search_at(board, searcher, limits, elo, seed).move
    assert move
    return move
