"""Learning readable cases for one ending from its Syzygy tables, and trying them."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import chess
from numpy.typing import NDArray

from ...casebase.editing.drafting import Draft, new_text
from ...casebase.formats.cases import read_case
from ...casebase.formats.document import TomlTable
from ...cbr.cases.case import Base
from ...cbr.cases.functions import Function
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.learning.streaming import Advance
from ...engine.clock import Limits
from ...engine.lines import best_line
from ...engine.searcher import Searcher
from ...engine.tablebases import Tablebases
from .ending_leanings import Leanings, fit_leanings
from .ending_positions import Ending, result_for_white, walk
from .ending_stages import stage_drafts
from .ending_verdicts import JudgedPositions, Rule, draft_of, induce_rules

_HELD_OUT = 4  # one game in so many is kept for checking the rules, and so is one position
_ROUNDS = (0.4, 0.3, 0.3)  # the share of the positions that each adds
_PROBE = Limits(nodes=2500)  # the search that looks for misjudged positions
_POSITIONS_A_PROBE = 5  # so that an ending with few faults left does not take for ever
_LEVEL, _WINNING = 30, 150  # centipawns, for that search: a draw should score less, and a win more
_NEARLY_ALL, _GLANCE = 0.8, 200  # the share of wins at which a verdict is no help, and the positions that show it
_MOST_TRIES = 20  # positions for each trial that is wanted


class EndingPlan(NamedTuple):
    """How much to learn of an ending, at most."""

    positions: int
    rules: int  # that say won or drawn
    leanings: int = 0  # rules of thumb


@dataclass(frozen=True)
class EndingStudy:
    ending: Ending
    tables: Tablebases
    games: NDArray[Any]  # their positions with few pieces
    seed: int

    def chance(self, *purpose: object) -> random.Random:
        return random.Random(f"{self.seed} {self.ending.signature} {purpose}")

    def positions(self, held_out: bool, purpose: str = "") -> Iterator[chess.Board]:
        games = self.games[(self.games["game"] % _HELD_OUT == 0) == held_out]
        return self.ending.positions(games, self.chance(held_out, purpose))

    def _is_won(self, board: chess.Board) -> bool:
        """With no regard to the fifty-move rule."""
        sign = 1 if board.turn else -1
        return result_for_white(self.tables, board) == 1 or sign * (self.tables.distance(board) or 0) > 0

    def is_a_long_win(self) -> bool:
        """Whether the question is how to win, and not whether. A pawn's every move starts the tables' count again, so
        their distances are no guide in an ending with pawns."""
        wins = map(self._is_won, islice(self.positions(False), 0, 10 * _GLANCE, 10))
        return "P" not in self.ending.signature and sum(wins) >= _NEARLY_ALL * _GLANCE


def with_drafts(base: Base, drafts: dict[str, Draft]) -> Base:
    tables = (TomlTable.parse(Path(f"{name}.toml"), new_text(draft)) for name, draft in drafts.items())
    return replace(base, cases=(*base.cases, *(read_case(table, lambda _: Function()) for table in tables)))


def _misjudged(study: EndingStudy, starts: Iterator[chess.Board], base: Base) -> Iterator[chess.Board]:
    """A search steers for the very positions that its rules get wrong. So wherever it misjudges a start, yield the
    positions along its line, each with a few of its neighbours."""
    searcher, chance = Searcher(Evaluator(base), 1), study.chance("neighbours")
    for board in starts:
        result, line = result_for_white(study.tables, board), searcher.search(board, _PROBE).best
        score = line.score if board.turn else -line.score
        if result * score < _WINNING if result else abs(score) > _LEVEL:
            for move in line.moves:
                if board.is_capture(move) or move.promotion:
                    break
                board.push(move)
                yield from islice(walk(board.copy(stack=False), chance), 3)


def _named(ending: Ending, base: Base, drafts: Sequence[tuple[str, Draft]]) -> dict[str, Draft]:
    """The numbers go on from the base's own, since a case would take the place of one with its name."""
    stem = f"{ending.ours}v{ending.theirs}".lower()
    taken = [int(found[1]) for case in base.cases if (found := re.match(rf"{stem}-([0-9]+)-", case.name))]
    numbered = enumerate(drafts, max(taken, default=0) + 1)
    return {f"{stem}-{number:02}-{kind}": draft for number, (kind, draft) in numbered}


