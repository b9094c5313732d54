"""Playing below full strength, as a person does.

A level opens from the archive. After that it glances at every move, thinks a little about the few that appeal most,
and weighs how good each seems against how natural it is. So what it misses are long lines and odd moves. If it notices
that its choice allows mate or gives away the queen or a rook, it takes a second and closer look at every move.
"""

import math
import random
from dataclasses import astuple, dataclass, replace

import chess

from .clock import Clock, Limits
from .glance import Glance
from .habits import archive_book, book_move, naturalness
from .oversights import allows_mate, is_oversight
from .results import Result
from .searcher import Searcher


@dataclass(frozen=True)
class Level:
    book_plies: int
    whim: float  # how much chance has to do with which moves catch its eye
    sight: float  # how much it heeds what a glance shows, where 1 is as much as people do on average
    candidates: float  # how many of the most appealing moves it searches; 1.5 is one or two, by chance
    nodes: int  # for all of them together
    tolerance: float  # the centipawns that it gives up for one point of naturalness
    care: float  # how often it checks its choice for an oversight


# docs/results.md says how the rungs were rated.
LADDER = {
    450: Level(4, 1.3, 0.1, 1, 1, 250, 0.3),
    830: Level(4, 0.75, 0.15, 1, 1, 225, 0.6),
    1290: Level(6, 0.4, 0.25, 1, 1, 200, 0.97),
    1560: Level(8, 0.25, 0.5, 1, 1, 175, 1),
    1770: Level(10, 0.15, 0.8, 1.3, 1, 150, 1),
    2000: Level(12, 0.1, 1.25, 3, 250, 145, 1),
    2090: Level(12, 0.1, 1.3, 4, 300, 130, 1),
    2290: Level(13, 0.1, 1.3, 6, 1000, 60, 1),
    2680: Level(14, 0.1, 1.3, 10, 3000, 22, 1),
    3080: Level(16, 0.1, 1.3, 40, 11000, 5, 1),
}
_LINES = 4  # the best candidates, which get a score and may be played
_CHECKS_FROM = 4  # a player who weighs this many candidates has also learned to look at every check
_SECOND_LOOK_NODES, _SECOND_LOOK_TOLERANCE = 1500, 25
_BOOK_POWER = 0.75
# Every level starts with full sight and this whim, which is enough to vary its games and little enough to develop.
_OPENING_WHIM, _OPENING_MOVES = 0.7, 7
_CASTLING_URGE = 2  # points for each unit of whim, since even a careless beginner has been told to castle
# Beating a bare king is learned as a routine, long before a player can calculate so far: the piece, and the rating.
_ROUTINES = ((chess.QUEEN, 800), (chess.ROOK, 1200), (chess.PAWN, 1200), (chess.BISHOP, 1800))
_ROUTINE_NODES = 16_384


def level_for(elo: int) -> Level:
    """Between two rungs, each setting changes by the same factor for each point of rating."""
    high = min((rung for rung in list(LADDER)[1:] if rung >= elo), default=max(LADDER))
    low = max(rung for rung in LADDER if rung < high)
    part = (elo - low) / (high - low)
    plies, whim, sight, candidates, nodes, tolerance, care = (
        below ** (1 - part) * above**part
        for below, above in zip(astuple(LADDER[low]), astuple(LADDER[high]), strict=True)
    )
    return Level(round(plies), whim, sight, candidates, round(nodes), tolerance, care)


def _knows_the_routine(elo: int, board: chess.Board) -> bool:
    is_bare = board.occupied_co[not board.turn].bit_count() == 1
    return is_bare and any(elo >= least and board.pieces(kind, board.turn) for kind, least in _ROUTINES)


def _appeal(level: Level, board: chess.Board, glance: Glance, chance: random.Random) -> dict[chess.Move, float]:
    whim, sight = (_OPENING_WHIM, 1) if board.fullmove_number <= _OPENING_MOVES else (level.whim, level.sight)
    # With this (Gumbel) noise and a whim of 1, each move comes first as often as people play it.
    return {
        move: points + whim * (_CASTLING_URGE * board.is_castling(move) - math.log(chance.expovariate(1)))
        for move, points in naturalness(board, glance, sight).items()
    }


def _play(
    level: Level, board: chess.Board, searcher: Searcher, clock: Clock, lines: int, chance: random.Random
) -> Result:
    limits, width = clock.limits, max(_LINES, lines)
    allowed = limits.root_moves or list(board.legal_moves)
    preferred = [move for move in searcher.evaluator.preferred(board) if move in allowed]
    opens = board.ply() < level.book_plies and lines == 1 and not (preferred or limits.root_moves)
    from_book = book_move(archive_book(), board, chance, _BOOK_POWER) if opens else None
    glance = Glance(board, [from_book] if from_book else allowed, searcher, clock.left / 2)
    appeal = _appeal(level, board, glance, chance)

    def choose(candidates: list[chess.Move], clock: Clock, nodes: int, tolerance: float) -> Result:
        clock.narrow([*candidates, *preferred], nodes * width // _LINES)
        result = searcher.search(board, clock, width, alone=True)
        if result.choice or result.move in preferred or not result.move:
            return result
        chosen = max(result.variations, key=lambda line: appeal[line.moves[0]] + line.score / tolerance)
        return replace(result, variations=(chosen, *(line for line in result.variations if line is not chosen)))

    ranked = sorted(appeal, key=lambda move: -appeal[move])
    count = max(int(level.candidates + chance.random()), lines)
    checks = [move for move in ranked[count:] if count >= _CHECKS_FROM and board.gives_check(move)]
    result = choose(ranked[:count] + checks, clock, level.nodes, level.tolerance)
    if not (result.move and chance.random() < level.care and is_oversight(board, result.move)):
        return result
    safe = [move for move in ranked if not allows_mate(board, move)]
    # The first search has stopped its clock, so the second look needs another.
    clock = Clock(replace(limits, move_time=clock.left / 2, remaining=None), overhead=0.0)
    return choose(
        safe or ranked, clock, max(level.nodes, _SECOND_LOOK_NODES), min(level.tolerance, _SECOND_LOOK_TOLERANCE)
    )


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
    if _knows_the_routine(elo, board):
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
