"""How closely a base's static scores follow a reference's labels."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chess
import numpy as np

from ...casebase.formats.datasets import read_samples
from ...casebase.games.epd import read_records
from ...cbr.board.samples import NO_LABEL, to_board
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator

_MOST_POSITIONS = 20_000
_DECISIVE = 500  # centipawns; past this, scores differ without meaning anything different
_BETTER = 50

Labels = list[tuple[chess.Board, int]]
"""Positions, each with its score for the side to move."""


@dataclass(frozen=True)
class Agreement:
    positions: int
    mean_difference: float  # in centipawns
    same_verdict: float  # the share on which both say better, both level, or both worse


def read_labels(path: Path) -> Labels:
    """Read labels from a folder that `label` made, or from EPD with `ce`."""
    if path.is_dir():
        samples = read_samples([path], _MOST_POSITIONS)
        labels = [(to_board(s), int(s["score"]) * (-1 if s["side"] else 1)) for s in samples if s["score"] != NO_LABEL]
    else:
        scored = (r for r in read_records(path) if re.fullmatch(r"[-+]?[0-9]{1,6}", r.operations.get("ce", "")))
        labels = [(record.board, int(record.operations["ce"])) for record in islice(scored, _MOST_POSITIONS)]
    if not labels:
        raise InputError(f"{path}: holds no position with a score; label it with a teacher, or give EPD with `ce`")
    return labels


def agreement(evaluator: Evaluator, labels: Labels) -> Agreement:
    scores = np.array([(evaluator.score(board), label) for board, label in labels]).clip(-_DECISIVE, _DECISIVE)
    verdicts = np.sign(scores) * (np.abs(scores) >= _BETTER)
    difference, same = np.abs(scores[:, 0] - scores[:, 1]).mean(), (verdicts[:, 0] == verdicts[:, 1]).mean()
    return Agreement(len(labels), float(difference), float(same))
