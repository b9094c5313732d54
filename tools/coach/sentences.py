"""Why a position has its score, in a few sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import chess

from ...cbr.explain.exchanges import after, is_quiet, is_recapture, pending_exchange, spoils, winning_words
from ...cbr.explain.explanation import Breakdown, explain
from ...cbr.explain.themes import INITIATIVE, MATERIAL, themes_of
from ...cbr.explain.words.material import army_words, balance_words, colour_name, is_nearly_bare, men_of
from ...cbr.explain.words.notes import addressed
from ...cbr.explain.words.structures import structure_of
from ...engine.results import Variation
from .grounds import Ground, Outlook, outlook_of, tolerance
from .motifs import Motif, motifs_in
from .observations import evidence_for
from .routes import Adviser

_CENTRAL_FILES = chess.BB_FILE_C | chess.BB_FILE_D | chess.BB_FILE_E | chess.BB_FILE_F
_DISAGREEMENT = 35
PAWN_WON = 50  # the least change of score at which a line's gain of material is believed
_WINNING, CLEAR = 300, 100
_A_PIECE = 3  # pawns
_VERDICTS = ((_WINNING, "is winning"), (CLEAR, "is clearly better"), (35, "is a little better"))
_MOST_MOTIFS, _MATE_PLIES = 2, 9
_EXCHANGE_PLIES, _PLIES_BEYOND = 4, 6
_CHANGED = 20  # centipawns, in one theme along the line


@dataclass(frozen=True)
class Reason:
    text: str
    squares: tuple[chess.Square, ...] = ()
    line: str = ""  # what kind of reason it is; for a ground or a mistake, its theme
    moves: tuple[chess.Move, ...] = ()  # those that it quotes
    motifs: tuple[Motif, ...] = ()
    is_tactic: bool = False  # it decides the position, so that advice on plans would be out of place
    score: int | None = None  # its part of the verdict, for White


def in_pawns(centipawns: float) -> str:
    """A mate is written as in PGN, such as `#-3`."""
    if (mate := Variation((), abs(round(centipawns)), 0).mate) is not None:
        return f"#{mate if centipawns > 0 else -mate}"
    return f"{round(centipawns) / 100 + 0.0:+.2f}"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def chief_motifs(board: chess.Board, moves: Sequence[chess.Move]) -> tuple[Motif, ...]:
    return tuple(motifs_in(board, moves)[:_MOST_MOTIFS])


def motif_words(motifs: Sequence[Motif]) -> str:
    """Give the words that follow a line with motifs, as in `; the knight on f6 is pinned to the king (pin)`."""
    phrases = (f"{motif.text} ({motif.label})" for motif in motifs)
    return f"; {', and '.join(phrases)}" if motifs else ""


def mating_line(board: chess.Board, moves: Sequence[chess.Move]) -> tuple[str, tuple[Motif, ...]]:
    """Put a mating line in words, with its motifs if it is short."""
    motifs = chief_motifs(board, moves) if len(moves) <= _MATE_PLIES and after(board, moves).is_checkmate() else ()
    return board.variation_san(moves) + motif_words(motifs), motifs


def _ahead(board: chess.Board, found: Breakdown, line: Variation) -> Reason | None:
    """What the search sees that the position does not show as it stands, if it can be named."""
    score, first = line.score if board.turn else -line.score, line.moves[0]
    if line.mate:
        winner = colour_name(board.turn == (line.mate > 0))
        words = mating_line(board, line.moves)[0] if line.mate > 0 else board.variation_san(line.moves)
        return Reason(f"{winner} mates in {abs(line.mate)}: {words}")
    if abs(score - found.score) < max(_DISAGREEMENT, abs(score) // 3):
        return None
    won, favoured = spoils(board, line.moves), score > found.score
    start = f"as it stands the score is {in_pawns(found.score)}, but"
    if is_recapture(board, first):
        text = f"{colour_name(board.turn)} recaptures, by {board.variation_san([first])}"
        return Reason(text, (first.to_square,), "material", (first,))
    # A pawn that falls only after some quiet moves was not won by force.
    is_forced = abs(won.gain) > 1 or len(won.moves) <= _EXCHANGE_PLIES or board.is_capture(first)
    if won.gain and is_forced and (won.gain > 0) == (favoured == board.turn) and abs(score - found.score) >= PAWN_WON:
        motifs = chief_motifs(board, won.moves) if won.gain > 0 else chief_motifs(after(board, [first]), won.moves[1:])
        # A pawn is not simply hanging if a piece is won with it, or if the side that takes it is still worse.
        is_free = abs(won.gain) < _A_PIECE and (score >= 0) == favoured
        motifs = tuple(each for each in motifs if each.label != "hanging pawn" or is_free)
        text = f"{start} {colour_name(favoured)} {winning_words(board, won)} after {board.variation_san(won.moves)}"
        return Reason(text + motif_words(motifs), (first.from_square, first.to_square), "material", won.moves, motifs)
    end = after(board, line.moves)
    # In a balanced position, a repetition is only one of many ways to keep the balance.
    is_saved = abs(found.score) >= CLEAR and end.is_repetition(2)
    if not line.score and (end.is_stalemate() or end.is_insufficient_material() or is_saved):
        return Reason(f"{start} the search finds only a draw: {board.variation_san(line.moves[:6])}")
    return None


def _structure(board: chess.Board, later: chess.Board) -> Iterator[Reason]:
    """Give the book's notes on a structure that is still there in the `later` position."""
    if (found := structure_of(board)) and found == structure_of(later):
        structure, owner = found
        against = structure.against if structure.against.text else structure.note
        notes = {
            colour: (structure.note if colour == owner else against).said_to(colour, board) for colour in chess.COLORS
        }
        if said := addressed(notes):
            squares = tuple(chess.scan_forward(board.pawns & _CENTRAL_FILES))
            yield Reason(" ".join([f"{structure.title}.", *said]), squares, "structure")


