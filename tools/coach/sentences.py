"""Why a position has its score, in a few sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import chess

from ...cbr.evaluator import Evaluator
from ...cbr.explain.evidence import Side
from ...cbr.explain.exchanges import after, is_quiet, is_recapture, pending_exchange, spoils, winning_words
from ...cbr.explain.explanation import Breakdown, explain
from ...cbr.explain.words.material import balance_words, colour_name, is_nearly_bare
from ...cbr.explain.words.notes import addressed
from ...cbr.explain.words.structures import structure_of
from ...engine.lines import Searched
from ...engine.results import Variation
from .motifs import Motif, motifs_in
from .observations import observe

_NOTABLE = 10  # centipawns
_CENTRAL_FILES = chess.BB_FILE_C | chess.BB_FILE_D | chess.BB_FILE_E | chess.BB_FILE_F
_DISAGREEMENT = 35
PAWN_WON = 50  # the least change of score at which a line's gain of material is believed
_WINNING = 300
_VERDICTS = ((_WINNING, "is winning"), (100, "is clearly better"), (35, "is a little better"))
_MOST_MOTIFS, _MATE_PLIES = 2, 9
_MISPLACED = 15  # centipawns that a piece would gain on the square where it belongs


@dataclass(frozen=True)
class Reason:
    text: str
    squares: tuple[chess.Square, ...] = ()
    line: str = ""  # of the explanation, which backs it; for a mistake, its theme
    moves: tuple[chess.Move, ...] = ()  # those that it quotes
    motifs: tuple[Motif, ...] = ()
    is_tactic: bool = False  # it decides the position, so that advice on plans would be out of place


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


def _observed(board: chess.Board, scores: Mapping[str, float], only: chess.Color | None = None) -> Iterator[Reason]:
    """The components that count for most, wherever the board shows why. The scores are White's."""
    for name, score in sorted(scores.items(), key=lambda each: -abs(each[1])):
        if name == "king_shelter" and is_nearly_bare(board):
            continue
        if abs(score) >= _NOTABLE and only in (None, score > 0) and (seen := observe(name, board, score > 0)):
            yield Reason(f"{seen.text} ({name.replace('_', ' ')} {in_pawns(score)})", seen.squares, name)


def _about_a_man(found: Breakdown) -> Iterator[Reason]:
    """The authored case about one piece that does most."""
    for match in sorted((match for match in found.men if match.worth), key=lambda match: -abs(match.worth))[:1]:
        man, score = chess.piece_name(match.kind), match.worth if match.us else -match.worth
        text = f"{colour_name(match.us)}'s {man} on {chess.square_name(match.square)} fits the case {match.case.name}"
        yield Reason(f"{text} ({in_pawns(score)})", (match.square,), f"cases about {man}s")


def _static_reasons(board: chess.Board, found: Breakdown, score: int) -> Iterator[Reason]:
    """First what speaks for the side that `score` favours, and then the weightiest of the rest."""
    net = found.net
    for name in ("scale", "drawishness"):
        if abs(score) < _WINNING and abs(net.get(name, 0)) >= max(_DISAGREEMENT, abs(found.score) / 2):
            yield Reason(f"such an ending is hard to win ({name} {in_pawns(net[name])})", (), name)
            break
    first = list(islice(_observed(board, net, score > 0), 1))
    rest = (reason for reason in _observed(board, net) if reason not in first)
    yield from first
    yield from _about_a_man(found)
    for reason in rest:
        against = abs(score) >= _DISAGREEMENT and (net[reason.line] > 0) != (score > 0)
        yield replace(reason, text=f"against that, {reason.text}") if against else reason


def _ahead(board: chess.Board, found: Breakdown, line: Searched) -> Reason | None:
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
        return Reason(f"{colour_name(board.turn)} recaptures, by {board.variation_san([first])}", (first.to_square,))
    if won.gain and (won.gain > 0) == (favoured == board.turn) and abs(score - found.score) >= PAWN_WON:
        motifs = chief_motifs(board, won.moves) if won.gain > 0 else chief_motifs(after(board, [first]), won.moves[1:])
        text = f"{start} {colour_name(favoured)} {winning_words(board, won)} after {board.variation_san(won.moves)}"
        return Reason(text + motif_words(motifs), (first.from_square, first.to_square), "material", won.moves, motifs)
    end = after(board, line.moves)
    if not line.score and (end.is_stalemate() or end.is_insufficient_material() or end.is_repetition(2)):
        return Reason(f"{start} the search finds only a draw: {board.variation_san(line.moves[:6])}")
    return None


def _structure(board: chess.Board) -> Iterator[Reason]:
    if (found := structure_of(board)) and found == structure_of(after(board, pending_exchange(board))):
        structure, owner = found
        against = structure.against if structure.against.text else structure.note
        notes = {
            colour: (structure.note if colour == owner else against).said_to(colour, board) for colour in chess.COLORS
        }
        text = " ".join([f"{structure.title}.", *addressed(notes)])
        yield Reason(text, tuple(chess.scan_forward(board.pawns & _CENTRAL_FILES)), "structure")


def _misplaced(board: chess.Board, found: Breakdown) -> Iterator[Reason]:
    """The one piece that would gain most on a square within its reach, where its cases say that it belongs."""
    posts = [
        post
        for advice in found.advice
        for post in advice.posts
        if post.gain >= _MISPLACED
        and post.square in Side(board, post.path.us).reach(post.origin, 2)
        and not board.clean_castling_rights() & chess.BB_SQUARES[post.origin]
    ]
    for post in sorted(posts, key=lambda post: (post.kind > chess.BISHOP, -post.gain))[:1]:
        piece = f"{colour_name(post.path.us)}'s {chess.piece_name(post.kind)} on {chess.square_name(post.origin)}"
        text = f"{piece} would stand better on {chess.square_name(post.square)}."
        yield Reason(text, (post.origin, post.square), "placement")


def position_reasons(evaluator: Evaluator, board: chess.Board, line: Searched | None = None) -> list[Reason]:
    """A tactic stands alone. Otherwise: the structure, the verdict, its chief grounds and a misplaced piece."""
    if board.is_checkmate() or board.is_stalemate() or board.is_insufficient_material():
        draw = (
            "it is stalemate" if board.is_stalemate() else "neither side has enough material to mate, so it is a draw"
        )
        return [Reason(_sentence(f"{colour_name(board.turn)} is checkmated" if board.is_checkmate() else draw))]
    found = explain(evaluator, board)
    score = found.score if line is None else line.score if board.turn else -line.score
    ahead = _ahead(board, found, line) if line else None
    verdict = next(
        (f"{colour_name(score > 0)} {w}" for least, w in _VERDICTS if abs(score) >= least), "it is about level"
    )
    balance = balance_words(board) if not ahead and is_quiet(board) else ""
    reasons = [Reason(f"{verdict} ({in_pawns(score)})" + f"; {balance}" * bool(balance), (), "material")]
    reasons = [ahead] if ahead and line and line.mate else [*reasons, *filter(None, [ahead])]
    # What the board shows is worth telling only if the next few moves will not sweep it away.
    is_calm = (
        not ahead and not board.is_check() and not (line and board.is_capture(line.moves[0]) and not is_quiet(board))
    )
    reasons += islice(_static_reasons(board, found, score), 2 * is_calm)
    sentences = [replace(reason, text=_sentence(reason.text), is_tactic=reason is ahead) for reason in reasons]
    if ahead or abs(score) >= _WINNING:
        return sentences
    return [*_structure(board), *sentences, *(_misplaced(board, found) if is_calm else ())]
