"""Puzzles from mistakes. Each has a clear answer, accepts every move as good, and runs to the mate or the gain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import chess

from ...cbr.explain.exchanges import spoils
from ...cbr.learning.losses import expected_score
from ...engine.clock import Limits
from ...engine.results import Variation
from ...engine.searcher import Searcher
from .recurring import Mistake, board_before

_MOST_ANSWERS = 3
_AS_GOOD, _CLEARLY_WORSE = 60, 120  # centipawns behind the best; a move between the two spoils the puzzle
_LEAST_GAP, _LEAST_HOPE = 0.1, 0.35  # as shares of the point
_CRUSHING = 700  # centipawns; beside a mate, a move so good is likely to mate too, beyond the search's sight
_LONGEST = 5  # of the solver's moves
_MOST_OF_GAIN = 0.75  # with this share of its line's gain in hand, a puzzle may end where the answers stop being clear
_DEEPER = 6  # times a review's nodes


@dataclass(frozen=True)
class Puzzle:
    mistake: Mistake
    board: chess.Board
    moves: list[chess.Move]  # the solver's first and last
    also: dict[int, list[chess.Move]]  # by ply, the other answers that are as good


def _answers(searcher: Searcher, board: chess.Board, nodes: int) -> list[Variation]:
    """The best first, or none if the good moves do not stand clear of the rest."""
    searcher.new_game()
    # Only a finished iteration has compared all the moves.
    finished = [searcher.search(board, Limits(depth=1), _MOST_ANSWERS + 1)]
    searcher.search(board, Limits(nodes=nodes), _MOST_ANSWERS + 1, finished.append)
    lines = finished[-1].variations
    best = lines[0]
    if (best.mate or 0) > 0:
        good = [line for line in lines if (line.mate or 0) > 0]
        is_clear = len(good) <= _MOST_ANSWERS and all(line.score < _CRUSHING for line in lines[len(good) :])
        return good if is_clear else []
    good = [line for line in lines if line.score >= best.score - _AS_GOOD]
    if len(good) == len(lines):
        return good * (len(lines) == 1)
    gap = expected_score(best.score) - expected_score(lines[len(good)].score)
    is_clear = (
        lines[len(good)].score <= min(best.score - _CLEARLY_WORSE, good[-1].score - _AS_GOOD) and gap >= _LEAST_GAP
    )
    return good if is_clear and expected_score(best.score) >= _LEAST_HOPE else []


def _puzzle(searcher: Searcher, mistake: Mistake, nodes: int) -> Puzzle | None:
    start = board_before(mistake)
    answers, played = _answers(searcher, start, nodes), chess.Move.from_uci(mistake[1].move)
    if not answers or any(line.moves[0] == played for line in answers):
        return None
    board, also, mates = start.copy(), dict[int, list[chess.Move]](), bool(answers[0].mate)
    gain, shorter = max(spoils(start, answers[0].moves).gain, 0), None
    for _ in range(_LONGEST):
        line = answers[0].moves
        also[len(board.move_stack)] = [each.moves[0] for each in answers[1:]]
        board.push(line[0])
        puzzle = Puzzle(mistake, start, board.move_stack.copy(), also.copy())
        if mates:
            if board.is_checkmate():
                return puzzle
        elif not gain or (won := spoils(start, [*board.move_stack, *line[1:2]]).gain) >= gain:
            return puzzle
        elif won >= _MOST_OF_GAIN * gain:
            shorter = puzzle
        if len(line) < 2:
            break
        board.push(line[1])
        if not (answers := _answers(searcher, board, nodes)) or not answers[0].moves:
            break
    return shorter


def puzzles_from(mistakes: Sequence[Mistake], searcher: Searcher, nodes: int) -> Iterator[Puzzle]:
    """One for each position at most. `nodes` is what the review had for a move."""
    searcher.follows_lessons = False
    once = {" ".join(mistake[1].fen.split()[:4]): mistake for mistake in reversed(mistakes)}
    for mistake in sorted(once.values(), key=lambda each: -each[1].cost):
        yield from filter(None, [_puzzle(searcher, mistake, _DEEPER * nodes)])
