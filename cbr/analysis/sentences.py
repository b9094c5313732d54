"""Why a position has its score, or one move is better than another, in a few sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import chess

from ..evaluator import Evaluator
from .explanation import Explanation, explain
from .material_words import balance_words, colour_name, worth
from .observations import observe
from .tactics import spoils, trade_words

_NOTABLE = 6  # centipawns
_DISAGREEMENT = 35
_PAWN_WON = 50  # the least change of score at which a line's gain of material is believed
_WINNING = 300
_VERDICTS = ((_WINNING, "is winning"), (100, "is clearly better"), (35, "is a little better"))
_PLIES_QUOTED = 4
TACTICS = ("allowing mate", "missing mate", "losing material", "missing a tactic")


@dataclass(frozen=True)
class Reason:
    text: str
    squares: tuple[chess.Square, ...] = ()
    line: str = ""  # of the explanation, which backs it


@dataclass(frozen=True)
class Searched:
    """A search's line from some position."""

    moves: Sequence[chess.Move]
    score: int  # for the side to move
    mate: int | None


def in_pawns(centipawns: float) -> str:
    return f"{round(centipawns) / 100 + 0.0:+.2f}"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _after(board: chess.Board, moves: Sequence[chess.Move]) -> chess.Board:
    board = board.copy(stack=False)
    for move in moves:
        board.push(move)
    return board


def _observed(board: chess.Board, scores: Mapping[str, float], only: chess.Color | None = None) -> Iterator[Reason]:
    """The components that count for most, wherever the board shows why. The scores are White's."""
    for name, score in sorted(scores.items(), key=lambda each: -abs(each[1])):
        if abs(score) >= _NOTABLE and only in (None, score > 0) and (seen := observe(name, board, score > 0)):
            yield Reason(f"{seen.text} ({name.replace('_', ' ')} {in_pawns(score)})", seen.squares, name)


def _about_a_man(found: Explanation) -> Iterator[Reason]:
    """The authored case about one piece that does most."""
    for match in sorted((match for match in found.men if match.worth), key=lambda match: -abs(match.worth))[:1]:
        man, score = chess.piece_name(match.kind), match.worth if match.us else -match.worth
        text = f"{colour_name(match.us)}'s {man} on {chess.square_name(match.square)} fits the case {match.case.name}"
        yield Reason(f"{text} ({in_pawns(score)})", (match.square,), f"cases about {man}s")


def _static_reasons(board: chess.Board, found: Explanation, score: int) -> Iterator[Reason]:
    """First what speaks for the side that `score` favours, and then the weightiest of the rest."""
    net = found.net
    for name in ("scale", "drawishness"):
        if abs(score) < _WINNING and abs(net.get(name, 0)) >= max(_DISAGREEMENT, abs(found.score) / 2):
            yield Reason(f"such an ending is hard to win ({name} {in_pawns(net[name])})", (), name)
    first = list(islice(_observed(board, net, score > 0), 1))
    rest = (reason for reason in _observed(board, net) if reason not in first)
    yield from first
    yield from _about_a_man(found)
    for reason in rest:
        against = abs(score) >= _DISAGREEMENT and (net[reason.line] > 0) != (score > 0)
        yield replace(reason, text=f"against that, {reason.text}") if against else reason


def _gain(board: chess.Board, line: Searched) -> tuple[int, str, int]:
    """The pawns' worth that the side to move wins along the line, the words for it, and the plies it takes."""
    won, lost, plies = spoils(board, line.moves)
    gain = worth(won) - worth(lost)
    if gain > 0 and (promotes := next((m.promotion for m in line.moves[:plies:2] if m.promotion), None)):
        return gain, f"a new {chess.piece_name(promotes)}", plies
    return gain, trade_words(won, lost) if gain > 0 else trade_words(lost, won), plies


