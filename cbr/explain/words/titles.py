"""What a player calls a pattern: its usual title where it has one, and otherwise plain words."""

import functools
import re
from dataclasses import dataclass, replace

import chess

from ...cases.patterns import Pattern
from ...questions.counts import TurnAnswer
from ...questions.kings import OUR_KING, THEIR_KING, KingAnswer
from ...questions.material import MOST_LEAD, MOST_PAWNS_AHEAD, LeadAnswer, Material, MaterialAnswer
from ...questions.passed_pawns import PassedAnswer
from ...questions.pawns import CENTRE, QUEENSIDE, Pawns, PawnsAnswer
from ...questions.question import Answer
from ...scopes.mirroring import words_for
from .armies import armies_words, lead_words
from .material import NUMBERS, colour_name, listed
from .notes import NO_NOTE, Note
from .questions import reply_words, statement_words
from .structures import Structure, demands, structures

_IN_TOUCH = 2  # ranks
_OUTSIDE, _CENTRAL = 0b11000011, 0b00011000  # files


@dataclass(frozen=True)
class Title:
    name: str
    note: Note = NO_NOTE
    ours: bool | None = None  # whether we are the side that has it, if only one side does
    is_possessive: bool = False  # players say whose it is, as in `White's fianchetto`
    pawns: str = ""  # what follows the name of a balance of material, as in `a pawn up`
    leads: bool | None = None  # whether we have more pawns, if either side does

    def _with_pawns(self, name: str, leader: str) -> str:
        return f"{name}, {'' if self.leads is None else f'{leader} '}{self.pawns}" if self.pawns else name

    @property
    def text(self) -> str:
        """The title of a case, which holds for either colour."""
        return self._with_pawns(self.name, "one side")

    def owner(self, us: chess.Color) -> chess.Color:
        return us == (self.ours is not False)

    def on_board(self, us: chess.Color) -> str:
        """The title in one position, with its own colours and squares."""
        name = words_for(us, self.name)
        if self.is_possessive:
            name = re.sub("^(The|An) ", "", name)
            name = f"{colour_name(self.owner(us))}'s {name[0].lower()}{name[1:]}"
        return self._with_pawns(name, colour_name(us == self.leads))


def _shows(pawns: Pawns | None, has_b_pawn: bool | None, words: str) -> bool:
    """Whether the pattern leaves no doubt of it."""
    region, held = (pawns.region, pawns.squares) if pawns else (0, 0)
    for squares, wanted in demands(words):
        if squares == chess.BB_FILE_B and has_b_pawn is not None:
            if has_b_pawn != wanted:
                return False
        elif not squares & region or bool(squares & held) != wanted:
            return False
    return True


@functools.cache
def _with_king_on(king: chess.Square | None) -> list[Structure]:
    square = "" if king is None else chess.square_name(king)
    return [each for each in structures() if square in (each.king.split() or [""])]


def _named_structure(answer: PawnsAnswer) -> Title | None:
    pawns, b_pawns, king = answer.pawns, answer.b_pawns or (None, None), None
    views = [(pawns, b_pawns, True), ([each and each.turned() for each in pawns[::-1]], b_pawns[::-1], False)]
    if isinstance(answer, KingAnswer):
        theirs = not answer.is_ours
        views, king = [views[theirs]], answer.king ^ (56 * theirs)
    for structure in _with_king_on(king):
        for (own, other), (own_b, other_b), is_ours in views:
            if _shows(own, own_b, structure.ours) and _shows(other, other_b, structure.theirs):
                if not structure.against.text:
                    return Title(structure.title, structure.note)
                note = structure.note if is_ours else structure.against
                return Title(structure.title, note, is_ours, structure.title.endswith("majority"))
    return None


def _on(squares: int) -> str:
    return listed(sorted(map(chess.square_name, chess.scan_forward(squares))))


def _file_words(files: int) -> str:
    names = [chess.FILE_NAMES[file] for file in chess.scan_forward(files & 255)]
    return f"{listed(f'{name}-' for name in names)}file{'s' * (len(names) > 1)}"


def _pawn_words(answer: PawnsAnswer) -> str:
    ours, theirs = answer.pawns
    assert ours and theirs
    if not ours.squares | theirs.squares:
        return f"No pawns on the {_file_words(ours.files)}"
    subject = answer.question.subject
    where = "Centre " if subject is CENTRE else "Queenside " if subject is QUEENSIDE else "Kingside "
    if subject is CENTRE and (ours.squares | theirs.squares) & ~(_CENTRAL * chess.BB_FILE_A):
        where = ""
    more, fewer = sorted((ours.squares, theirs.squares), key=lambda squares: not squares)
    against = f" against {_on(fewer)}" if fewer else ", unopposed"
    return f"{where}pawn{'s' * (more.bit_count() > 1)} on {_on(more)}{against}".capitalize()