def _verdicts(study: EndingStudy, base: Base, plan: EndingPlan, advance: Advance) -> dict[str, Draft]:
    """The first round takes positions as they come. Each later one adds those that the rules so far misjudge."""
    evaluator, rules, leanings, drafts = Evaluator(base), list[Rule](), Leanings(), dict[str, Draft]()
    fitted, held_out = (JudgedPositions(study.ending, evaluator, study.tables) for _ in range(2))
    for number, share in enumerate(_ROUNDS):
        for judged, part in ((fitted, 1 - 1 / _HELD_OUT), (held_out, 1 / _HELD_OUT)):
            count = round(plan.positions * share * part)
            boards = study.positions(judged is held_out, f"round {number}")
            starts = islice(boards, 0, 2 * (count // _POSITIONS_A_PROBE) * bool(number), 2)
            hard = list(islice(_misjudged(study, starts, with_drafts(base, drafts)), count))
            judged.add(hard, misjudged=True)
            judged.add(list(islice(boards, count - len(hard))))
            advance(count)
        leanings = fit_leanings(leanings, fitted, plan.leanings * (number + 2) // (len(_ROUNDS) + 1))
        for judged in (fitted, held_out):
            leanings.apply(judged)
        rules = induce_rules(rules, fitted, held_out, plan.rules if number else (plan.rules + 1) // 2)
        sure = [(rule.ending, draft_of(rule, fitted, held_out)) for rule in rules]
        drafts = _named(study.ending, base, [*leanings.drafts(fitted), *sure])
    return drafts


def _stages(study: EndingStudy, base: Base, plan: EndingPlan, advance: Advance) -> dict[str, Draft]:
    boards, plies = [], []
    for board in islice(study.positions(held_out=False), plan.positions):
        if (distance := study.tables.distance(board)) is None:
            raise InputError(f"the tables give no distance for {board.fen()}: a .rtbz file is damaged or missing")
        if distance * (1 if board.turn else -1) > 0:
            boards.append(board)
            plies.append(abs(distance))
        advance(1)
    stages = stage_drafts(study.ending, boards, plies, Evaluator(base), plan.rules + plan.leanings)
    return _named(study.ending, base, stages)


def learn_cases(study: EndingStudy, base: Base, plan: EndingPlan, advance: Advance) -> dict[str, Draft]:
    """The cases to add to the base, by name."""
    return (_stages if study.is_a_long_win() else _verdicts)(study, base, plan, advance)


def _winning_moves(tables: Tablebases, board: chess.Board) -> set[chess.Move]:
    """If the tables cannot judge some move, none is given, so that the position is no trial."""
    outcomes = {}
    for move in list(board.legal_moves):
        board.push(move)
        outcomes[move] = tables.outcome(board)
        board.pop()
    return set() if None in outcomes.values() else {move for move, outcome in outcomes.items() if outcome == -1}


def trials(study: EndingStudy, count: int) -> list[tuple[chess.Board, set[chess.Move]]]:
    """Won positions with nothing to capture, in which some move spoils the win; each with the moves that keep it."""
    tables, boards = study.tables, islice(study.positions(held_out=True, purpose="trials"), _MOST_TRIES * count)
    won = (b for b in boards if b.turn and not any(b.generate_legal_captures()) and tables.outcome(b) == 1)
    judged = ((board, _winning_moves(tables, board)) for board in won)
    return list(islice(((b, moves) for b, moves in judged if 0 < len(moves) < b.legal_moves.count()), count))


def wins_kept(base: Base, tests: Sequence[tuple[chess.Board, set[chess.Move]]], nodes: int) -> int:
    searcher = Searcher(Evaluator(base), 1)
    return sum(best_line(searcher, board, nodes).move in moves for board, moves in tests)
