"""Turning games, positions or self-play into shards of labelled, quiet positions."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import chess
import numpy as np
from numpy.typing import NDArray

from ...casebase.games import epd, pgn
from ...casebase.games.columns import Columns, is_header, parse_scored
from ...cbr.board.legality import read_fen
from ...cbr.board.samples import NO_LABEL, NO_RESULT, SAMPLE, from_positions, to_board, to_fens, unpack_boards
from ...cbr.cases.case import Base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.learning.losses import expected_score
from ...engine.tablebases import open_tablebases
from .leaves import leaves_from
from .line_ends import LinePlayer, move_text
from .network import Network
from .self_play import Sampled, Sampler
from .teacher import MATE_LABEL, Teacher, TeacherProcess, running_teacher

GAMES_A_SHARD = 100
_LINES_A_SHARD = 10_000
_LINES_A_GAME = 100  # neighbouring lines often come from one game, so they are held out together
BOOK_PLIES = 8
_LOPSIDED = 600  # centipawns; past this, only the line of the move that the game took is kept
_SQUARES = {name: square for square, name in enumerate(chess.SQUARE_NAMES)}


class _Source(NamedTuple):
    """A game or a line, with the positions taken from it and what its file says of them."""

    sampled: Sampled
    points: float | None  # White's
    score: int | None = None  # White's, for a line's own position


@dataclass(frozen=True)
class LabellingJob:
    base: Base
    teacher: Teacher | Network | None
    syzygy: str | None
    depth: int  # of self-play
    seed: int
    misjudged: float = 0.0  # keep only positions where the base's expected score is out by this much
    per_game: int | None = None  # take only this many of each game's positions


@dataclass(frozen=True)
class Shard:
    """The work for one file. It has games, lines or starts."""

    job: LabellingJob
    number: int
    path: Path | None = None
    games: tuple[pgn.GameText, ...] = ()
    lines: tuple[tuple[int, str], ...] = ()
    starts: tuple[str, ...] = ()
    columns: Columns = ()  # of its lines


@dataclass
class Labelled:
    number: int
    path: Path | None
    samples: NDArray[Any]
    faults: list[tuple[str, str]] = field(default_factory=list)  # the place and the cause of each item skipped
    has_results: bool = False


def _batches(items: Iterable[Any], size: int) -> Iterator[tuple[Any, ...]]:
    iterator = iter(items)
    while batch := tuple(islice(iterator, size)):
        yield batch


def plan_shards(
    job: LabellingJob, sources: list[Path], starts: Iterable[str], columns: Mapping[Path, Columns]
) -> Iterator[Shard]:
    """`columns` has an entry for each source that is not PGN."""
    numbers = count()
    for path in sources:
        if path in columns:
            for lines in _batches(epd.record_lines(path), _LINES_A_SHARD):
                yield Shard(job, next(numbers), path, lines=lines, columns=columns[path])
        else:
            for games in _batches(pgn.split_games(path), GAMES_A_SHARD):
                yield Shard(job, next(numbers), path, games)
    for batch in _batches(starts, GAMES_A_SHARD):
        yield Shard(job, next(numbers), starts=batch)


def _lines_of(shard: Shard) -> int:
    """How many moves of each position the teacher is asked about, or 0 if it scores the position itself."""
    teacher = shard.job.teacher
    if isinstance(teacher, Network):  # it needs the same positions, but none of their moves
        return int(not shard.lines)
    return teacher.lines if not shard.lines and teacher and teacher.lines > 1 else 0


def _sample_game(game: pgn.Game, shard: Shard, sampler: Sampler, chance: random.Random) -> Sampled:
    board, lines, most = game.board, _lines_of(shard), shard.job.per_game
    moves = list(board.move_stack)
    # Lines start with the move that was played, and the last position has none.
    plies = range(BOOK_PLIES if board.root() == chess.Board() else 0, len(moves) + (not lines))
    boards = {}
    for ply in sorted(chance.sample(plies, min(most or len(plies), len(plies))), reverse=True):
        while len(board.move_stack) > ply:
            board.pop()
        boards[ply] = board.copy(stack=False)
    if lines:
        return sampler.branch([(boards[ply], moves[ply]) for ply in sorted(boards)], chance.getrandbits(63), lines)
    return sampler.quieten([boards[ply] for ply in sorted(boards)])


def _games(shard: Shard, faults: list[tuple[str, str]]) -> Iterator[tuple[int, _Source]]:
    sampler, chance = Sampler(Evaluator(shard.job.base)), random.Random(f"{shard.job.seed} {shard.number}")
    for index, text in enumerate(shard.games):
        try:
            game = pgn.parse_game(text)
        except InputError as error:
            faults.append((text.place, str(error)))
            continue
        yield index, _Source(_sample_game(game, shard, sampler, chance), game.result)
    for index, (number, line) in enumerate(shard.lines):
        if shard.columns and is_header(line):
            continue
        try:
            record = parse_scored(line, number, shard.columns)
        except InputError as error:
            faults.append((f"line {number}", str(error)))
            continue
        yield index // _LINES_A_GAME, _Source(sampler.quieten([record.board]), record.result, record.score)
    for index, fen in enumerate(shard.starts):
        random_plies = chance.randint(4, 9) if fen == chess.STARTING_FEN else chance.randint(0, 2)
        seed, most = chance.getrandbits(63), shard.job.per_game
        sampled, points = sampler.play(read_fen(fen), random_plies, shard.job.depth, seed, _lines_of(shard))
        yield index, _Source(sampled.thinned(most, chance) if most else sampled, points)


def is_tactical(board: bytes, move: str) -> bool:
    """Whether the teacher's move captures or promotes, so that its score belongs to some later position."""
    return move[2:] not in _SQUARES or board[_SQUARES[move[2:]]] != 0


