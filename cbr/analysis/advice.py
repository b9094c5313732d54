"""What the learned cases say of a position, a pattern at a time: where the pieces belong, and what matters."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import chess
import numpy as np
from numpy.typing import NDArray

from ..components import PARTS
from ..components import pattern_keys as trees
from ..components.view import LANES
from ..model.features import ENDING_PHASE
from ..model.learned import SCALE
from ..model.turning import words_for
from .exchanges import best_capture
from .material_words import colour_name, men_of, squares_words, worth
from .notes import addressed
from .posts import Post
from .retrieved import Path
from .structures import phase_of
from .titles import ONE_SIDE, Title, title_of

_MOST_KINDS = 2  # of piece, for each side
_RAISED, _LEAST_EFFECT = 1.25, 4  # for a percentage to be named: its ratio, and its centipawns here
_DRAWISH, _CLOSE = 0.8, 3  # a scale, and a lead in pawns
_TECHNICAL = 6  # pieces and pawns. So small an ending is a matter of exact play, where general advice misleads
_IN_FLUX = 2  # pawns that the mover can take at once, so that neither the material nor the squares will last
_NAMED = {trees.CENTRE: 40, trees.MATERIAL: 25, trees.PASSERS: 20}  # what a usual title adds to a pattern's weight
# The sums of the other parts hold large constants, so a percentage on one of them is not what it seems to be.
_TELLING = (
    *("bishop_pair", "mobility.knights", "mobility.bishops", "mobility.queens", "space", "outposts.occupied"),
    *("open_files.rooks", "seventh_rank", "weak_squares", "pawn_structure.weak_pawns", "pawn_structure.majorities"),
    *("passed_pawns.advance", "passed_pawns.own_king", "passed_pawns.path", "king_attack.checks"),
    *("king_attack.weak_squares", "king_shelter.open_lines", "king_activity.near_pawns", "development.pieces"),
)
_TELLING_PARTS = [part for part in PARTS if part.name in _TELLING]
assert len(_TELLING_PARTS) == len(_TELLING)


@dataclass(frozen=True)
class Advice:
    """Both sides' cases about one thing, such as the centre or White's king."""

    title: str
    sentences: tuple[str, ...]
    paths: tuple[Path, ...]
    posts: tuple[Post, ...]
    notes: Mapping[chess.Color, str]  # what the books say to each side
    weight: float

    @property
    def text(self) -> str:
        return " ".join([f"{self.title}.", *self.sentences])


def _belonging(posts: Sequence[Post]) -> Iterator[str]:
    """Say where the pieces belong, as in `White's bishops belong on f4 and d3, and Black's knight on c4`."""
    phrases = []
    for us in (chess.WHITE, chess.BLACK):
        own = sorted((post for post in posts if post.path.us == us), key=lambda post: -post.worth)
        for kind in list(dict.fromkeys(post.kind for post in own))[:_MOST_KINDS]:
            squares = [post.square for post in own if post.kind == kind]
            many, whose = len(squares) > 1, f"{colour_name(us)}'s"
            verb = "" if phrases else "belong " if many else "belongs "
            phrases.append(f"{whose} {chess.piece_name(kind)}{'s' * many} {verb}on {squares_words(squares)}")
    if phrases:
        yield f"{', '.join(phrases[:-1])}{', and ' * (len(phrases) > 1)}{phrases[-1]}."


def _emphasis(paths: Sequence[Path], parts: NDArray[np.float64], ratios: NDArray[np.float64]) -> tuple[str, float]:
    """The one raised percentage that does most here, with its effect. The other trees must not undo it."""
    found = [("", 0.0)]
    for path, part in ((path, part) for path in paths for part in _TELLING_PARTS):
        ratio, place = path.as_edited[part.lane], (int(not path.us), part.lane)
        effect = abs(parts[place] * (1 - 1 / ratio))
        if min(ratio, ratios[place]) >= _RAISED and effect >= _LEAST_EFFECT:
            amount = round((ratio - 1) * 20) * 5
            found.append((f"For {colour_name(path.us)}, it puts {amount}% more weight on {part.words}.", float(effect)))
    return max(found, key=lambda each: each[1])


def _is_close(board: chess.Board) -> bool:
    """Tell whether material is nearly level, since with a large lead a small scale only trims a won score."""
    return abs(worth(men_of(board, chess.WHITE)) - worth(men_of(board, chess.BLACK))) <= _CLOSE


def _notes(paths: Sequence[Path], board: chess.Board) -> dict[chess.Color, str]:
    """What the books say to each side. Their notes on centres and wings are about the middlegame."""
    is_of_pawns = paths[0].pattern.tree in (trees.CENTRE, trees.QUEENSIDE, trees.KINGSIDE)
    if board.occupied.bit_count() <= _TECHNICAL or (is_of_pawns and phase_of(board) <= ENDING_PHASE):
        return {}
    return {path.us: note for path in paths if (note := title_of(path.pattern).note.said_to(path.us, board))}


def _heading(paths: Sequence[Path]) -> tuple[str, Title, chess.Color]:
    """The words that head the advice, the title that they come from, and the side that has the pattern."""
    title, path = max(
        ((title_of(path.pattern), path) for path in paths),
        key=lambda each: (bool(each[0].note.text), each[0].ours is not False, len(each[1].nodes)),
    )
    text, tree = words_for(path.us, title.text), path.pattern.tree
    owner = path.us != (tree == trees.THEIR_KING or title.ours is False)
    if tree in (trees.OUR_KING, trees.THEIR_KING, trees.PASSERS) or text.endswith("majority"):
        text = f"{colour_name(owner)}'s {text[0].lower()}{text[1:]}"
    elif tree == trees.MATERIAL:
        text = text.replace(ONE_SIDE, colour_name(path.us == ((path.pattern.lead or 0) > 0)))
        text = text.replace("The bishop pair", f"{colour_name(owner)}'s bishop pair")
        ours, theirs = (army.minors or 0 for army in path.pattern.armies)
        text = text.replace("An extra", f"{colour_name(path.us == (ours > theirs))}'s extra")
    return text, title, owner


def _advice(paths: Sequence[Path], posts: Sequence[Post], emphasis: tuple[str, float], board: chess.Board) -> Advice:
    (text, title, owner), notes, (remark, effect) = _heading(paths), _notes(paths, board), emphasis
    is_ending = phase_of(board) <= ENDING_PHASE
    if worst := min((post for post in posts if post.worth < 0), key=lambda post: post.worth, default=None):
        piece = f"{chess.piece_name(worst.kind)} on {chess.square_name(worst.square)}"
        remark = f"{colour_name(worst.path.us)}'s {piece} is poorly placed."
    if is_ending or board.occupied.bit_count() <= _TECHNICAL:
        remark, effect = remark * bool(worst), 0.0
    if (scale := min(path.as_edited[SCALE] for path in paths)) <= _DRAWISH and is_ending and _is_close(board):
        remark, effect = "An advantage is hard to turn into a win here.", 100 * (1 - scale)
    praised = [post for post in posts if post.worth > 0]
    against = "Against it, " * all(post.path.pattern.tree == trees.THEIR_KING for post in praised)
    sentences = (*(against + sentence for sentence in _belonging(praised)), *filter(None, [remark]))
    chief = notes if title.ours is None else {owner: notes.get(owner, "")}
    sentences = sentences or tuple(addressed(chief)[:1])
    named = _NAMED.get(paths[0].pattern.tree, 5) * bool(sentences and notes)
    return Advice(text, sentences, tuple(paths), tuple(posts), notes, sum(abs(p.worth) for p in posts) + effect + named)


def _subject(path: Path) -> tuple[int, bool] | None:
    """What both sides' cases may be about."""
    pattern = path.pattern
    if pattern.tree in (trees.OUR_KING, trees.THEIR_KING):
        return trees.OUR_KING, path.us == (pattern.tree == trees.OUR_KING)
    if pattern.tree == trees.PASSERS:
        return (pattern.tree, path.us) if pattern.passed_files[0] else None
    return (pattern.tree, True) if pattern.tree < trees.SQUARE_TREES else None


