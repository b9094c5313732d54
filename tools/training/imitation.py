"""A base that prefers one player's moves."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import chess
import numpy as np

from ...casebase.games import pgn
from ...casebase.games.counting import games_played
from ...cbr.board.samples import from_boards
from ...cbr.cases.case import Base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.learning.preferences import Choices
from ...cbr.learning.streaming import Advance
from ...engine.clock import Limits
from ...engine.lines import Line, best_line
from ...engine.searcher import Searcher

_BOOK_PLIES = 12
_HELD_OUT_EVERY = 5  # games
_LEAST_MOVES = 100
_RIVALS = 8
_DEPTH = 2
_HOPELESS = 200  # centipawns behind the best line: the move has a point that this depth cannot see, or none


@dataclass(frozen=True)
class PlayedMove:
    board: chess.Board
    move: chess.Move


def _decisions(game: pgn.Game, colour: chess.Color) -> Iterator[PlayedMove]:
    for board, move in zip(pgn.positions_of(game), game.board.move_stack, strict=False):
        if board.turn == colour and board.ply() >= _BOOK_PLIES and not board.is_check():
            yield PlayedMove(board, move)


def read_decisions(
    paths: Sequence[Path], player: str, most: int, seed: int
) -> tuple[list[PlayedMove], list[PlayedMove]]:
    """Up to `most` moves to learn from and a fifth as many to test on, from different games."""
    chance, kept, met, games = random.Random(seed), ([], []), [0, 0], 0
    for game, colours in games_played(paths, player)[1]:
        for colour in colours:
            games += 1
            held = games % _HELD_OUT_EVERY == 0
            room = most // _HELD_OUT_EVERY if held else most
            for decision in _decisions(game, colour):
                # A fair sample of all the games, in bounded memory.
                place = met[held] if met[held] < room else chance.randint(0, met[held])
                kept[held][place : place + 1] = [decision] if place < room else []
                met[held] += 1
    if len(kept[0]) < _LEAST_MOVES or not kept[1]:
        raise InputError(
            f"{paths[0]}: {sum(map(len, kept))} moves of {player} are too few; "
            f"it takes {_HELD_OUT_EVERY} games, and {_LEAST_MOVES} moves past the opening to learn from"
        )
    return kept


def choices_of(base: Base, decisions: Sequence[PlayedMove], advance: Advance) -> Choices:
    searcher, ends, scores, signs, starts = Searcher(Evaluator(base), 1), [], [], [], []
    for decision in decisions:
        board, move = decision.board, decision.move
        variations = searcher.search(board, Limits(_DEPTH), _RIVALS).variations
        played = next((each for each in variations if each.moves[0] == move), None)
        played = played or searcher.search(board, Limits(_DEPTH, root_moves=(move,))).best
        lines = [played, *(each for each in variations if each is not played and not each.mate)]
        if not played.mate and played.score > variations[0].score - _HOPELESS and len(lines) > 1:
            starts.append(len(scores))
            ends.append(from_boards([Line(board, line).end for line in lines]))
            scores += [line.score for line in lines]
            signs += [1 if board.turn else -1] * len(lines)
        advance(1)
    if len(starts) < _LEAST_MOVES // 2:
        raise InputError("too few of the player's moves were real choices")
    return Choices(np.concatenate(ends), np.array(scores), np.array(signs), np.array(starts))


def move_agreement(base: Base, decisions: Sequence[PlayedMove], nodes: int, advance: Advance) -> float:
    searcher, same = Searcher(Evaluator(base), 1), 0
    for decision in decisions:
        same += best_line(searcher, decision.board, nodes).move == decision.move
        advance(1)
    return same / len(decisions)
