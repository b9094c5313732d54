"""Why one move is worse than another: the tactic that it allows or misses, or else what it gives away."""

from collections.abc import Sequence

import chess

from ...cbr.evaluator import Evaluator
from ...cbr.explain.exchanges import Spoils, after, is_recapture, spoils, winning_words
from ...cbr.explain.explanation import explain
from ...engine.lines import Searched
from .motifs import Motif
from .sentences import PAWN_WON, Reason, chief_motifs, mating_line, motif_words
from .weaknesses import concessions, settled

ALLOWING_MATE, MISSING_MATE, LOSING, MISSING = "allowing mate", "missing mate", "losing material", "missing a tactic"
_A_PAWN = 25  # centipawns that the scores must differ by, for each pawn that is said to change hands
_MOST_NEEDED = 150
_CONCEDED = 8  # centipawns, in the component that a concession belongs to
_PLIES_QUOTED = 4


def _theme(motifs: Sequence[Motif], otherwise: str, verb: str) -> str:
    if not motifs:
        return otherwise
    name = motifs[0].name
    return (
        "hanging a piece"
        if (name, verb) == ("hanging piece", "allowing")
        else f"{verb} a {name.replace('back rank', 'back-rank mate')}"
    )


def _squares(moves: Sequence[chess.Move], motifs: Sequence[Motif]) -> tuple[chess.Square, ...]:
    return motifs[0].squares if motifs else tuple(s for move in moves[:1] for s in (move.from_square, move.to_square))


def _mate(board: chess.Board, bad: str, better: Searched, worse: Searched) -> Reason | None:
    if (worse.mate or 0) < 0 <= (better.mate or 0):
        words, motifs = mating_line(after(board, worse.moves[:1]), worse.moves[1:])
        text = f"{bad} allows mate in {-(worse.mate or 0)}{f', by {words}' if words else ''}."
        return Reason(text, _squares(worse.moves[1:], motifs), ALLOWING_MATE, tuple(worse.moves), motifs)
    if (better.mate or 0) > 0 >= (worse.mate or 0) or (better.mate == 1 and worse.mate != 1):
        words, motifs = mating_line(board, better.moves)
        text = f"{bad} misses mate in {better.mate}, by {words}."
        return Reason(text, _squares(better.moves, motifs), MISSING_MATE, tuple(better.moves), motifs)
    return None


def _missed(board: chess.Board, bad: str, won: Spoils) -> Reason:
    line, first = board.variation_san(won.moves), won.moves[0]
    if is_recapture(board, first):
        return Reason(f"{bad} misses the recapture {line}.", (first.to_square,), MISSING, won.moves)
    motifs = chief_motifs(board, won.moves)
    text = f"{bad} misses {line}, which {winning_words(board, won)}{motif_words(motifs)}."
    return Reason(text, _squares(won.moves, motifs), _theme(motifs, MISSING, "missing"), won.moves, motifs)


def _material(board: chess.Board, bad: str, better: Searched, worse: Searched) -> Reason | None:
    won, lost, gap = spoils(board, better.moves), spoils(board, worse.moves), better.score - worse.score

    def is_borne_out(gain: int) -> bool:
        return gap >= max(PAWN_WON, min(_A_PAWN * gain, _MOST_NEEDED))

    is_missed = won.gain > max(lost.gain, 0) and is_borne_out(won.gain)
    if lost.gain < min(won.gain, 0) and is_borne_out(-lost.gain):
        reply = after(board, lost.moves[:1])
        motifs = chief_motifs(reply, lost.moves[1:])
        if motifs or not is_missed or -lost.gain >= won.gain:
            text = f"{bad} loses {lost.words} to {reply.variation_san(lost.moves[1:])}{motif_words(motifs)}."
            theme = _theme(motifs, LOSING, "allowing")
            return Reason(text, _squares(lost.moves[1:], motifs), theme, lost.moves, motifs)
    return _missed(board, bad, won) if is_missed else None


def _concession(evaluator: Evaluator, board: chess.Board, better: Searched, worse: Searched) -> Reason | None:
    """It must be one that the better move avoids, and that the evaluation holds against this one."""
    good, bad = settled(board, better.moves), settled(board, worse.moves)
    if not (good and bad) or spoils(board, bad[1]).gain != spoils(board, good[1]).gain:
        return None
    nets, sign = [explain(evaluator, end, board.turn).net for end, _ in (good, bad)], 1 if board.turn else -1
    avoided = {each.component for each in concessions(board, better.moves)}
    costs = [
        (sign * (nets[0][each.component] - nets[1][each.component]), each)
        for each in concessions(board, worse.moves)
        if each.component not in avoided
    ]
    cost, chief = max(costs, key=lambda each: each[0], default=(0, None))
    if not chief or cost < max(_CONCEDED, (better.score - worse.score) / 10):
        return None
    text = f"{board.variation_san(bad[1])} {chief.text}."
    return Reason(text, chief.squares, chief.component.replace("_", " "), tuple(bad[1]))


def move_reason(evaluator: Evaluator, board: chess.Board, better: Searched, worse: Searched) -> Reason:
    """What is wrong with the first move of `worse`. Where nothing plain can be said, it gives only the better line."""
    bad = board.variation_san(worse.moves[:1])
    if after(board, worse.moves[:1]).is_stalemate():
        return Reason(f"{bad} gives stalemate.", (), MISSING)
    quoted = tuple(better.moves[:_PLIES_QUOTED])
    while len(quoted) < len(better.moves) and after(board, quoted).is_capture(better.moves[len(quoted)]):
        quoted += (better.moves[len(quoted)],)
    return (
        _mate(board, bad, better, worse)
        or _material(board, bad, better, worse)
        or _concession(evaluator, board, better, worse)
        or Reason(f"The better line is {board.variation_san(quoted)}.", (), "", quoted)
    )
