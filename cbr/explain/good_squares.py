"""Where the learned cases say that each piece belongs.

The trees overlap, so one tree may praise a square that another condemns. A square is therefore named only if real games
use it, if it bears on the pattern that praises it, if the piece can soon get there and stay, and if the whole
evaluation agrees once it is put there.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import chess
import numpy as np

from ..components import COMPONENTS
from ..evaluator import Evaluator
from ..questions.kings import THEIR_KING, KingAnswer
from ..questions.material import MATERIAL
from ..questions.passed_pawns import PassedAnswer
from ..questions.pawns import CENTRE, KINGSIDE, QUEENSIDE
from ..questions.question import Subject
from ..scopes.conditions import RIM
from ..scopes.features import ENDING_PHASE
from .evidence import Side
from .exchanges import best_capture, gain_on, threat, with_turn
from .retrieved import Path
from .words.structures import phase_of

_PRAISED, _CONDEMNED = 4, -8  # centipawns, by one pattern and against the piece's other usual squares
_PRAISED_UNTITLED = 8  # by a pattern that players have no name for, where a slight liking teaches nothing
_BETTER, _AS_GOOD, _MUCH_BETTER = 5, 10, 20  # centipawns, by the whole evaluation
_FOR_STRUCTURE = 6  # centipawns by which the centre is preferred, since that is where a player looks first
# A threat lasts a move, and is no reason for a piece to live on a square.
_FLEETING = [part.lane for name in ("piece_attacks", "pins", "tempo") for part in COMPONENTS[name].parts]
# On its own first rank, a piece is praised on these only because the games had not yet moved it.
_AT_HOME = {chess.ROOK: chess.BB_CORNERS, chess.QUEEN: chess.BB_ALL, chess.KING: chess.BB_ALL}
_KINGS_WALK = 4  # moves
_WINGS: dict[Subject | None, int] = {QUEENSIDE: 0x0F * chess.BB_FILE_A, KINGSIDE: 0xF0 * chess.BB_FILE_A}


@dataclass(frozen=True)
class Post:
    path: Path  # which says so
    kind: chess.PieceType
    square: chess.Square
    worth: float  # by that path; negative for a square on which the piece now stands badly
    origin: chess.Square = 0  # of the piece that should go there
    gain: float = 0  # by the whole evaluation, if it did


def _reach(board: chess.Board, piece: chess.Piece, square: chess.Square) -> int:
    """The square, and those that the piece would attack from it if only the pawns were on the board."""
    bare = chess.BaseBoard(None)
    bare.set_piece_map(board.piece_map(mask=board.pawns) | {square: piece})
    return bare.attacks_mask(square) | chess.BB_SQUARES[square]


def _bears_on(path: Path, board: chess.Board, kind: chess.PieceType, square: chess.Square) -> bool:
    chief, spot = path.chief, chess.BB_SQUARES[square]
    if kind == chess.KNIGHT and spot & RIM:
        return False
    if spot & _AT_HOME.get(kind, 0) & (chess.BB_RANK_1 if path.us else chess.BB_RANK_8):
        return False
    if isinstance(chief, PassedAnswer):
        files = chief.files[0] * chess.BB_FILE_A
        return bool(files & (spot if kind == chess.ROOK else _reach(board, chess.Piece(kind, path.us), square)))
    if path.subject is MATERIAL:
        return phase_of(board) <= ENDING_PHASE and not (kind == chess.BISHOP and spot & chess.BB_BACKRANKS)
    if kind == chess.KING:
        return False
    if isinstance(chief, KingAnswer):
        zone = chess.BB_KING_ATTACKS[chief.king if path.us else chief.king ^ 56]
        if chief.is_ours:
            return kind <= chess.BISHOP and bool(spot & zone & ~chess.BB_BACKRANKS) and chief.king != chess.E1
        return bool(zone & _reach(board, chess.Piece(kind, path.us), square))
    return path.subject is CENTRE or bool(spot & _WINGS.get(path.subject, 0))


def _opinions(paths: Sequence[Path], board: chess.Board, kind: chess.PieceType, open_to: int) -> Iterator[Post]:
    for path in paths:
        is_known = bool(path.title.note.text) or path.subject in (MATERIAL, THEIR_KING)
        # A queen goes where the play is, and few pawn structures give her a home.
        if kind == chess.QUEEN and not is_known:
            continue
        usual, least = list(path.usual(kind) & open_to), _PRAISED if is_known else _PRAISED_UNTITLED
        worths = np.array([path.worth(kind, square) for square in usual])
        for square, worth in zip(usual, worths - worths.mean() if usual else (), strict=True):
            if not _CONDEMNED < worth < least and _bears_on(path, board, kind, square):
                yield Post(path, kind, square, float(worth))


def moved_to(board: chess.Board, origin: chess.Square, target: chess.Square) -> chess.Board:
    moved = board.copy(stack=False)
    moved.set_piece_at(target, moved.remove_piece_at(origin))
    moved.castling_rights, moved.ep_square = moved.clean_castling_rights(), None
    moved.turn ^= moved.was_into_check()
    return moved


def lasting_score(evaluator: Evaluator, us: chess.Color, own: chess.Color, board: chess.Board) -> float:
    """Score the position for `us`, without the threats of the moment."""
    ours, theirs = evaluator.weighing(board, own).parts[:: 1 if us else -1, _FLEETING].sum(axis=1)
    return evaluator.score(board, own) * (1 if board.turn == us else -1) - ours + theirs


def _from_centre(square: chess.Square) -> int:
    return min(chess.square_distance(square, each) for each in chess.scan_forward(chess.BB_CENTER))


def _within_reach(side: Side, origin: chess.Square) -> list[chess.Square]:
    """Where a player might send the piece. Other moves may be good, but they are no advice on where it belongs."""
    kind, rank = side.board.piece_type_at(origin), side.rank(origin)
    if kind == chess.KING:
        return [s for s in side.reach(origin, _KINGS_WALK) if _from_centre(s) <= _from_centre(origin)]
    near = side.reach(origin, 2)
    if kind == chess.ROOK:
        files = {pawn & 7 for each in (side, side.other) for pawn in each.passed_pawns()}
        return [s for s in near if side.rank(s) == rank == 1 or side.rank(s) == 7 or s & 7 in files]
    further = [square for square in side.reach(origin, 3) if side.rank(square) > rank] if kind == chess.KNIGHT else []
    least = rank if kind == chess.KNIGHT else 2
    return [*further, *(square for square in near if side.rank(square) >= least)]


def _can_stay(board: chess.Board, us: chess.Color, square: chess.Square, at_stake: int) -> bool:
    """Whether the piece would not simply be taken there, and would leave no more to be taken than is `at_stake`."""
    threatened = with_turn(board, not us)
    return threatened.is_valid() and not gain_on(threatened, square) and best_capture(threatened) <= at_stake


def _posts_of(
    paths: Sequence[Path], board: chess.Board, kind: chess.PieceType, colour: int, judge: Callable[[chess.Board], float]
) -> Iterator[Post]:
    """Yield the best square for our pieces of one kind that can reach the squares `colour`, and a bad one that they
    hold."""
    us, own = paths[0].us, board.pieces(kind, paths[0].us) & colour
    guarded = Side(board, not us).pawn_attacks
    open_to = int((chess.SquareSet(colour & ~board.occupied) - guarded) | own)
    opinions = list(_opinions(paths, board, kind, open_to)) if own else []
    if not any(post.worth > 0 for post in opinions):
        return
    now, at_stake = judge(board), threat(board, us)
    gains = {square: (0.0, square) for square in own if _can_stay(board, us, square, at_stake)}
    reaches = {origin: _within_reach(Side(board, us), origin) for origin in own}
    for target in {square for path in paths for square in path.usual(kind) & open_to} - set(own):
        trials = ((origin, moved_to(board, origin, target)) for origin in own if target in reaches[origin])
        tried = [(judge(moved) - now, origin) for origin, moved in trials if _can_stay(moved, us, target, at_stake)]
        if tried and max(tried)[0] >= _BETTER:
            gains[target] = max(tried)
    enough = max((gain for gain, _ in gains.values()), default=0) - _AS_GOOD
    if praised := [post for post in opinions if post.worth > 0 and gains.get(post.square, (-np.inf,))[0] >= enough]:
        best = max(praised, key=lambda post: post.worth + _FOR_STRUCTURE * (post.path.subject is CENTRE))
        gain, origin = gains[best.square]
        yield replace(best, origin=origin, gain=gain)
        if gain >= _MUCH_BETTER and (kind == chess.BISHOP or (kind == chess.KNIGHT and RIM >> origin & 1)):
            yield from (post for post in opinions if (post.path, post.square) == (best.path, origin) and post.worth < 0)


def find_posts(evaluator: Evaluator, board: chess.Board, paths: Sequence[Path], own: chess.Color) -> list[Post]:
    """Find at most one good square for each kind of piece of each side. The two bishops count as different kinds."""
    posts = []
    for us in (chess.WHITE, chess.BLACK):
        judge = partial(lasting_score, evaluator, us, own)
        ours = [path for path in paths if path.us == us and path.places_pieces]
        for kind in range(chess.KNIGHT, chess.KING + (not board.queens)) if ours else ():
            for colour in (chess.BB_LIGHT_SQUARES, chess.BB_DARK_SQUARES) if kind == chess.BISHOP else (chess.BB_ALL,):
                posts += _posts_of(ours, board, kind, colour, judge)
    # Of two pieces that want one square, the one that it suits better has it.
    winners = {post.square: post for post in sorted(posts, key=lambda post: post.worth)}
    return [post for post in posts if post.worth < 0 or winners[post.square] is post]