def facts_words(ground: Ground) -> str:
    first, *rest = (fact.text for fact in ground.facts)
    subject = first[:6] if first.startswith(("White ", "Black ")) else ""
    return ", and ".join([first, *(text.removeprefix(subject) for text in rest)])


def _ground_reasons(outlook: Outlook, verdict: int, moves: Sequence[chess.Move]) -> Iterator[Reason]:
    for ground in outlook.grounds(verdict):
        against = "against that, " * (abs(verdict) >= _DISAGREEMENT and (ground.score > 0) != (verdict > 0))
        text = f"{against}{ground.theme} ({in_pawns(ground.score)}): {facts_words(ground)}"
        if ground.is_only_the_move and (following := moves[len(outlook.moves) :][:1]):
            text += f", and would play {outlook.found.board.variation_san(following)}"
        yield Reason(text, tuple(s for fact in ground.facts for s in fact.squares), ground.theme, score=ground.score)


def _exchanged(start: chess.Board, end: chess.Board) -> Iterator[str]:
    white, black = (men_of(start, side) - men_of(end, side) for side in chess.COLORS)
    if white == black:
        yield from [f"each side gives up {army_words(white, 'a ')}"] * bool(white)
        return
    if start.queens and not end.queens and (white & black)[chess.QUEEN]:
        yield "the queens come off"
    if white - black and black - white:
        yield f"White gives {army_words(white - black, 'a ')} for {army_words(black - white, 'a ')}"
    else:
        yield f"{colour_name(bool(white - black))} gives up {army_words(white - black or black - white, 'a ')}"


def _shift(start: Breakdown, outlook: Outlook) -> Iterator[str]:
    """Name the theme that does most to move the score. Whose move it is sways every theme, so one is named only if the
    board shows something new about it."""
    end, gainer = outlook.found, outlook.found.score > start.score
    was = {theme.name: theme for theme in themes_of(start) if theme.name not in (MATERIAL, INITIATIVE)}
    gains = [((1 if gainer else -1) * (t.score - was[t.name].score), t) for t in outlook.themes if t.name in was]
    gain, theme = max(gains, key=lambda each: each[0])
    if gain >= _CHANGED and any(
        evidence_for(theme, end, side) != evidence_for(theme, start, side) for side in chess.COLORS
    ):
        yield f"{colour_name(gainer)} gains {gain / 100:.2f} in {theme.name}"
    elif abs(end.score - start.score) >= _DISAGREEMENT and start.board.turn != end.board.turn == gainer:
        yield f"{colour_name(gainer)} gets the move"


