"""Turning games, positions or self-play into shards of labelled, quiet positions."""

import contextlib
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ...cbr.cases import Base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.samples import NO_LABEL, NO_RESULT, SAMPLE
from ...engine.sampling import Quiet, Sampler
from ..formats import epd, pgn
from ..formats.positions import is_pgn
from ..tablebases import open_tablebases
from .teacher import MATE_LABEL, Lesson, Teacher

GAMES_A_SHARD = 100
_LINES_A_SHARD = 10_000
_LINES_A_GAME = 100  # neighbouring lines often come from one game, so they are held out together
_BOOK_PLIES = 8

_Game = tuple[list[Quiet], float | None]


@dataclass(frozen=True)
class Job:
    base: Base
    teacher: Teacher | None
    syzygy: str | None
    depth: int  # of self-play
    seed: int


@dataclass(frozen=True)
class Shard:
    """The work for one file. It has games, lines or starts."""

    job: Job
    number: int
    path: Path | None = None
    games: tuple[pgn.GameText, ...] = ()
    lines: tuple[tuple[int, str], ...] = ()
    starts: tuple[str, ...] = ()


@dataclass
class Labelled:
    number: int
    path: Path | None
    samples: NDArray[Any]
    faults: list[tuple[str, str]] = field(default_factory=list)  # the place and the cause of each item skipped


def _batches(items: Iterable[Any], size: int) -> Iterator[tuple[Any, ...]]:
    iterator = iter(items)
    while batch := tuple(islice(iterator, size)):
        yield batch


def plan_shards(job: Job, sources: list[Path], starts: Iterable[str]) -> Iterator[Shard]:
    def contents() -> Iterator[dict[str, Any]]:
        for path in sources:
            if is_pgn(path):
                yield from ({"path": path, "games": games} for games in _batches(pgn.split_games(path), GAMES_A_SHARD))
            else:
                yield from (
                    {"path": path, "lines": lines} for lines in _batches(epd.record_lines(path), _LINES_A_SHARD)
                )
        yield from ({"starts": batch} for batch in _batches(starts, GAMES_A_SHARD))

    return (Shard(job, number, **content) for number, content in enumerate(contents()))


def _games(shard: Shard, faults: list[tuple[str, str]]) -> Iterator[tuple[int, _Game]]:
    sampler = Sampler(Evaluator(shard.job.base))

    def quiet(boards: Iterable[chess.Board]) -> list[Quiet]:
        return [found for board in boards if (found := sampler.quieten(board))]

    for index, text in enumerate(shard.games):
        try:
            game = pgn.parse_game(text)
        except InputError as error:
            faults.append((text.place, str(error)))
            continue
        board, moves = game.board.root(), game.board.move_stack
        skipped = _BOOK_PLIES if board.fen() == chess.STARTING_FEN else 0
        yield index, (quiet(islice((board.push(move) or board for move in moves), skipped, None)), game.result)
    for index, (number, line) in enumerate(shard.lines):
        try:
            record = epd.parse_record(line, number)
        except InputError as error:
            faults.append((f"line {number}", str(error)))
            continue
        yield index // _LINES_A_GAME, (quiet([record.board]), record.result)
    chance = random.Random(f"{shard.job.seed} {shard.number}")
    for index, fen in enumerate(shard.starts):
        random_plies = chance.randint(4, 9) if fen == chess.STARTING_FEN else chance.randint(0, 2)
        yield index, sampler.play(chess.Board(fen), random_plies, shard.job.depth, chance)


def _is_tactical(quiet: Quiet, move: str) -> bool:
    """Whether the teacher's move captures or promotes, so that its score belongs to some later position."""
    if move[2:] not in chess.SQUARE_NAMES:
        return True
    target = chess.parse_square(move[2:])
    return bool(quiet.fields[0][target >> 1] >> 4 * (target & 1) & 15)


def _score(quiet: Quiet, job: Job, lesson: Lesson | None) -> int | None:
    """For the side to move. NO_LABEL if nothing here can say; None if the position is of no use."""
    if job.syzygy and sum(map(str.isalpha, quiet.fen.split()[0])) <= open_tablebases(job.syzygy).most_men:
        outcome = open_tablebases(job.syzygy).outcome(chess.Board(quiet.fen))
        if outcome is not None:
            return outcome * MATE_LABEL
    if lesson is None:
        return NO_LABEL
    score, move = lesson.judge(quiet.fen)
    return None if _is_tactical(quiet, move) else score


def label_shard(shard: Shard) -> Labelled:
    rows, faults, seen = [], [], set()
    with Lesson(shard.job.teacher) if shard.job.teacher else contextlib.nullcontext() as lesson:
        for index, (positions, points) in _games(shard, faults):
            for quiet in positions:
                score = None if quiet.fen in seen else _score(quiet, shard.job, lesson)
                seen.add(quiet.fen)
                result = round(2 * points) if points is not None and quiet.on_game_line else NO_RESULT
                if score is not None and (score, result) != (NO_LABEL, NO_RESULT):
                    for_white = -score if quiet.fields[1] and score != NO_LABEL else score
                    rows.append((*quiet.fields, result, for_white, shard.number * GAMES_A_SHARD + index))
    return Labelled(shard.number, shard.path, np.array(rows, SAMPLE), faults)
