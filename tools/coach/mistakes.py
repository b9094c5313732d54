"""Why one move is worse than another: the tactic that it allows or misses, or else what it gives away."""

from collections.abc import Sequence

import chess

from ...cbr.evaluator import Evaluator
from ...cbr.explain.evidence import Observation
from ...cbr.explain.exchanges import Spoils, after, gain_on, is_recapture, spoils, value_at, winning_words
from ...cbr.explain.explanation import explain
from ...cbr.explain.themes import INITIATIVE
from ...cbr.explain.words.material import colour_name, men_words
from ...engine.results import Variation
from .grounds import Outlook, outlook_of
from .motifs import Motif
from .observations import evidence_for, observe
from .sentences import PAWN_WON, Reason, chief_motifs, mating_line, motif_words
from .weaknesses import concessions, settled

ALLOWING_MATE, MISSING_MATE, LOSING, MISSING = "allowing mate", "missing mate", "losing material", "missing a tactic"
HANGING = "hanging a piece"
_A_PAWN = 25  # centipawns that the scores must differ by, for each pawn that is said to change hands
_MOST_NEEDED = 150
_CONCEDED = 8  # centipawns, in the component that a concession belongs to
_PLIES_QUOTED, _PLIES_AHEAD = 4, 6
_TELLING_SHARE = 0.2  # of the gap between two moves, which a theme must make up to be blamed for it


def _theme(motifs: Sequence[Motif], otherwise: str, verb: str) -> str:
    if not motifs:
        return otherwise
    name = motifs[0].name
    return (
        HANGING
        if (name, verb) == ("hanging piece", "allowing")
        else f"{verb} a {name.replace('back rank', 'back-rank mate')}"
    )


def _squares(moves: Sequence[chess.Move], motifs: Sequence[Motif]) -> tuple[chess.Square, ...]:
    return motifs[0].squares if motifs else tuple(s for move in moves[:1] for s in (move.from_square, move.to_square))


def _mate(board: chess.Board, bad: str, better: Variation, worse: Variation) -> Reason | None:
    if worse.mate and worse.mate < 0 and not worse.mate <= (better.mate or 0) < 0:
        words, motifs = mating_line(after(board, worse.moves[:1]), worse.moves[1:])
        text = f"{bad} allows mate in {-worse.mate}{f', by {words}' if words else ''}."
        return Reason(text, _squares(worse.moves[1:], motifs), ALLOWING_MATE, tuple(worse.moves), motifs)
    if (better.mate or 0) > 0 >= (worse.mate or 0) or (better.mate == 1 and worse.mate != 1):
        words, motifs = mating_line(board, better.moves)
        text = f"{bad} misses mate in {better.mate}, by {words}."
        return Reason(text, _squares(better.moves, motifs), MISSING_MATE, tuple(better.moves), motifs)
    return None


def _missed(board: chess.Board, move: chess.Move, won: Spoils) -> Reason:
    bad, line, first = board.variation_san([move]), board.variation_san(won.moves), won.moves[0]
    if is_recapture(board, first):
        fault = "is the wrong recapture; the right one is" if is_recapture(board, move) else "misses the recapture"
        return Reason(f"{bad} {fault} {line}.", (first.to_square,), MISSING, won.moves)
    motifs = chief_motifs(board, won.moves)
    text = f"{bad} misses {line}, which {winning_words(board, won)}{motif_words(motifs)}."
    return Reason(text, _squares(won.moves, motifs), _theme(motifs, MISSING, "missing"), won.moves, motifs)


def _material(board: chess.Board, bad: str, better: Variation, worse: Variation) -> Reason | None:
    won, lost, gap = spoils(board, better.moves), spoils(board, worse.moves), better.score - worse.score

    def is_borne_out(gain: int) -> bool:
        return gap >= max(PAWN_WON, min(_A_PAWN * gain, _MOST_NEEDED))

    is_missed = won.gain > max(lost.gain, 0) and is_borne_out(won.gain)
    if lost.gain < min(won.gain, 0) and is_borne_out(-lost.gain):
        reply = after(board, lost.moves[:1])
        motifs, move = chief_motifs(reply, lost.moves[1:]), lost.moves[0]
        if value_at(board, move.to_square) >= value_at(board, move.from_square):  # taking that back is only an exchange
            motifs = tuple(each for each in motifs if (each.name, each.squares) != ("hanging piece", (move.to_square,)))
        if motifs or not is_missed or -lost.gain >= won.gain:
            gift = lost.promotion_words and f"gives {colour_name(reply.turn)} {lost.promotion_words}"
            deed = " and ".join(filter(None, [lost.words and f"loses {lost.words}", gift]))
            text = (
                f"{bad} {deed} {'after' if gift else 'to'} {reply.variation_san(lost.moves[1:])}{motif_words(motifs)}."
            )
            theme = _theme(motifs, LOSING, "allowing")
            return Reason(text, _squares(lost.moves[1:], motifs), theme, lost.moves, motifs)
    return _missed(board, worse.moves[0], won) if is_missed else None


