"""Who says whether a lesson is sound: the tablebases where they reach, then a teacher, and failing both the engine."""

from dataclasses import dataclass

import chess

from ....cbr.learning.losses import expected_score
from ....engine.clock import Limits
from ....engine.drawn_roots import decisive_from
from ....engine.lines import best_line
from ....engine.searcher import Searcher
from ....engine.tablebases import Tablebases
from ...training.teacher import TeacherProcess

JUDGE_NODES = 50_000
_TEACHERS_WIN, _TEACHERS_SLACK, _TEACHERS_DOUBT = 100, 60, 300  # centipawns
_OWN_SLACK, _NOTHING_LEFT = 200, 15  # likewise
_PLAYOUT_NODES, _PLAYOUT_PLIES = (2000, 8000), 30
_CONVERTING_NODES = (15_000, 50_000)


@dataclass(frozen=True)
class Judge:
    searcher: Searcher  # without the lesson
    teacher: TeacherProcess | None = None
    tables: Tablebases | None = None

    def outcome(self, board: chess.Board) -> int | None:
        return self.tables.outcome(board) if self.tables else None

    def teachers_score(self, board: chess.Board) -> int | None:
        return self.teacher.score(board.fen())[0] if self.teacher and any(board.legal_moves) else None

    def outside(self, board: chess.Board) -> float | None:
        """The mover's expected score, if someone other than the engine can give it."""
        if (outcome := self.outcome(board)) is not None:
            return (outcome + 1) / 2
        return None if (score := self.teachers_score(board)) is None else float(expected_score(score))

    def after(self, board: chess.Board, move: chess.Move) -> float:
        """The mover's expected score after that move."""
        following = board.copy()
        following.push(move)
        if (reply := self.outside(following)) is not None:
            return 1 - reply
        return float(expected_score(best_line(self.searcher, board, JUDGE_NODES, move).variation.score))

    def name(self, board: chess.Board) -> str:
        if self.outcome(board) is not None:
            return "the tablebases"
        return "the teacher" if self.teacher else "the engine's own search"


def _for_white(board: chess.Board, score: int) -> int:
    return score if board.turn else -score


class WinFinder:
    """Tells White's wins from positions that are no better for White than `drawn`, which the engine scores `score`.

    The engine misjudges `drawn`, so a high score proves nothing. But one far above that is taken for a win, and so is
    a game that it wins twice, against a defender who has had the lesson.
    """

    def __init__(self, judge: Judge, drawn: chess.Board, score: int) -> None:
        self._judge = judge
        self.decisive = decisive_from(score)
        self.too_high = score + _OWN_SLACK
        self._teachers = _for_white(drawn, judge.teachers_score(drawn) or 0)
        outcome = judge.outcome(drawn)
        self.disputes = abs(self._teachers) >= _TEACHERS_DOUBT if outcome is None else outcome != 0
        """Whether the tablebases or the teacher deny that `drawn` is drawn."""

    def win_from(self, board: chess.Board, defender: Searcher, name: str) -> chess.Board | None:
        """A won position in the scope of the defender's case `name`: this one, or one that play from it reaches."""
        if (outcome := self._judge.outcome(board)) is not None:
            return board if _for_white(board, outcome) > 0 else None
        if (score := self._judge.teachers_score(board)) is not None:
            return board if _for_white(board, score) >= max(_TEACHERS_WIN, self._teachers + _TEACHERS_SLACK) else None
        if best_line(self._judge.searcher, board, JUDGE_NODES).for_white >= self.too_high:
            return board

        def last_in_scope(game: list[chess.Board]) -> chess.Board:
            held = (
                b for b in reversed(game) if b.turn and any(m.case.name == name for m in defender.evaluator.matches(b))
            )
            return next(held, game[0])

        # The game was lost where it left the scope, if the defender again finds no way back from there.
        if not (game := self._won_game(board, defender, _PLAYOUT_NODES[0])):
            return None
        again = self._won_game(last := last_in_scope(game), defender, _PLAYOUT_NODES[1])
        return last if again and last_in_scope(again) == last else None

    def is_converted(self, board: chess.Board, pupil: Searcher) -> bool:
        """Whether White wins every longer game from here, against the defender with the lesson and without."""
        defenders = (pupil, Searcher(self._judge.searcher.evaluator.twin(), 4))
        return all(self._won_game(board, defender, nodes) for nodes in _CONVERTING_NODES for defender in defenders)

    def _won_game(self, start: chess.Board, defender: Searcher, nodes: int) -> list[chess.Board]:
        """Play a game, and return its positions if White wins. The defender has the longer think, so that it seldom
        errs."""
        players, board = {chess.WHITE: self._judge.searcher, chess.BLACK: defender}, start.copy()
        game, scores = list[chess.Board](), list[int]()
        for player in players.values():
            player.new_game()
        for _ in range(_PLAYOUT_PLIES):
            result = players[board.turn].search(board, Limits(nodes=nodes if board.turn else 3 * nodes))
            game.append(board.copy(stack=False))
            scores.append(_for_white(board, result.best.score))
            if len(scores) > 1 and min(scores[-2:]) >= self.decisive:
                return game
            if not result.move or (len(scores) > 2 and max(scores[-3:]) < _NOTHING_LEFT):
                break
            board.push(result.move)
        return []