def _way_there(found: Breakdown, outlook: Outlook, verdict: int, told: int) -> Iterator[Reason]:
    """Say which position the grounds are about. A tactic has already given the first `told` plies."""
    if not outlook.moves:
        return
    start, rest = after(found.board, outlook.moves[:told]), outlook.moves[told:]
    text = f"the reasons below are for the quiet position after {start.variation_san(rest) if rest else 'that'}"
    if told and rest:
        text = f"the line goes on {start.variation_san(rest)}, and the reasons below are for the position after that"
    elif not told:
        if abs(verdict - found.score) >= _DISAGREEMENT:
            text = f"as it stands the score is {in_pawns(found.score)}. {text[0].upper()}{text[1:]}"
        if changes := [*_exchanged(found.board, outlook.found.board), *_shift(found, outlook)]:
            text += f". On the way, {', and '.join(filter(None, [', '.join(changes[:-1]), changes[-1]]))}"
    yield Reason(text, (), "line", outlook.moves)


def _beyond(outlook: Outlook, verdict: int, moves: Sequence[chess.Move]) -> Iterator[Reason]:
    """Own up to what the grounds leave over, and show how the best line goes on."""
    if abs(gap := verdict - outlook.found.score) >= max(_DISAGREEMENT, 1.5 * tolerance(verdict)):
        text = (
            f"the search sees {abs(gap) / 100:.2f} more for {colour_name(gap > 0)} than this position shows by itself"
        )
        if rest := moves[len(outlook.moves) :][:_PLIES_BEYOND]:
            text += f", in the line {outlook.found.board.variation_san(rest)}"
        yield Reason(text, (), "search")


@dataclass(frozen=True)
class Assessment:
    reasons: list[Reason]
    outlook: Outlook  # the position that the grounds are about
    verdict: int  # for White


def assess(adviser: Adviser) -> Assessment:
    """Give the verdict, any tactic, and the grounds. Unless the tactic decides, advice and the book's note follow."""
    evaluator, line = adviser.evaluator, adviser.line
    board, found = line.start, explain(evaluator, line.start)
    if board.is_checkmate() or board.is_stalemate() or board.is_insufficient_material():
        draw = (
            "it is stalemate" if board.is_stalemate() else "neither side has enough material to mate, so it is a draw"
        )
        text = _sentence(f"{colour_name(board.turn)} is checkmated" if board.is_checkmate() else draw)
        return Assessment([Reason(text)], Outlook((), found), line.for_white)
    score, ahead = line.for_white, _ahead(board, found, line.variation)
    verdict = next(
        (f"{colour_name(score > 0)} {w}" for least, w in _VERDICTS if abs(score) >= least), "it is about level"
    )
    outlook, grounds = Outlook((), found), list[Reason]()
    # A mate or a forced draw needs no other grounds, and general ones mislead in a very small ending.
    if not (is_nearly_bare(board) or (ahead and not ahead.moves)):
        told = len(ahead.moves) if ahead else 0
        outlook = outlook_of(evaluator, board, line.variation.moves, score, told)
        if grounds := list(_ground_reasons(outlook, score, line.variation.moves)):
            grounds = [
                *_way_there(found, outlook, score, told),
                *grounds,
                *_beyond(outlook, score, line.variation.moves),
            ]
    is_told = ahead or any(each.line == MATERIAL for each in grounds)
    balance = balance_words(board) if is_quiet(board) and not is_told else ""
    reasons = [Reason(f"{verdict} ({in_pawns(score)})" + f"; {balance}" * bool(balance), (), "verdict")]
    reasons = [ahead] if ahead and line.variation.mate else [*reasons, *filter(None, [ahead]), *grounds]
    reasons = [replace(reason, text=_sentence(reason.text), is_tactic=reason is ahead) for reason in reasons]
    if not ahead or (ahead.moves and is_recapture(board, ahead.moves[0])):
        postings = sorted(filter(None, map(adviser.chief_posting, chess.COLORS)), key=lambda each: len(each.before))
        reasons += [Reason(each.text, each.route, "placement", each.before) for each in postings]
        # Quiet play may change a structure in time, but one that an exchange is about to change is not worth a note.
        moves = outlook.moves or pending_exchange(board)
        later = after(board, moves if moves and board.is_capture(moves[0]) else moves[:_EXCHANGE_PLIES])
        reasons += _structure(board, later) if abs(score) < 2 * CLEAR else ()
    return Assessment(reasons, outlook, score)
