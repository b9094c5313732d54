"""Having the judge score the quiet ends of several moves from each position.

What a teacher or the tables say does not depend on the base, so it is kept in the cache for the next round.
"""

import contextlib
import functools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....casebase.formats.cached import keep, keep_arrays, recall, recall_arrays
from ....casebase.formats.locations import HANDCRAFTED
from ....casebase.loading import load_base
from ....cbr.board.moves import target_of
from ....cbr.board.samples import NO_LABEL, NO_RESULT, SAMPLE, from_positions, to_board, to_fens
from ....cbr.evaluator import Evaluator
from ....cbr.learning.losses import CENTIPAWNS_PER_LOGIT, expected_score
from ....cbr.native.cache import cache_root
from ....cbr.revision.scoring import static_scores, to_positions
from ....cbr.revision.siblings import WON, Siblings, joined
from ...system.identity import digest, tables_digest
from ...training.calibration import fault_in_lines, scale_of
from ...training.labelling import ask_for_lines, is_tactical
from ...training.line_ends import LinePlayer, move_text
from ...training.self_play import Duel, Sampled, Sampler
from ...training.teacher import MATE_LABEL, Teacher, TeacherProcess, running_teacher
from .setup import Setup
from .sources import Samples, in_batches

LINES = 10  # moves from each position
_VERSION = 1  # of what is cached
BATCH = 4000  # positions; each batch starts the teacher afresh, so its labels are always the same
_SLOW_JUDGE = 4  # a judge that is asked about each position apart gets this many times fewer
_MOST_KEPT = 400 << 20  # bytes
_OWN_NODES = 200
_TACTIC = 200  # centipawns by which a search differs from the static score
_RESULTS_SHARE = 0.5  # of a game's surprise, that is put down to the position

assert WON == MATE_LABEL


@functools.cache
def _plain() -> Evaluator:
    """It says which positions are quiet, so that the labels serve any base."""
    return Evaluator(load_base(HANDCRAFTED))


def _calibrated(teacher: Teacher, identity: str) -> Teacher:
    """Bring the teacher's centipawns to ours, and have it give all its lines at once if it can."""
    path = cache_root() / "labels" / f"{identity}.teacher"
    if not (found := recall(path)):
        scaled = replace(teacher, scale=scale_of(teacher), lines=LINES)
        found = [scaled.scale, 1 if fault_in_lines(scaled, _plain()) else LINES]
        with contextlib.suppress(OSError):
            keep(path, found)
    return replace(teacher, scale=found[0], lines=found[1])