def _ahead(evaluator: Evaluator, board: chess.Board, found: Explanation, line: Searched) -> Reason | None:
    """What the search sees that the position does not show as it stands."""
    score = line.score if board.turn else -line.score
    if line.mate:
        winner = colour_name(board.turn == (line.mate > 0))
        return Reason(f"{winner} mates in {abs(line.mate)}: {board.variation_san(line.moves[:7])}")
    if abs(score - found.score) < max(_DISAGREEMENT, abs(score) // 3):
        return None
    (gain, words, plies), favoured, first = _gain(board, line), score > found.score, line.moves[0]
    start = f"as it stands the score is {in_pawns(found.score)}, but"
    if gain and (gain > 0) == (favoured == board.turn) and abs(score - found.score) >= _PAWN_WON:
        text = f"{start} {colour_name(favoured)} wins {words} after {board.variation_san(line.moves[:plies])}"
        return Reason(text, (first.from_square, first.to_square), "material")
    if min(abs(score), abs(found.score)) >= _WINNING and score * found.score > 0:
        return None
    end = _after(board, line.moves)
    if abs(line.score) <= 1 and (end.is_stalemate() or end.is_insufficient_material() or len(line.moves) < 8):
        return Reason(f"{start} the search finds only a draw: {board.variation_san(line.moves[:6])}")
    for plies in (min(len(line.moves), count) for count in (2, _PLIES_QUOTED, 8, 12)):
        later = _after(board, line.moves[:plies])
        changes = {name: s - found.net.get(name, 0) for name, s in explain(evaluator, later, board.turn).net.items()}
        best = next(_observed(later, changes, favoured), None)
        if best and abs(changes[best.line]) >= abs(score - found.score) / 4:
            return Reason(f"{start} after {board.variation_san(line.moves[:plies])}, {best.text}", (), best.line)
    first_moves = board.variation_san(line.moves[:_PLIES_QUOTED])
    return Reason(f"{start} looking ahead from {first_moves} moves it toward {colour_name(favoured)}")


def position_reasons(evaluator: Evaluator, board: chess.Board, line: Searched | None = None) -> list[Reason]:
    """The verdict, then what the search adds if it disagrees, then the weightiest features of the position."""
    if board.is_checkmate() or board.is_stalemate() or board.is_insufficient_material():
        draw = (
            "it is stalemate" if board.is_stalemate() else "neither side has enough material to mate, so it is a draw"
        )
        return [Reason(_sentence(f"{colour_name(board.turn)} is checkmated" if board.is_checkmate() else draw))]
    found = explain(evaluator, board)
    score = found.score if line is None else line.score if board.turn else -line.score
    ahead = _ahead(evaluator, board, found, line) if line else None
    verdict = next(
        (f"{colour_name(score > 0)} {w}" for least, w in _VERDICTS if abs(score) >= least), "it is about level"
    )
    reasons = [
        Reason(
            f"{verdict} ({in_pawns(score)})" + (f"; {words}" if (words := balance_words(board)) else ""), (), "material"
        )
    ]
    reasons = [ahead] if ahead and line and line.mate else [*reasons, *filter(None, [ahead])]
    others = (each for each in _static_reasons(board, found, score) if not ahead or each.line != ahead.line)
    reasons += islice(others, 3 - len(reasons) - bool(line and line.mate))
    return [Reason(_sentence(reason.text), reason.squares, reason.line) for reason in reasons]


def move_reason(evaluator: Evaluator, board: chess.Board, better: Searched, worse: Searched) -> Reason:
    """What is wrong with the first move of `worse`. The reason's `line` is a component, or one of `TACTICS`."""
    good, bad, gap = (
        board.variation_san(better.moves[:1]),
        board.variation_san(worse.moves[:1]),
        better.score - worse.score,
    )
    reply = _after(board, worse.moves[:1]).variation_san(worse.moves[1:2])
    squares = tuple(square for move in worse.moves[1:2] for square in (move.from_square, move.to_square))
    if (worse.mate or 0) < 0 <= (better.mate or 0):
        return Reason(
            f"{bad} allows mate in {-(worse.mate or 0)}{f', by {reply}' if reply else ''}.", squares, TACTICS[0]
        )
    if (better.mate or 0) > 0 >= (worse.mate or 0):
        return Reason(f"{bad} misses mate in {better.mate}, by {good}.", (better.moves[0].to_square,), TACTICS[1])
    if _after(board, worse.moves[:1]).is_stalemate():
        return Reason(f"{bad} gives stalemate.", (), TACTICS[3])
    (gain, won, plies), (loss, lost, their_plies) = _gain(board, better), _gain(board, worse)
    if gain > loss and gap >= _PAWN_WON:
        if loss < 0:
            rest = _after(board, worse.moves[:1]).variation_san(worse.moves[1:their_plies])
            return Reason(f"{bad} loses {lost} to {rest or reply}.", squares, TACTICS[2])
        text = f"{bad} misses {board.variation_san(better.moves[:plies])}, which wins {won}."
        return Reason(text, (better.moves[0].to_square,), TACTICS[3])
    for plies in (2, _PLIES_QUOTED, 8):
        ends = [_after(board, line.moves[:plies]) for line in (better, worse)]
        nets = [explain(evaluator, end, board.turn).net for end in ends]
        gaps = {name: nets[0][name] - nets[1][name] for name in nets[0] if name in nets[1]}
        found = [
            (abs(gaps[reason.line]), f"after {board.variation_san(line.moves[:plies])}, {reason.text}", reason.line)
            for line, end, sign in zip((better, worse), ends, (1, -1), strict=True)
            for reason in _observed(end, {name: sign * each for name, each in gaps.items()}, board.turn == (sign > 0))
        ]
        if found and max(found)[0] >= min(gap / 4, _PAWN_WON):
            return Reason(_sentence(max(found)[1]), (), max(found)[2])
    return Reason(
        f"No one feature decides it; {bad} is met by {reply}." if reply else "No one feature decides it.", squares
    )