def _king_words(answer: KingAnswer) -> str:
    own, enemy = answer.pawns[:: 1 if answer.is_ours else -1]
    words = f"King on {chess.square_name(answer.king)}"
    words += "" if not own else f" with {_on(own.squares)}" if own.squares else " with no pawn cover"
    return words + (f", facing {_on(enemy.squares)}" if enemy and enemy.squares else "")


def _material_title(ours: Material, theirs: Material, opposite: bool) -> Title | None:
    """Name the balance of two armies whose minor pieces are counted."""
    pair = sorted(army.letters.rstrip("012345678p") for army in (ours, theirs))
    heavy = [(army.queens, army.rooks) for army in (ours, theirs)]
    if title := _ENDINGS.get(" ".join(each.replace("none", "") or "k" for each in pair)):
        return _OPPOSITE if opposite else title
    if heavy[0] == heavy[1] and ours.minors == theirs.minors:
        if opposite:
            return _OPPOSITE_WITH_PIECES
        if (ours.bishops == 2) != (theirs.bishops == 2):
            return Title("The bishop pair", _PAIR_NOTES[theirs.bishops == 2], ours.bishops == 2, True)
        if ours.minors == 1 and ours.bishops != theirs.bishops:
            return Title(
                "Bishop against knight", Note("The bishop likes play on both wings, and the knight a fixed pawn.")
            )
        if not ours.minors:
            return Title("Heavy pieces", Note("The safer king matters more than a pawn."))
        if not ours.queens and ours.rooks + (ours.minors or 0) >= 4:
            return Title("Queenless middlegame", Note("Weak pawns and open files now count for more than an attack."))
        return None
    gaps = (ours.queens - theirs.queens, ours.rooks - theirs.rooks, (ours.minors or 0) - (theirs.minors or 0))
    if heavy[0] == heavy[1] and abs(gaps[2]) == 1:
        return Title("An extra minor piece", _EXTRA_PIECE_NOTES[gaps[2] < 0], gaps[2] > 0, True)
    title = _IMBALANCES.get(greater := max(gaps, (-gaps[0], -gaps[1], -gaps[2])))
    return title and replace(title, ours=gaps == greater, is_possessive=True)


_OPPOSITE = Title(
    "Opposite bishops", Note("The defender holds one colour completely, so a pawn or two is seldom enough.")
)
_OPPOSITE_WITH_PIECES = Title(
    "Opposite bishops with other pieces",
    Note(
        "The attacker plays as if a piece up, because the defender's bishop guards the wrong squares.",
        ("us.majors", "them.majors"),
    ),
)
_PAIR_NOTES = (
    Note("Open the position, and take squares from the knight."),
    Note("Keep the position shut, and find a post."),
)
_WITH_ROOKS = Note("Keep a rook active, and bring the king into play.", ("us.pieces - them.pieces = 0",))
_EXTRA_PIECE_NOTES = (
    Note("Exchange pieces, and keep pawns on.", ("them.pieces", "us.pawns", "them.pawns - us.pawns <= 2")),
    Note("Exchange pawns, and keep pieces on.", ("us.pieces", "us.pawns", "them.pawns", "us.pawns - them.pawns <= 2")),
)
_ENDINGS = {
    "k k": Title("Pawn ending", Note("The more active king, or a spare tempo, usually decides.")),
    "r r": Title("Rook ending", Note("An active rook is worth a pawn, and belongs behind a passed one.")),
    "rr rr": Title("Double rook ending", Note("Two rooks on the seventh rank outweigh a pawn or two.")),
    "q q": Title("Queen ending", Note("How far a passed pawn has got matters more than how many pawns there are.")),
    "m m": Title("Minor-piece ending", Note("The king is as strong as the piece, so bring it out.")),
    "n n": Title("Knight ending", Note("It plays like a pawn ending, and an outside passed pawn counts double.")),
    "b b": Title("Bishop ending", Note("Keep the pawns off the bishop's colour, and fix theirs on it.")),
    "b n": Title(
        "Bishop against knight ending", Note("The bishop works on both wings at once, and the knight must choose.")
    ),
}
_IMBALANCES = {  # by one side's lead in queens, rooks and minor pieces
    (0, 1, -1): Title(
        "An extra exchange", Note("The rook needs an open file, and the minor piece a safe post.", ("pawns >= 4",))
    ),
    (0, 1, -2): Title(
        "Rook against two minor pieces", Note("The pieces are better in attack, and the rook in an ending.")
    ),
    (1, -2, 0): Title(
        "Queen against two rooks", Note("The rooks are better when they are joined and their king is safe.")
    ),
    (1, -1, -1): Title("Queen against rook and minor piece", Note("The queen needs two targets.")),
    (1, 0, -3): Title("Queen against three minor pieces", Note("The pieces are better when they guard one another.")),
}


