"""What the books say of an ending: its name, its result and its method, from the cases that have an `ending`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import chess

from ...cbr.cases.case import DRAWN_ENDING, UNCLEAR
from ...cbr.evaluator import Evaluator, Match
from ...cbr.explain.exchanges import best_capture
from ...cbr.explain.words.material import colour_name
from ...cbr.scopes.mirroring import note_for
from ...engine.lines import Line
from .sentences import Reason, in_pawns

_LEVEL = 50  # centipawns: a search bears out a case's draw below this, and its win from this
_CLEAR_WIN = 150


@dataclass(frozen=True)
class KnownEnding:
    match: Match  # the case that names it
    result: int | None  # for White, if it is known
    has_method: bool  # general advice is beside the point once the search sees a mate

    @property
    def words(self) -> str:
        match, case = self.match, self.match.case
        words = f"{case.title or case.name}. {case.note * self.has_method}".strip()
        return note_for(match.us == case.side, match.mirrored, words)


def _claim(match: Match) -> int | None:
    """The result for White that a case states."""
    if match.case.ending == UNCLEAR:
        return None
    return 0 if match.case.ending == DRAWN_ENDING else 1 if match.us else -1


def _proved_result(line: Line) -> int | None:
    """For White, by the tables or by a mate."""
    is_proved = line.variation.proved or line.variation.mate
    return (line.for_white > 0) - (line.for_white < 0) if is_proved else None


def _seeming_result(score: int) -> int:
    return (score >= _LEVEL) - (score <= -_LEVEL)


def known_ending(evaluator: Evaluator, line: Line) -> KnownEnding | None:
    """Every rule has exceptions, so a case's result is believed only if the tables or the search agree with it. Of the
    cases that are left, the last to apply gives the name."""
    matches = [match for match in evaluator.matches(line.start) if match.case.ending] if line.move else []
    result = _proved_result(line)
    if result is None and (seeming := _seeming_result(line.for_white)) in map(_claim, matches):
        result = seeming
    believed = [match for match in matches if _claim(match) in (None, result)]
    if not believed:
        return None
    return KnownEnding(believed[-1], result, not line.variation.mate or _claim(believed[-1]) is not None)


def _verdict(line: Line, result: int) -> Reason:
    if line.variation.proved:
        words = f"By the tables, {f'{colour_name(result > 0)} wins' if result else 'best play draws'}."
    elif result:
        doubt = ", though the search does not yet see how" * (abs(line.for_white) < _CLEAR_WIN)
        words = f"{colour_name(result > 0)} is winning{doubt} ({in_pawns(line.for_white)})."
    else:
        words = f"It is a draw ({in_pawns(line.for_white)})."
    return Reason(words, (), "verdict")


def with_ending(reasons: list[Reason], known: KnownEnding | None, line: Line) -> list[Reason]:
    """Put the ending's name and method before the reasons for a score. Where the result is known, a verdict takes the
    place of them, since general advice would mislead there."""
    result = known.result if known else _proved_result(line)
    if result is not None and not line.variation.mate:
        needs_tactic = result and not (known and _claim(known.match))  # a case that claims the win gives its method
        reasons = [_verdict(line, result), *(reason for reason in reasons if reason.is_tactic and needs_tactic)]
    if not known:
        return reasons
    origin = known.match.case.origin
    example = [Reason(f"This ending arose in {origin}.", (), "ending")] if origin else []
    return [Reason(known.words, tuple(chess.scan_forward(line.start.occupied)), "ending"), *reasons, *example]


def endings_met(evaluator: Evaluator, lines: Iterable[Line]) -> Iterator[str]:
    """For each position of a game, name its ending if that is new to the game, and otherwise give nothing."""
    told = set[str]()
    for line in lines:
        known = None if best_capture(line.start) else known_ending(evaluator, line)  # an exchange is not yet over
        yield known.words if known and known.match.case.title not in told else ""
        told |= {known.match.case.title} if known else set()
