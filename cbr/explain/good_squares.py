"""What the cases think of each piece's square, and where they would send it.

The trees overlap, so one tree may praise a square that another condemns. A square is therefore proposed only if the
piece can soon get there and stay, and if the whole evaluation, or a search, prefers it there. A case is
quoted only if the square bears on its pattern. None of this looks at the opponent's replies, so a proposal is not yet
advice.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import chess

from ..cases.case import Case
from ..codes import ADD
from ..components import COMPONENTS
from ..evaluator import Evaluator
from ..questions.kings import THEIR_KING, KingAnswer
from ..questions.material import MATERIAL
from ..questions.passed_pawns import PassedAnswer
from ..questions.pawns import CENTRE, KINGSIDE, QUEENSIDE, PawnsAnswer
from ..questions.question import Subject
from ..scopes.conditions import RIM
from .evidence import Side
from .exchanges import best_capture, gain_on, threat, with_turn
from .explanation import Breakdown
from .retrieved import Path
from .words.material import colour_name
from .words.structures import is_ending

PLACED = 10  # centipawns above or below a piece's usual squares, by all its cases together, that are worth a remark
_PRAISED = 3  # centipawns, by one pattern and against the piece's other usual squares
_PRAISED_UNTITLED = 5  # by a pattern that players have no name for, where a slight liking teaches nothing
_BETTER = 5  # centipawns, by the whole evaluation
_FOR_A_NAME = 6  # centipawns by which a case is preferred if players know its pattern
# A threat lasts a move, and is no reason for a piece to live on a square.
_FLEETING = [part.lane for name in ("piece_attacks", "pins", "tempo") for part in COMPONENTS[name].parts]
# On its own first rank, a piece is mostly praised only because the games had not yet moved it. A rook works there.
_AT_HOME = {chess.ROOK: chess.BB_CORNERS}
_REGIONS: dict[Subject | None, str] = {CENTRE: "central", QUEENSIDE: "queenside", KINGSIDE: "kingside"}
_UNVOUCHED = {chess.KNIGHT: 3, chess.QUEEN: 0}  # squares of a route. A queen goes where the play is, and has no home
_WINGS: dict[Subject | None, int] = {QUEENSIDE: 0x0F * chess.BB_FILE_A, KINGSIDE: 0xF0 * chess.BB_FILE_A}

Squares = tuple[chess.Square, ...]


@dataclass(frozen=True)
class Opinion:
    """What one case thinks of a square for a piece."""

    words: str  # that name the case, as in `the case "French chain"`
    worth: float  # in centipawns, against the piece's usual squares
    path: Path | None = None  # if the case is learned

    @property
    def is_known(self) -> bool:
        """Whether an author wrote the case, or players have a name for its pattern."""
        return not self.path or bool(self.path.title.note.text)


@dataclass(frozen=True)
class Proposal:
    route: Squares  # from the piece's own square
    opinion: Opinion | None  # of its last square, if one case stands out in praising it
    gain: float  # by the whole evaluation


def placements(case: Case) -> Iterator[tuple[bool, chess.PieceType, chess.Square, float]]:
    """Yield each square with a bonus: whether the piece is ours, its kind, the square as if we were White, and the mean
    of the middlegame's amount and the endgame's."""
    for setting in case.function.settings:
        if setting.place and setting.action == ADD:
            kind, square = setting.place
            for ours in setting.sides:
                yield ours, kind, square ^ (0 if ours else 56), sum(setting.amounts) / 2


def case_words(path: Path) -> str:
    """Name a learned case. Where players have no name for its pattern, the pawns that make it are on the board."""
    if path.subject is MATERIAL and not path.title.note.text:
        return "the case for this material"
    if path.title.note.text or not isinstance(path.chief, PawnsAnswer):
        return f'the case "{path.title.on_board(path.us)}"'
    if isinstance(path.chief, KingAnswer):
        return f"the case for {colour_name(path.us == path.chief.is_ours)}'s king position"
    return f"the case for these {_REGIONS[path.subject]} pawns"


def opinions(found: Breakdown, piece: chess.Piece, square: chess.Square) -> Iterator[Opinion]:
    """Yield the opinion of each authored case that names the square, and of each tree of learned ones."""
    for match in (match for match in found.matches if not match.case.replaces):
        asked = match.us == piece.color, piece.piece_type, square ^ (0 if match.us else 56) ^ (7 * match.mirrored)
        if worth := sum(amount for *place, amount in placements(match.case) if tuple(place) == asked):
            yield Opinion(f'the case "{match.case.title or match.case.name}"', worth)
    for path in (path for path in found.paths if path.us == piece.color and path.places_pieces):
        yield Opinion(case_words(path), path.liking(piece.piece_type, square), path)


def _reach(board: chess.Board, piece: chess.Piece, square: chess.Square) -> int:
    """The square, and those that the piece would attack from it if only the pawns were on the board."""
    bare = chess.BaseBoard(None)
    bare.set_piece_map(board.piece_map(mask=board.pawns) | {square: piece})
    return bare.attacks_mask(square) | chess.BB_SQUARES[square]


def bears_on(path: Path, board: chess.Board, kind: chess.PieceType, square: chess.Square) -> bool:
    """Tell whether a player would see what a piece on that square has to do with the pattern."""
    chief, spot = path.chief, chess.BB_SQUARES[square]
    if isinstance(chief, PassedAnswer):
        files = chief.files[0] * chess.BB_FILE_A
        return bool(files & (spot if kind == chess.ROOK else _reach(board, chess.Piece(kind, path.us), square)))
    if path.subject is MATERIAL:
        return is_ending(board) and not (kind == chess.BISHOP and spot & chess.BB_BACKRANKS)
    if kind == chess.KING:
        return False
    if isinstance(chief, KingAnswer):
        zone = chess.BB_KING_ATTACKS[chief.king if path.us else chief.king ^ 56]
        if chief.is_ours:
            return kind <= chess.BISHOP and bool(spot & zone & ~chess.BB_BACKRANKS) and chief.king != chess.E1
        return bool(zone & _reach(board, chess.Piece(kind, path.us), square))
    return path.subject is CENTRE or bool(spot & _WINGS.get(path.subject, 0))


def _recommends(opinion: Opinion, board: chess.Board, kind: chess.PieceType, target: chess.Square) -> bool:
    """An author's word is enough. A learned case must also make sense to a player."""
    if not (path := opinion.path):
        return opinion.worth > 0
    is_known = opinion.is_known or path.subject in (MATERIAL, THEIR_KING)
    is_praised = opinion.worth >= (_PRAISED if is_known else _PRAISED_UNTITLED)
    return is_praised and target in path.usual(kind) and bears_on(path, board, kind, target)