class Labeller:
    def __init__(self, setup: Setup, evaluator: Evaluator) -> None:
        self._setup, self._evaluator, teacher = setup, evaluator, setup.teacher
        identity = digest([_VERSION, teacher and [teacher.files_digest(), teacher.command[1:]]])
        self._teacher = teacher and _calibrated(teacher, identity)
        self._identity = digest([identity, setup.syzygy and tables_digest(setup.syzygy)])

    def affordable(self, positions: int) -> int:
        """How many positions this judge can label in the time that the quickest takes for so many."""
        return positions if self._teacher and self._teacher.lines > 1 else positions // _SLOW_JUDGE

    def label(self, sources: Iterable[Samples]) -> Siblings:
        """Each source is cut into batches of its own, so a change to one leaves the others' labels in the cache."""
        batches = [each for source in sources for each in in_batches([source], self.affordable(BATCH))]
        advance, parts = self._setup.stage("Labelling positions", sum(map(len, batches))), []
        _plain()
        with self._setup.each(self._recalled if self._setup.has_judge else self._labelled, batches) as results:
            for batch, siblings in zip(batches, results, strict=True):
                parts.append(siblings)
                advance(len(batch))
        return joined(parts or [self._labelled(np.zeros(0, SAMPLE))])

    def _recalled(self, positions: Samples) -> Siblings:
        path = cache_root() / "labels" / f"{digest([self._identity, positions.tobytes().hex()])}.labels"
        if arrays := recall_arrays(path):
            return Siblings(**arrays)
        siblings = self._labelled(positions)
        with contextlib.suppress(OSError):
            keep_arrays(path, vars(siblings), _MOST_KEPT)
        return siblings

    def _labelled(self, positions: Samples) -> Siblings:
        starts, player = to_positions(positions), LinePlayer(_plain().twin())
        sampled, sources = Sampler(_plain().twin()).branch_off(starts, 1, LINES)
        roots, played = from_positions(sampled.positions), sampled.positions["key"] == starts["key"][sources]
        roots["game"], roots["result"][played] = positions["game"][sources], positions["result"][sources][played]
        with running_teacher(self._teacher) as teacher:
            if teacher and self._teacher and self._teacher.lines > 1:
                owners, lines, scores = ask_for_lines(sampled, teacher, player)
                quiet = lines["plies"] > 0
                owners, ends = owners[quiet], from_positions(lines["position"][quiet])
                ends["score"] = scores[quiet]
            else:
                owners, ends = _one_move_on(sampled, player)
                if teacher:
                    ends["score"] = _teachers_scores(teacher, ends)
                elif not self._setup.has_judge:
                    ends["score"] = self._own_scores(ends, roots["result"][owners], owners)
        self._look_up(ends)
        return Siblings(roots, played, ends, owners).keeping(ends["score"] != NO_LABEL)

    def _look_up(self, ends: Samples) -> None:
        if tables := self._setup.tables:
            for number in np.flatnonzero(
                np.bitwise_count(to_positions(ends)["men"][:, 0].view("u8")) <= tables.most_men
            ):
                if (outcome := tables.outcome(board := to_board(ends[number]))) is not None:
                    ends["score"][number] = WON * outcome * (1 if board.turn else -1)

    def _own_scores(self, ends: Samples, results: NDArray[Any], owners: NDArray[np.int64]) -> NDArray[Any]:
        """A short search's scores. A game's result then moves all the siblings alike, toward what happened."""
        evaluator, positions = self._evaluator.twin(), to_positions(ends)
        searcher = Duel([evaluator, evaluator], _OWN_NODES)
        moves, scores = np.array([searcher.choose(positions, n, 0) for n in range(len(ends))]).reshape(-1, 2).T
        scores = np.where(ends["side"], -scores, scores)
        captures = positions["board"][np.arange(len(ends)), [target_of(move) for move in moves.tolist()]] != 0
        quiet = (moves != 0) & ~captures & (abs(scores - static_scores(evaluator, ends)) <= _TACTIC)
        expected = expected_score(np.bincount(owners, scores * quiet) / np.bincount(owners, quiet).clip(1))[owners]
        surprises = np.where(results == NO_RESULT, 0, results / 2 - expected) * 4 * CENTIPAWNS_PER_LOGIT
        return np.where(quiet, (scores + _RESULTS_SHARE * surprises).clip(1 - WON, WON - 1), NO_LABEL)


def _one_move_on(sampled: Sampled, player: LinePlayer) -> tuple[NDArray[np.int64], Samples]:
    """The quiet positions that the moves lead to, each with the number of the position before it."""
    owners, places = np.nonzero(sampled.moves)
    lines = player.play(
        sampled.positions[owners], [move_text(m).encode() for m in sampled.moves[owners, places].tolist()]
    )
    return owners[lines["plies"] > 0], from_positions(lines["position"][lines["plies"] > 0])


def _teachers_scores(teacher: TeacherProcess, ends: Samples) -> list[int]:
    scores = []
    for fen, position in zip(to_fens(ends), to_positions(ends), strict=True):
        score, move = teacher.score(fen)
        if score is None or is_tactical(position["board"].tobytes(), move):
            scores.append(NO_LABEL)
        else:
            scores.append(-score if position["side"] else score)
    return scores