def _left_hanging(board: chess.Board, line: Variation) -> chess.Square | None:
    """Find the piece that the reply takes, for at least two pawns more than the move itself took."""
    if len(line.moves) < 2:
        return None
    move, reply = line.moves[:2]
    gain = gain_on(after(board, [move]), reply.to_square) - value_at(board, move.to_square) * board.is_capture(move)
    return reply.to_square if gain > 1 else None


def _hanging(board: chess.Board, bad: str, better: Variation, worse: Variation) -> Reason | None:
    """A piece that is simply taken must be mentioned, even if later captures blur what the line comes to."""
    square = _left_hanging(board, worse)
    if square is None or square == _left_hanging(board, better):
        return None
    reply = after(board, worse.moves[:1])
    text = f"{bad} leaves the {men_words(reply, [square])} to be taken by {reply.variation_san(worse.moves[1:2])}."
    return Reason(text, (square,), HANGING, tuple(worse.moves[:2]))


def _concession(evaluator: Evaluator, board: chess.Board, better: Variation, worse: Variation) -> Reason | None:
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


def _news(theme: str, side: chess.Color, here: Outlook, there: Outlook) -> Observation | None:
    """Find a fact of that theme which speaks for one side at the end of one line, and not at the end of the other."""
    new, old = (
        evidence_for(next(each for each in end.themes if each.name == theme), end.found, side) for end in (here, there)
    )
    # A pawn more or less would hide that the other line has the same balance of pieces.
    pieces_only = there.found.board.transform(lambda men: men & ~there.found.board.pawns)
    old += filter(None, [observe("bishop_pair", there.found.board, side), observe("material", pieces_only, side)])
    # Whose move it is depends only on where each line was cut.
    new = [fact for fact in new if fact.squares or theme != INITIATIVE]
    # The two bishops are the same asset wherever they stand.
    known = [each.text.partition(", on ")[0] for each in old]
    return next((fact for fact in new if fact.text.partition(", on ")[0] not in known), None)


def _fact_words(fact: Observation, theme: str) -> str:
    """A reason is one sentence, and a case's title may hold a full stop. One bracket is enough."""
    return fact.text.replace(".", "") + f" ({theme})" * (not fact.text.endswith(")"))


def _comparison(
    evaluator: Evaluator, board: chess.Board, better: Variation, worse: Variation, quoted: str
) -> Reason | None:
    """Set the quiet positions of the two lines side by side, and blame the theme in which they differ most."""
    us, sign = board.turn, 1 if board.turn else -1
    good, bad = (
        outlook_of(evaluator, board, line.moves, sign * line.score, 1, _PLIES_AHEAD) for line in (better, worse)
    )
    if not (good.moves and bad.moves):
        return None
    gained, kept = ({theme.name: sign * theme.score for theme in end.themes} for end in (good, bad))
    for name in sorted(gained.keys() & kept.keys(), key=lambda name: (kept[name] - gained[name], name)):
        if gained[name] - kept[name] < max(_CONCEDED, _TELLING_SHARE * (better.score - worse.score)):
            break
        if kept[name] < 0 and (fact := _news(name, not us, bad, good)):
            text = f"After {board.variation_san(bad.moves)}, {_fact_words(fact, name)}; the better line is {quoted}."
            return Reason(text, fact.squares, name, bad.moves)
        if gained[name] > 0 and (fact := _news(name, us, good, bad)):
            text = f"The better line is {board.variation_san(good.moves)}, after which {_fact_words(fact, name)}."
            if observe("bishop_pair", board, us):
                text = text.replace(" has the two bishops", " still has the two bishops")
            return Reason(text, fact.squares, name, good.moves)
    return None


def move_reason(evaluator: Evaluator, board: chess.Board, better: Variation, worse: Variation) -> Reason:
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
        or _hanging(board, bad, better, worse)
        or _concession(evaluator, board, better, worse)
        or _comparison(evaluator, board, better, worse, board.variation_san(quoted))
        or Reason(f"The better line is {board.variation_san(quoted)}.", (), "", quoted)
    )
