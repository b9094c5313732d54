"""Test suites: positions with known answers."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import chess
import chess.engine

from ...casebase.games.epd import EpdRecord, parse_record, record_lines
from ...casebase.games.skips import Skips
from ...cbr.board.legality import read_move
from ...cbr.errors import InputError
from .engines import Forfeit, engine_for, engine_pool
from .players import Player

FULL_CREDIT = 10
_PATIENCE = 600


@dataclass(frozen=True)
class Problem:
    name: str
    theme: str
    board: chess.Board
    best: tuple[chess.Move, ...]
    avoid: tuple[chess.Move, ...]
    mate: int | None  # in moves; negative if the side to move is mated
    credit: dict[chess.Move, int]


@dataclass(frozen=True)
class Attempt:
    problem: int
    player: int
    move: chess.Move | None
    solved: bool
    credit: int
    false_mate: bool = False  # it claimed a mate quicker than the quickest there is, or for the wrong side
    fault: str = ""


def _credit(record: EpdRecord) -> dict[chess.Move, int]:
    """The Strategic Test Suite writes `c0 "f5=10, Bf2=3"`."""
    comment = record.operations.get("c0", "")
    if not re.fullmatch(r"(\s*[^\s,]{2,8}\s*=\s*[0-9]{1,3}\s*(,|$))+", comment):
        return {}
    try:
        pairs = (part.rsplit("=", 1) for part in comment.split(",") if part.strip())
        return {read_move(record.board, move): int(points) for move, points in pairs}
    except InputError:
        if "c9" in record.operations or record.operations.get("id", "").startswith("STS"):
            raise
        return {}  # some other remark of the same shape


def _problem(record: EpdRecord) -> Problem:
    operations = record.operations
    by_distance = operations.get("bm", "").startswith("#")
    distance = operations["bm"][1:] if by_distance else operations.get("dm")
    if distance is not None and not re.fullmatch(r"-?[1-9][0-9]{0,3}", distance):
        raise InputError(f"the distance to mate {distance[:20]!r} is not a number of moves")
    best, avoid = () if by_distance else tuple(record.moves("bm")), tuple(record.moves("am"))
    if not (best or avoid or distance):
        raise InputError("it has no bm, am or dm")
    if not any(record.board.legal_moves):
        raise InputError("there is no legal move")
    name = operations.get("id") or f"line {record.line}"
    theme = re.sub(r"^STS(\(.*?\)|:)|[-.\s#]*\d+\w?\s*$|(?<=\s)\d+\s", "", operations.get("id", "")).strip()
    mate = int(distance) if distance else None
    return Problem(name, theme or "unnamed", record.board, best, avoid, mate, _credit(record))


def read_suite(path: Path) -> tuple[list[Problem], int]:
    """The problems, and how many lines had to be skipped."""
    problems, skips = [], Skips(path, "problems")
    for number, line in record_lines(path):
        with skips.item(f"line {number}"):
            problems.append(_problem(parse_record(line, number)))
    skips.finish()
    # One theme is sometimes written with its words in another order.
    spellings: dict[frozenset[str], str] = {}
    problems = [
        replace(p, theme=spellings.setdefault(frozenset(re.findall(r"\w+", p.theme)), p.theme)) for p in problems
    ]
    return problems, skips.skipped


def attempt(task: tuple[int, Problem, int, Player]) -> Attempt:
    number, problem, player_number, player = task
    allowance = player.allowance
    limit = chess.engine.Limit(allowance.move_time, allowance.depth, allowance.nodes)
    try:
        with engine_pool():
            answer = engine_for(player).play(problem.board, limit, _PATIENCE + (allowance.move_time or 0))
    except Forfeit as forfeit:
        return Attempt(number, player_number, None, False, 0, fault=str(forfeit))
    move, score = answer.move, answer.info.get("score")
    assert move
    solved, false_mate = (move in problem.best or not problem.best) and move not in problem.avoid, False
    if problem.mate:
        claimed = score.relative.mate() if score else None
        solved = solved and claimed is not None and 0 < claimed / problem.mate <= 1
        false_mate = claimed is not None and claimed / problem.mate < 1
    return Attempt(number, player_number, move, solved, problem.credit.get(move, FULL_CREDIT * solved), false_mate)
