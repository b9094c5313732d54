"""Live analysis, and the reasons for a score."""

import chess

from ...cbr.analysis.explanation import explain
from ...cbr.analysis.sentences import in_pawns, position_reasons
from ...cbr.evaluator import Evaluator
from ...cbr.learning.losses import expected_score
from ...cbr.model.cases import Case
from ...cbr.model.features import split_feature
from ...cbr.model.scopes import features_in
from ..authoring.lines import Line
from ..reports.explanations import describe_match, holds_words, man_words
from ..reports.precedents import precedent_json
from ..reports.reasons import brief_table
from .requests import Answer, Request, fragment, then
from .state import State

# Each is asked for when the one before has been shown, so a tab that is closed leaves at most one running.
_SECONDS = (0.05, 0.3, 1.0, 2.0, 2.0)
_PLIES_SHOWN, _PRECEDENTS = 10, 3
_WAIT = 1000  # milliseconds


def _point(state: State, square: chess.Square) -> tuple[float, float]:
    square = 63 - square if state.flipped else square
    return (square & 7) + 0.5, 7.5 - (square >> 3)


def _names(squares: chess.IntoSquareSet) -> str:
    return " ".join(map(chess.square_name, chess.SquareSet(squares)))


def _squares_of(case: Case, us: chess.Color, mirrored: bool) -> int:
    """The single squares that its tests name."""
    masks = (
        split_feature(f.mirrored() if mirrored else f)[1] for test in case.when or () for f in features_in(test.formula)
    )
    named = sum({1 << square for mask in masks if mask.bit_count() < 8 for square in chess.scan_forward(mask)})
    return named if us else chess.flip_vertical(named)


def _why(request: Request, line: Line) -> dict[str, str]:
    evaluator, board = Evaluator(request.shared.base), line.start
    reasons, found = position_reasons(evaluator, board, line.searched if line.move else None), explain(evaluator, board)
    cases = [
        (
            describe_match(m),
            m.case.note or holds_words(m.case, m.us, m.mirrored),
            _names(_squares_of(m.case, m.us, m.mirrored)),
        )
        for m in found.matches
    ]
    worths = [(*_point(request.state, square), round(worth)) for square, worth in _worths(evaluator, board).items()]
    cases += [(each.title, " ".join(each.sentences), _names(p.square for p in each.posts)) for each in found.advice]
    men = [(man_words(each), chess.square_name(each.square)) for each in sorted(found.men, key=lambda m: -abs(m.worth))]
    sentences = [(reason.text, _names(reason.squares)) for reason in reasons]
    return {
        "why": fragment("why", sentences, cases, men, brief_table(board, found)),
        "worths": fragment("worths", worths),
    }


def _worths(evaluator: Evaluator, board: chess.Board) -> dict[chess.Square, int]:
    """What each side would lose, as the position stands, if one of its men were taken off."""
    worths, score = {}, evaluator.score(board)
    for square in chess.scan_forward(board.occupied & ~board.kings):
        without = board.copy(stack=False)
        without.remove_piece_at(square)
        without.castling_rights, without.ep_square = without.clean_castling_rights(), None
        if without.is_valid():
            worths[square] = (score - evaluator.score(without)) * (1 if board.color_at(square) == board.turn else -1)
    return worths


def analyse(request: Request) -> Answer:
    if request.shared.waiting_for:
        return {"html": {"lines": fragment("words", [request.shared.waiting_for])}} | then("analyse", _WAIT)
    board, number = request.state.board, request.number("round", 0, len(_SECONDS) - 1, 0)
    lines = [Line(board, variation) for variation in request.shared.analyse(board, _SECONDS[number]).variations]
    rows, arrows = [], []
    for line in (line for line in lines if line.move):
        first, mate = line.variation.moves[0], (line.variation.mate or 0) * (1 if board.turn else -1)
        score = f"#{mate}" if mate else in_pawns(line.for_white)
        rows.append(
            (score, board.variation_san(line.variation.moves[:_PLIES_SHOWN]), first.uci(), line.variation.depth)
        )
        arrows.append((*_point(request.state, first.from_square), *_point(request.state, first.to_square)))
    html = {"lines": fragment("lines", rows), "arrows": fragment("arrows", arrows)}
    html["gauge"] = fragment("gauge", round(100 * float(expected_score(lines[0].for_white))), request.state.flipped)
    if number:
        html |= _why(request, lines[0])
    if number == 1:
        found = request.shared.archive.find(board, _PRECEDENTS)
        html["precedents"] = fragment("precedents", [(each, precedent_json(each, board)) for each in found])
    return {"html": html} | (then("analyse", round=number + 1) if number + 1 < len(_SECONDS) else {})


ACTIONS = (analyse,)