def _from_centre(square: chess.Square) -> int:
    return min(chess.square_distance(square, each) for each in chess.scan_forward(chess.BB_CENTER))


def is_at_home(kind: chess.PieceType, us: chess.Color, square: chess.Square) -> bool:
    first_rank = chess.BB_RANK_1 if us else chess.BB_RANK_8
    return bool(chess.BB_SQUARES[square] & _AT_HOME.get(kind, chess.BB_ALL) & first_rank)


def _is_a_posting(side: Side, kind: chess.PieceType, route: Squares, is_chosen: bool) -> bool:
    """Tell whether a player might send the piece that way to stay. Other moves may be good, but are not advice on where
    it belongs."""
    origin, target, spot = route[0], route[-1], chess.BB_SQUARES[route[-1]]
    start, end = side.rank(origin), side.rank(target)
    if is_at_home(kind, side.colour, target):
        return False
    if kind == chess.KING:
        return not side.board.queens and _from_centre(target) < _from_centre(origin)
    if kind == chess.ROOK:
        files = {pawn & 7 for each in (side, side.other) for pawn in each.passed_pawns()}
        files |= {file for file in range(8) if not side.pawns_by(file, 0)} - {origin & 7}
        return (start == end == 1 and len(route) == 2) or end == 7 or target & 7 in files
    if kind == chess.KNIGHT:
        return not spot & RIM and end >= (min(start, 3) if is_chosen else start + (len(route) > 3))
    if spot & RIM and end < start:  # which is only a way out of trouble
        return False
    # Nobody brings a bishop out only in order to send it back.
    return end >= max(2, side.rank(route[-2]) if len(route) > 2 else 0) and (kind == chess.BISHOP or len(route) == 2)


