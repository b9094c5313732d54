"""What the learned cases say of a position, a pattern at a time: what matters, and what the books advise."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import chess
import numpy as np
from numpy.typing import NDArray

from ..cases.learned import SCALE
from ..components import PARTS
from ..components.registry import Part
from ..components.view import LANES
from ..questions.kings import OUR_KING, THEIR_KING, KingAnswer
from ..questions.material import MATERIAL
from ..questions.passed_pawns import PASSED, PassedAnswer
from ..questions.pawns import CENTRE, KINGSIDE, QUEENSIDE, PawnsAnswer
from ..questions.question import Subject
from .exchanges import after, pending_exchange
from .retrieved import Path
from .words.material import colour_name, is_nearly_bare, material_lead
from .words.notes import addressed
from .words.structures import is_ending
from .words.titles import Title

_RAISED, _LEAST_EFFECT = 1.25, 4  # for a percentage to be named: its ratio, and its centipawns here
_DRAWISH, _CLOSE = 0.8, 3  # a scale, and a lead in pawns
# What a usual title adds to a pattern's weight.
_NAMED: dict[Subject | None, int] = {CENTRE: 40, MATERIAL: 25, PASSED: 20}
_OF_STRUCTURE = (
    *("mobility.knights", "mobility.bishops", "space", "outposts.occupied", "open_files.rooks", "weak_squares"),
    *("pawn_structure.weak_pawns", "development.pieces"),
)
# By subject: the parts that bear on its patterns. The sums of some others hold large constants, so a percentage on one
# of them is not what it seems to be.
_TELLING: dict[Subject | None, tuple[str, ...]] = {
    MATERIAL: (
        *("bishop_pair", "mobility.knights", "mobility.bishops", "mobility.queens", "open_files.rooks", "seventh_rank"),
        *("pawn_structure.majorities", "passed_pawns.advance", "king_activity.near_pawns"),
    ),
    **dict.fromkeys((CENTRE, QUEENSIDE, KINGSIDE), _OF_STRUCTURE),
    OUR_KING: ("king_shelter.open_lines",),
    THEIR_KING: ("king_attack.checks", "king_attack.weak_squares"),
    PASSED: ("passed_pawns.advance", "passed_pawns.own_king", "passed_pawns.path"),
}
_PARTS = {part.name: part for part in PARTS}


@dataclass(frozen=True)
class Advice:
    """Both sides' cases about one thing, such as the centre or White's king."""

    title: str
    sentences: tuple[str, ...]
    paths: tuple[Path, ...]
    notes: Mapping[chess.Color, str]  # what the books say to each side
    weight: float

    @property
    def text(self) -> str:
        return " ".join([f"{self.title}.", *self.sentences])

    @property
    def further_notes(self) -> list[str]:
        """Those that the sentences do not give."""
        return addressed({colour: note for colour, note in self.notes.items() if note not in self.text})


def telling_parts(path: Path) -> list[Part]:
    return [_PARTS[name] for name in _TELLING.get(path.subject, ())]


def _emphasis(paths: Sequence[Path], parts: NDArray[np.float64], ratios: NDArray[np.float64]) -> tuple[str, float]:
    """The one raised percentage that does most here, with its effect. The other trees must not undo it."""
    found = [("", 0.0)]
    for path, part in ((each, part) for each in paths for part in telling_parts(each)):
        ratio, place = path.as_edited[part.lane], (int(not path.us), part.lane)
        effect = abs(parts[place] * (1 - 1 / ratio))
        if min(ratio, ratios[place]) >= _RAISED and effect >= _LEAST_EFFECT:
            amount = round((ratio - 1) * 20) * 5
            remark = f"{colour_name(path.us)} should care {amount}% more than usual about {part.words}."
            found.append((remark, float(effect)))
    return max(found, key=lambda each: each[1])


def _notes(paths: Sequence[Path], board: chess.Board) -> dict[chess.Color, str]:
    """What the books say to each side. Their notes on centres and wings are about the middlegame."""
    is_of_pawns = paths[0].subject in (CENTRE, QUEENSIDE, KINGSIDE)
    if is_nearly_bare(board) or (is_of_pawns and is_ending(board)):
        return {}
    return {path.us: note for path in paths if (note := path.title.note.said_to(path.us, board))}


def _heading(paths: Sequence[Path]) -> tuple[Title, chess.Color]:
    """The title that says most, and the side from which it is seen."""
    return max(
        ((path.title, path.us, len(path.nodes)) for path in paths),
        key=lambda each: (bool(each[0].note.text), each[0].ours is not False, each[2]),
    )[:2]


def _advice(paths: Sequence[Path], emphasis: tuple[str, float], board: chess.Board) -> Advice:
    """What was learned comes first, and then the book's note."""
    (title, us), notes, (remark, effect) = _heading(paths), _notes(paths, board), emphasis
    owner = title.owner(us)
    if is_ending(board) or is_nearly_bare(board):
        remark, effect = "", 0.0
    # With a large lead, a small scale only trims a won score.
    is_close = abs(material_lead(board, us)) <= _CLOSE
    if (scale := min(path.as_edited[SCALE] for path in paths)) <= _DRAWISH and is_ending(board) and is_close:
        remark, effect = "An advantage is hard to turn into a win here.", 100 * (1 - scale)
    chief = addressed(notes if title.ours is None else {owner: notes.get(owner, "")})
    sentences = tuple(filter(None, [remark, *([notes[owner]] if chief and title.is_possessive else chief[:1])]))
    named = _NAMED.get(paths[0].subject, 5) * bool(sentences and notes)
    return Advice(title.on_board(us), sentences, tuple(paths), notes, effect + named)