def _of_material(answer: MaterialAnswer) -> Title:
    (ours, theirs), lead = answer.armies, answer.pawns_ahead
    plain = armies_words(answer)
    title = None if ours.minors is None else _material_title(ours, theirs, answer.opposite_bishops)
    is_rook_ending = ours.rooks and theirs.rooks and ours.minors is not None and not (ours.queens or theirs.queens)
    title = title or Title(plain[0].upper() + plain[1:], _WITH_ROOKS if is_rook_ending else NO_NOTE)
    if ours.pawns is not None and theirs.pawns is not None:
        more, fewer = (NUMBERS[count] for count in sorted((ours.pawns, theirs.pawns), reverse=True))
        count = f"{more} pawn{'s' * (more != 'one')}"
        if more == fewer:
            level = f"with {count}" if title.name.endswith("each") else count + " each" * bool(ours.pawns)
            return replace(title, pawns=level)
        uneven = f"with {count} against {fewer.replace('no', 'none')}"
        return replace(title, pawns=uneven, leads=ours.pawns > theirs.pawns)
    return replace(title, pawns=f"{lead_words(lead, MOST_PAWNS_AHEAD)} up", leads=lead > 0) if lead else title


def _of_passers(answer: PassedAnswer) -> Title:
    files, theirs = answer.files
    where = _on(answer.squares) if answer.squares else f"the {_file_words(files)}"
    against = f", against one{' or more' * (theirs.bit_count() > 1)} on the {_file_words(theirs)}" if theirs else ""
    if not files:
        return Title(f"Against a passed pawn on the {_file_words(theirs)}" if theirs else "No passed pawn")
    neighbours = files & (files << 1)
    ranks = [square >> 3 for square in chess.scan_forward(answer.squares)] or [0]
    if neighbours and ranks[-1] - ranks[0] > _IN_TOUCH:
        name, note = "Passed pawns", "Bring up the one behind, so that they can guard each other."
    elif neighbours and neighbours.bit_count() == files.bit_count() - 1:
        name, note = "Connected passed pawns", "They can guard each other as they go, so advance them together."
    elif neighbours:
        name, note = "Passed pawns", "Those on neighbouring files can guard each other, so advance them together."
    elif files.bit_count() > 1:
        name, note = "Split passed pawns", "The further apart they are, the harder they are to stop."
    elif files & _OUTSIDE:
        name, note = "Outside passed pawn", "In an ending it is a decoy, which draws a defender far away."
    else:
        name = "Central passed pawn" if files & _CENTRAL else "Passed pawn"
        note = "Push it with support. If it is blockaded, open a second front."
    return Title(f"{name} on {where}{against}", Note(note, ("not queens or us.passed_pawns@4-7",)), True, True)


def title_of(answer: Answer) -> Title:
    """Name an answer, with the squares of the board on which we are White."""
    match answer:
        case MaterialAnswer():
            return _of_material(answer)
        case PassedAnswer():
            return _of_passers(answer)
        case TurnAnswer():
            return Title("Our move" if answer.value else "Their move")
        case LeadAnswer(lead=lead):
            words = f"{lead_words(lead, MOST_LEAD, 'point')} {'up' if lead > 0 else 'down'} in material".capitalize()
            phases = "in phases {} to {}".format(*answer.phases) if answer.phases else ""
            return Title(words if lead else "Level material", pawns=phases)
        case KingAnswer():
            title = _named_structure(answer) or Title(_king_words(answer))
            return replace(title, ours=answer.is_ours, is_possessive=True)
        case PawnsAnswer():
            return _named_structure(answer) or Title(_pawn_words(answer))
    return Title(statement_words(answer).capitalize())


@functools.cache
def _details(answer: Answer) -> str:
    if isinstance(answer, KingAnswer):
        return f"{'our' if answer.is_ours else 'their'} {reply_words(answer)}"
    if isinstance(answer, PawnsAnswer) and (pawns := answer.pawns[0]):
        first, *_, last = 2 * [chess.FILE_NAMES[file] for file in chess.scan_forward(pawns.files & 255)]
        return f"on {f'the {first}-file' if first == last else f'files {first} to {last}'}, {reply_words(answer)}"
    return reply_words(answer) if isinstance(answer, MaterialAnswer | PassedAnswer) else ""


def pattern_details(pattern: Pattern) -> str:
    """Say what tells a pattern from others with its title, with the squares of the board on which we are White."""
    return ". ".join(text[0].upper() + text[1:] for text in map(_details, pattern.answers) if text)


def pattern_title(pattern: Pattern) -> str:
    """Join the titles of its answers. Where there are several, a king's says whose it is."""
    if len(pattern.answers) == 1:
        return title_of(pattern.answers[0]).text
    owners = {OUR_KING: " (ours)", THEIR_KING: " (theirs)", None: ""}
    return ". ".join(title_of(each).text + owners.get(each.question.subject, "") for each in pattern.answers)
