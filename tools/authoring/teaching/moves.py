"""Teaching a move: the case prefers it, within a margin that covers what the search thinks it costs."""

import math
from dataclasses import replace

import chess

from ....cbr.cases.case import Case
from ....cbr.cases.preferences import MAX_MARGIN, Preference, turn_move
from ....engine.lines import Line, best_line
from ...coach.sentences import in_pawns
from .judges import JUDGE_NODES, Judge
from .lessons import Goal, Lesson, NoLessonError, as_white, induced_scope, lines_of, made_harmless, taught_with
from .starting_scopes import move_tests

USUAL_LIMIT = 100  # centipawns that a move may cost, unless the author allows more
_ALLOWANCE = 40  # centipawns over the price seen, since another search will find another
_BLUNDER = 0.25  # of a point
_SHOWN_PLIES = 6


def _shown(line: Line) -> str:
    return line.start.variation_san(line.variation.moves[:_SHOWN_PLIES])


def _margin_for(price: int) -> int:
    return min(10 * math.ceil((price + _ALLOWANCE) / 10), MAX_MARGIN)


def _refusal(goal: Goal, move: chess.Move, own: Line, judge: Judge, limit: int) -> NoLessonError:
    line = best_line(judge.searcher, goal.board, goal.nodes, move)
    if (own.variation.mate or 0) > 0:
        return NoLessonError(f"{own.san} mates by force ({_shown(own)}), and no lesson comes before a mate")
    if line.variation.mate or own.variation.mate:
        return NoLessonError(f"after {line.san} the engine finds a forced mate: {_shown(line)}")
    price = max(own.variation.score - line.variation.score, limit + 1)
    scores = f"{in_pawns(line.for_white)} for White, against {in_pawns(own.for_white)} after {own.san}"
    step = (
        f"If you want it played all the same, give --margin {_margin_for(price)}. "
        if price <= MAX_MARGIN
        else f"No lesson may cost over {MAX_MARGIN}. "
    )
    return NoLessonError(
        f"the engine finds that {line.san} costs over {limit} centipawns: it expects {_shown(line)}, and scores that "
        f'{scores}. {step}If it misjudges the end of that line, teach "{line.end.fen()}" with --level or --score'
    )


def _require_sound(goal: Goal, move: chess.Move, own: Line, judge: Judge) -> None:
    """An author's own margin overrules the teacher."""
    board = goal.board
    if goal.margin is not None or not own.move or (best := judge.outside(board)) is None:
        return
    if min(best, judge.after(board, own.move)) - judge.after(board, move) >= _BLUNDER:
        raise NoLessonError(
            f"by {judge.name(board)}, {board.san(move)} is much worse than {own.san}; the engine expects "
            f"{_shown(best_line(judge.searcher, board, JUDGE_NODES, move))}. To teach it all the same, give --margin"
        )


def teach_move(goal: Goal, move: chess.Move, name: str, judge: Judge, usual: list[Line]) -> Lesson:
    board, limit = goal.board, USUAL_LIMIT if goal.margin is None else goal.margin
    if all(line.move == move for line in usual):
        raise NoLessonError(f"the base already plays {board.san(move)}, at {in_pawns(usual[-1].for_white)} for White")
    before = next(line for line in reversed(usual) if line.move != move)
    _require_sound(goal, move, before, judge)
    text = board.lan(move).rstrip("+#")
    prefers = Preference((text if board.turn else turn_move(text),), limit)
    case = replace(goal.example or Case(name, (board,), board.turn), name=name, source=name, prefers=prefers)
    turn = 0 if board.turn else 56
    context = move_tests(as_white(board, board.turn), chess.Move(move.from_square ^ turn, move.to_square ^ turn))
    case = case if case.when else induced_scope(judge, case, context=context)
    lines = lines_of(taught_with(judge, case), goal)
    if lines[-1].move != move:
        if rival := judge.searcher.evaluator.taught_here(board).get(lines[-1].move or move):
            raise NoLessonError(
                f"the case {rival.name} prefers {lines[-1].san} here, which the engine rates higher; "
                f"`precedent case remove {rival.name}` would make way"
            )
        raise _refusal(goal, move, lines[-1], judge, limit)
    if goal.margin is None:
        price = max(line.choice.price if line.choice else 0 for line in lines)
        cheaper = replace(case, prefers=replace(prefers, margin=min(_margin_for(price), limit)))
        again = lines_of(taught_with(judge, cheaper), goal)
        if [line.move for line in again] == [line.move for line in lines]:
            case, lines = cheaper, again
    case, harm, left_out = made_harmless(judge, case)
    return Lesson(goal, case, before, lines, harm, left_out)
