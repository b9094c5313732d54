"""Live analysis: the lines, the reasons, the precedents, and where the cases say that a piece belongs."""

from collections.abc import Iterable
from typing import Any

import chess

from ...casebase.games.archive.finding import Precedent
from ...casebase.games.archive.records import board_of, citation_of
from ...cbr.explain.explanation import explain
from ...cbr.learning.losses import expected_score
from ...cbr.scopes.features import split_feature
from ...cbr.scopes.grammar import Test, features_in, parse_test
from ...engine.lines import Line
from ..coach.routes import SOUND, UNSOUND, Adviser
from ..coach.sentences import in_pawns
from ..reports.explanations import describe_match, holds_words, man_words, note_of, path_names
from ..reports.precedents import explorer_table, precedent_json
from ..reports.reasons import brief_table, coaching
from .documents import opened
from .requests import Answer, Request, fragment, joined, then, words
from .state import BadRequestError
from .views import ANALYSIS

# Each is asked for when the one before has been shown, so a tab that is closed leaves at most one running.
_SECONDS = (0.05, 0.3, 1.0, 2.0, 5.0, 10.0, 20.0, 40.0)
_UNASKED = 4  # of those rounds; the others are for `Go deeper`
_PLIES_SHOWN, _PRECEDENTS = 10, 3
_LOSING = 200  # centipawns
_WAIT = 1000  # milliseconds


def _names(squares: Iterable[chess.Square]) -> str:
    return " ".join(map(chess.square_name, squares))


def pattern_squares(tests: Iterable[Test], board: chess.Board, us: chess.Color, mirrored: bool = False) -> str:
    """The pieces and pawns that stand where a case's tests ask about a part of the board."""
    seen, named = board if us else board.mirror(), 0
    for feature in (feature for test in tests for feature in features_in(test.formula)):
        name, squares, _ = split_feature(feature.mirrored() if mirrored else feature)
        side, _, kind = name.rpartition(".")
        held = {
            chess.piece_name(k) + "s" * (k < chess.KING): seen.pieces_mask(k, side == "us") for k in chess.PIECE_TYPES
        }
        named |= squares & held.get(kind, 0) if side and (squares != chess.BB_ALL or kind != "pawns") else 0
    return _names(chess.scan_forward(named if us else chess.flip_vertical(named)))


def _why(request: Request, adviser: Adviser) -> str:
    board, assessment = adviser.line.start, coaching(adviser, request.shared.archive)[0]
    found = explain(adviser.evaluator, board)
    cases = [
        (
            *(m.case.name, describe_match(m), note_of(m) or holds_words(m.case, m.us, m.mirrored)),
            pattern_squares(m.case.tests, board, m.us, m.mirrored),
        )
        for m in found.matches
    ]
    for each in found.advice:
        path = each.paths[0]
        lit = pattern_squares(map(parse_test, path.pattern.tests), board, path.us)
        cases.append((path.pattern.name, each.title, " ".join(each.sentences) or path_names(each.paths), lit))
    men = [(man_words(each), chess.square_name(each.square)) for each in sorted(found.men, key=lambda m: -abs(m.worth))]
    reasons = [(each.text, _names(each.squares)) for each in assessment.reasons]
    return fragment("why", reasons, cases, men, brief_table(assessment, board))


def precedent_cards(found: Iterable[Precedent], board: chess.Board) -> str:
    return fragment("precedents", [(each, precedent_json(each, board)) for each in found])


def _row(line: Line) -> tuple[str, str, str]:
    moves = line.shown(_PLIES_SHOWN)
    return in_pawns(line.for_white), line.start.variation_san(moves), moves[0].uci()


def analyse(request: Request) -> Answer:
    shared = request.shared
    if request.text("engine") == "off":
        shared.stop_analysing()
        return {"html": dict.fromkeys(ANALYSIS, ""), "arrows": []}
    if shared.waiting_for:
        return joined(words(lines=shared.waiting_for), then("analyse", _WAIT))
    board, number = opened(request).board, request.number("round", 0, len(_SECONDS) - 1, 0)
    result = shared.analyse(board, _SECONDS[number])
    lines = [Line(board, variation) for variation in result.variations]
    rows, is_last = [_row(line) for line in lines if line.move], number + 1 >= _UNASKED or not result.move
    deeper = is_last and bool(result.move) and min(number + 1, len(_SECONDS) - 1)
    html = {"lines": fragment("lines", rows, board.fen()), "depth": fragment("depth", result.best.depth, deeper)}
    html["gauge"] = fragment("gauge", round(100 * float(expected_score(lines[0].for_white))), request.state.flipped)
    if number or is_last:
        with shared.advising(board, result) as adviser:
            html["why"] = _why(request, adviser)
    if number == 1 or not result.move:
        html["precedents"] = fragment("explorer", explorer_table(shared.archive.continuations(board), board))
        html["precedents"] += precedent_cards(shared.archive.examples(board, _PRECEDENTS), board)
    answer = {"html": html, "arrows": [move for *_, move in rows]}
    return joined(answer, {} if is_last else then("analyse", round=number + 1))


def _colour(cost: int) -> str:
    return "good" if cost <= SOUND else "bad strong" if cost >= _LOSING else "bad" if cost >= UNSOUND else ""


def belongs(request: Request) -> Answer:
    """Colour the selected piece's moves by what the search makes of them, and show where the piece belongs."""
    if request.text("square") not in chess.SQUARE_NAMES:
        raise BadRequestError
    board, square = opened(request).board, chess.parse_square(request.text("square"))
    if request.shared.waiting_for or not request.text("analysing") or not board.piece_at(square):
        return joined(words(belonging=""), {"colours": {}})
    with request.shared.advising(board) as adviser:
        costs, posting, before = adviser.costs(square), adviser.posting(square), adviser.moves_before(square)
    colours = {target: colour for target, cost in costs.items() if (colour := _colour(cost))}
    if posting:
        colours |= dict.fromkeys(posting.route[1:-1], "good") | {posting.route[-1]: "good strong"}
    limits = [f"{limit / 100:g}" for limit in (SOUND, UNSOUND, _LOSING)]
    legend = fragment("legend", posting and posting.text, board.variation_san(before), bool(costs), *limits)
    return {"html": {"belonging": legend}, "colours": {chess.square_name(s): each for s, each in colours.items()}}


def beside(request: Request) -> Answer:
    """A game of the archive, for the small board. The user's own game is not touched."""
    number = request.number("game", 0, 1 << 40, 0)
    record = request.shared.archive.record(number)
    game = board_of(record)
    board, steps = game.root(), list[dict[str, Any]]()
    steps.append({"fen": board.fen(), "text": "The start", "last": []})
    for move in game.move_stack:
        text = board.variation_san([move]) if move else "--"
        board.push(move)
        steps.append({"fen": board.fen(), "text": text, "last": [move.uci()[:2], move.uci()[2:4]] * bool(move)})
    about = {"title": f"{citation_of(record)}, {record.result}", "game": f"archive:{number}", "steps": steps}
    turned = bool(request.text("turned")) != request.state.flipped
    return {"beside": about | {"ply": request.number("ply", 0, len(steps) - 1, 0), "flipped": turned}}


ACTIONS = (analyse, belongs, beside)