def moved_to(board: chess.Board, origin: chess.Square, target: chess.Square) -> chess.Board:
    moved = board.copy(stack=False)
    moved.set_piece_at(target, moved.remove_piece_at(origin))
    moved.castling_rights, moved.ep_square = moved.clean_castling_rights(), None
    moved.turn ^= moved.was_into_check()
    return moved


def _lasting_score(evaluator: Evaluator, us: chess.Color, board: chess.Board) -> float:
    """Score the position for `us`, without the threats of the moment."""
    ours, theirs = evaluator.weighing(board, us).parts[:: 1 if us else -1, _FLEETING].sum(axis=1)
    return evaluator.score(board, us) * (1 if board.turn == us else -1) - ours + theirs


def _can_stay(board: chess.Board, us: chess.Color, square: chess.Square, at_stake: int) -> bool:
    """Whether the piece would not give check, be pinned or simply be taken there, and would leave no more to be taken
    than is `at_stake`."""
    threatened = with_turn(board, not us)
    if board.is_pinned(us, square) or threatened.is_check():
        return False
    return threatened.is_valid() and not gain_on(threatened, square) and best_capture(threatened) <= at_stake


def _shortest_routes(board: chess.Board, origin: chess.Square) -> dict[chess.Square, list[Squares]]:
    """Find the ways to each square, by empty squares that no enemy pawn guards. A knight or a king may take three
    moves, and any other piece two."""
    closed = board.occupied | int(Side(board, not board.turn).pawn_attacks)
    routes, latest = dict[chess.Square, list[Squares]](), {origin: [(origin,)]}
    for _ in range(3 if board.piece_type_at(origin) in (chess.KNIGHT, chess.KING) else 2):
        further = defaultdict[chess.Square, list[Squares]](list)
        for square, ways in latest.items():
            for target in set(moved_to(board, origin, square).attacks(square) & ~closed) - routes.keys():
                further[target] += [(*way, target) for way in ways]
        routes |= (latest := further)
    return routes


def proposals(
    evaluator: Evaluator, board: chess.Board, found: Breakdown, origin: chess.Square, chosen: chess.Square | None = None
) -> list[Proposal]:
    """List where the cases would send a piece of the side to move. A square comes once, by its best route.

    `chosen` is a square that a search has found best for the piece. That outweighs what the evaluation thinks of it.
    """
    piece, us = board.piece_at(origin), board.turn
    if not piece or piece.piece_type == chess.PAWN or board.clean_castling_rights() & chess.BB_SQUARES[origin]:
        return []
    if gain_on(with_turn(board, not us), origin):  # it has to move in any case, so where it goes is no plan
        return []
    kind, now, at_stake, proposed = piece.piece_type, _lasting_score(evaluator, us, board), threat(board, us), []
    # A piece that may be praised for its square is not told to leave it, unless the search finds it a better one.
    is_well_placed = sum(each.worth for each in opinions(found, piece, origin)) >= PLACED

    @functools.cache
    def gain_at(square: chess.Square) -> float:
        moved = moved_to(board, origin, square)
        return _lasting_score(evaluator, us, moved) - now if _can_stay(moved, us, square, at_stake) else -float("inf")

    for target, routes in _shortest_routes(board, origin).items():
        praise = [each for each in opinions(found, piece, target) if _recommends(each, board, kind, target)]
        # Only a case can vouch for a long way round, and only an author for an odd square.
        ways = [route for route in routes if praise or len(route) <= _UNVOUCHED.get(kind, 2)]
        if all(each.path for each in praise):
            ways = [route for route in ways if _is_a_posting(Side(board, us), kind, route, target == chosen)]
            ways *= target == chosen or not is_well_placed
        if ways and (target == chosen or gain_at(target) >= _BETTER):
            worst, route = max((min(map(gain_at, route[1:])), route) for route in ways)
            if worst > -float("inf"):
                proposed.append(Proposal(route, chief_opinion(praise) if praise else None, gain_at(target)))
    return sorted(proposed, key=lambda each: -each.gain)


def chief_opinion(alike: list[Opinion]) -> Opinion:
    """Of opinions that agree, choose the one to quote."""
    return max(alike, key=lambda each: abs(each.worth) + _FOR_A_NAME * each.is_known)