def _score(fen: str, board: bytes, job: LabellingJob, teacher: TeacherProcess | None) -> int | None:
    """Return the score for the side to move. NO_LABEL if nothing here can say; None if the position is of no use."""
    if job.syzygy and 64 - board.count(0) <= open_tablebases(job.syzygy).most_men:
        outcome = open_tablebases(job.syzygy).outcome(chess.Board(fen))
        if outcome is not None:
            return outcome * MATE_LABEL
    if teacher is None:
        return NO_LABEL
    score, move = teacher.score(fen)
    return None if is_tactical(board, move) else score


def _labelled(game: _Source, job: LabellingJob, teacher: TeacherProcess | None, seen: set[str]) -> NDArray[Any]:
    quiet, points, given = game
    samples, scores = from_positions(quiet.positions), []
    for fen, board in zip(to_fens(samples), quiet.positions["board"], strict=True):
        scores.append(None if fen in seen else _score(fen, board.tobytes(), job, teacher))
        seen.add(fen)
    useful = np.array([score is not None for score in scores], bool)
    for_mover = np.array([score or 0 for score in scores], int)
    if given is not None:
        unscored = quiet.on_game_line & (for_mover == NO_LABEL)
        for_mover[unscored] = np.where(samples["side"][unscored], -1, 1) * min(max(given, -MATE_LABEL), MATE_LABEL)
    scored = for_mover != NO_LABEL
    samples["score"] = np.where(scored & (samples["side"] == 1), -for_mover, for_mover)
    if points is not None:
        samples["result"][quiet.on_game_line] = round(2 * points)
    if job.misjudged:
        useful &= scored & (abs(expected_score(for_mover) - expected_score(quiet.evaluations)) >= job.misjudged)
    return samples[useful & (scored | (samples["result"] != NO_RESULT))]