def _topic(path: Path) -> tuple[Subject, bool] | None:
    """What both sides' cases may be about."""
    if isinstance(path.chief, KingAnswer):
        return OUR_KING, path.us == path.chief.is_ours
    if isinstance(path.chief, PassedAnswer):
        return (PASSED, path.us) if path.chief.files[0] else None
    return (path.subject, True) if path.subject in _TELLING and path.subject else None


def _outlasts(path: Path, board: chess.Board, settled: chess.Board) -> bool:
    """Whether the pattern is still there once some captures have led to `settled`."""
    changed = chess.SquareSet(board.pawns ^ settled.pawns)
    if not isinstance(path.chief, PawnsAnswer):
        return path.subject is PASSED and not changed
    return not any(pawns and (changed if path.us else changed.mirror()) & pawns.region for pawns in path.chief.pawns)


def _said_once(found: Iterable[Advice]) -> Iterable[Advice]:
    """Where the kings stand alike and a book's note is all there is to say, it is said of both together."""
    by_words: dict[object, Advice] = {}
    for each in found:
        title, us = _heading(each.paths)
        note = each.notes.get(title.owner(us), "")
        is_plain = isinstance(each.paths[0].chief, KingAnswer) and each.sentences == (note,)
        key = (title.name, note) if is_plain else object()
        if twin := by_words.get(key):
            notes = dict.fromkeys(chess.COLORS, note)
            each = Advice(f"{title.name}, for both sides", (note,), twin.paths + each.paths, notes, twin.weight)
        by_words[key] = each
    return by_words.values()


def advice_from(paths: Sequence[Path], board: chess.Board, parts: NDArray[np.float64]) -> list[Advice]:
    """The chief first. A pattern that has nothing to say is left out, and a king in check has no time for any.

    `parts` is by colour and lane, with every percentage applied.
    """
    subjects, ratios = defaultdict[tuple[Subject, bool] | None, list[Path]](list), np.ones_like(parts)
    for path in paths:
        subjects[_topic(path)].append(path)
        ratios[int(not path.us)] *= path.as_edited[:LANES]
    if (settled := after(board, captures := pending_exchange(board))).is_check():
        return []
    # Two trees may see one structure, as the centre and the queenside both see a Queen's Gambit.
    by_title = defaultdict[str, list[Path]](list)
    for subject, own in subjects.items():
        if subject and (not captures or all(_outlasts(path, board, settled) for path in own)):
            title, us = _heading(own)
            by_title[title.on_board(us)] += own
    found = (_advice(own, _emphasis(own, parts, ratios), settled) for own in by_title.values())
    return sorted((each for each in _said_once(found) if each.weight), key=lambda each: -each.weight)