def _said_once(found: Iterable[Advice]) -> Iterable[Advice]:
    """Where the kings stand alike and a book's note is all there is to say, it is said of both together."""
    by_words: dict[object, Advice] = {}
    for each in found:
        whose, _, title = each.title.partition("'s ")
        note = each.notes.get(whose == "White", "")
        is_plain = each.paths[0].pattern.king is not None and each.sentences == (f"For {whose}: {note}",)
        key = (title, note) if is_plain else object()
        if twin := by_words.get(key):
            title, notes = f"{title[0].upper()}{title[1:]}, for both sides", dict.fromkeys(chess.COLORS, note)
            each = Advice(title, (note,), twin.paths + each.paths, (), notes, twin.weight)
        by_words[key] = each
    return by_words.values()


def advice_from(
    paths: Sequence[Path], find_posts: Callable[[], Sequence[Post]], board: chess.Board, parts: NDArray[np.float64]
) -> list[Advice]:
    """The chief first. A pattern that has nothing to say is left out.

    `parts` is by colour and lane, with every percentage applied. `find_posts` is slow, so it is called only where
    its squares would be given.
    """
    subjects, ratios = defaultdict[tuple[int, bool] | None, list[Path]](list), np.ones_like(parts)
    for path in paths:
        subjects[_subject(path)].append(path)
        ratios[int(not path.us)] *= path.as_edited[:LANES]
    if in_flux := best_capture(board) >= _IN_FLUX:
        subjects.pop((trees.MATERIAL, True), None)
    posts = () if in_flux or board.occupied.bit_count() <= _TECHNICAL else find_posts()
    found = (
        _advice(own, [post for post in posts if post.path in own], _emphasis(own, parts, ratios), board)
        for subject, own in subjects.items()
        if subject
    )
    return sorted((each for each in _said_once(found) if each.weight), key=lambda each: -each.weight)