def ask_for_lines(
    sampled: Sampled, teacher: TeacherProcess, player: LinePlayer
) -> tuple[NDArray[np.int64], NDArray[Any], NDArray[np.int64]]:
    """Ask for the teacher's lines. Returns the number of the position that each starts from, its end, and White's
    score."""
    numbers, found, starts = [], [], sampled.positions
    for number, (fen, moves) in enumerate(zip(to_fens(from_positions(starts)), sampled.moves.tolist(), strict=True)):
        lines = teacher.lines(fen, " ".join([move_text(move) for move in moves if move]))
        numbers += [number] * len(lines)
        found += lines
    owners, scores = np.array(numbers, int), np.array([score for score, _ in found], int).clip(-MATE_LABEL, MATE_LABEL)
    ends = player.play(starts[owners], [text for _, text in found])
    return owners, ends, scores * (1 - 2 * starts["side"][owners].astype(int))


def _judge(samples: NDArray[Any], evaluations: NDArray[np.int64], job: LabellingJob) -> NDArray[np.bool_]:
    """Give the samples that are in the tables their exact scores, and mark those that the job wants. `evaluations` are
    the base's own, for the side to move."""
    if job.syzygy:
        men = np.count_nonzero(unpack_boards(samples), axis=1)
        for number in np.flatnonzero(men <= open_tablebases(job.syzygy).most_men):
            board = to_board(samples[number])
            if (outcome := open_tablebases(job.syzygy).outcome(board)) is not None:
                samples["score"][number] = outcome * MATE_LABEL * (1 if board.turn else -1)
    own = evaluations * (1 - 2 * samples["side"].astype(int))
    return abs(expected_score(samples["score"]) - expected_score(own)) >= job.misjudged


def _labelled_by_lines(game: _Source, job: LabellingJob, teacher: TeacherProcess, player: LinePlayer) -> NDArray[Any]:
    sampled, points, _ = game
    owners, ends, scores = ask_for_lines(sampled, teacher, player)
    if not len(ends):
        return np.zeros(0, SAMPLE)
    samples = from_positions(ends["position"])
    samples["score"] = scores
    played = sampled.on_game_line[owners] & (ends["first_move"] == sampled.moves[owners, 0])
    if points is not None:
        samples["result"][played & (ends["plies"] == 1)] = round(2 * points)
    useful = (ends["plies"] > 0) & (played | (abs(samples["score"]) <= _LOPSIDED))
    samples, ends = samples[useful], ends[useful]
    useful = _judge(samples, ends["evaluation"], job)
    return samples[useful][np.sort(np.unique(ends["position"]["key"][useful], return_index=True)[1])]


def _labelled_by_network(games: list[tuple[int, _Source]], shard: Shard, network: Network) -> NDArray[Any]:
    roots = [game.sampled.positions for _, game in games]
    leaves, origins = leaves_from(Evaluator(shard.job.base), np.concatenate(roots), network.lines)
    samples = from_positions(leaves["position"])
    samples["score"] = network.scores(leaves["position"])
    indices = np.repeat([index for index, _ in games], list(map(len, roots)))[origins]
    samples["game"] = shard.number * GAMES_A_SHARD + indices
    return samples[_judge(samples, leaves["evaluation"], shard.job)]


def _labelled_by_program(games: list[tuple[int, _Source]], shard: Shard, program: Teacher | None) -> NDArray[Any]:
    parts, seen, player = [np.zeros(0, SAMPLE)], set(), LinePlayer(Evaluator(shard.job.base))
    with running_teacher(program) as teacher:
        for index, game in games:
            if teacher and _lines_of(shard):
                parts.append(_labelled_by_lines(game, shard.job, teacher, player))
            else:
                parts.append(_labelled(game, shard.job, teacher, seen))
            parts[-1]["game"] = shard.number * GAMES_A_SHARD + index
    return np.concatenate(parts)


def label_shard(shard: Shard) -> Labelled:
    faults, teacher = [], shard.job.teacher
    # All the games come first, so that the search and the teacher do not keep emptying each other's caches.
    games = list(_games(shard, faults))
    if isinstance(teacher, Network):
        samples = _labelled_by_network(games, shard, teacher) if games else np.zeros(0, SAMPLE)
    else:
        samples = _labelled_by_program(games, shard, teacher)
    has_results = any(game.points is not None or game.score is not None for _, game in games)
    return Labelled(shard.number, shard.path, samples, faults, has_results)
