"""For each component: what on the board shows that it favours one side.

A score says how much, and these say where. Each returns None if the board shows nothing plain, and is then passed over.
"""

from collections.abc import Callable
from dataclasses import dataclass

import chess

from .material_words import NUMBERS, VALUES, colour_name, listed, men_words, squares_words

_CENTRE = (chess.D4, chess.E4, chess.D5, chess.E5)


@dataclass(frozen=True)
class Observation:
    text: str
    squares: tuple[chess.Square, ...]


@dataclass(frozen=True)
class _Side:
    board: chess.Board
    colour: chess.Color

    def __str__(self) -> str:
        return colour_name(self.colour)

    @property
    def other(self) -> "_Side":
        return _Side(self.board, not self.colour)

    @property
    def king(self) -> chess.Square:
        return self.men(chess.KING)[0]

    @property
    def pieces(self) -> list[chess.Square]:
        return self.men(chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT)

    def men(self, *kinds: int) -> list[chess.Square]:
        return [square for kind in kinds for square in self.board.pieces(kind, self.colour)]

    def rank(self, square: chess.Square) -> int:
        """From 1, on his own side of the board."""
        return 1 + (square >> 3 if self.colour else 7 - (square >> 3))

    def attackers(self, square: chess.Square) -> list[chess.Square]:
        return list(self.board.attackers(self.colour, square))

    def pawns_by(self, square: chess.Square, *files: int) -> list[chess.Square]:
        return [pawn for pawn in self.men(chess.PAWN) if (pawn & 7) - (square & 7) in files]

    def pawn_can_guard(self, square: chess.Square) -> bool:
        return any(self.rank(pawn) < self.rank(square) for pawn in self.pawns_by(square, -1, 1))

    def safe_moves(self, square: chess.Square) -> int:
        def is_safe(target: chess.Square) -> bool:
            foes = [self.value(foe) for foe in self.other.attackers(target)]
            return not foes or (min(foes) >= self.value(square) and len(self.attackers(target)) > len(foes))

        return sum(map(is_safe, self.board.attacks(square) & ~self.board.occupied_co[self.colour]))

    def value(self, square: chess.Square) -> int:
        return VALUES.get(self.board.piece_type_at(square) or 0, 100)

    def says(self, squares: list[chess.Square], one: str, many: str = "", *more: chess.Square) -> Observation | None:
        """About the first two of these men of his. `one` and `many` finish the sentence."""
        squares = squares[: 2 if many else 1]
        text = f"{self}'s {men_words(self.board, squares)} {many if len(squares) > 1 else one}"
        return Observation(text, (*squares, *more)) if squares else None


def _mobility(us: _Side) -> Observation | None:
    ours, theirs = ({square: side.safe_moves(square) for square in side.pieces} for side in (us, us.other))
    if not ours or not theirs or sum(ours.values()) < sum(theirs.values()) + 3:
        return None
    worst = min(theirs, key=lambda square: theirs[square] + 3 * (us.value(square) > 3))
    counts = f"{sum(ours.values())} safe moves to {sum(theirs.values())}"
    cramped = (
        f", and {us.other}'s {men_words(us.board, [worst])} has {NUMBERS[theirs[worst]] if theirs[worst] else 'none'}"
        if theirs[worst] < 3
        else ""
    )
    return Observation(f"{us}'s pieces have {counts}{cramped}", (worst,) if cramped else tuple(ours))


def _held(us: _Side, squares: list[chess.Square]) -> list[chess.Square]:
    return [square for square in squares if len(us.attackers(square)) > len(us.other.attackers(square))]


def _centre(us: _Side) -> Observation | None:
    ours, theirs = (_held(side, list(_CENTRE)) for side in (us, us.other))
    return (
        Observation(f"{us} controls {squares_words(ours)} in the centre", tuple(ours))
        if len(ours) > len(theirs)
        else None
    )


def _squares(us: _Side) -> Observation | None:
    ours, theirs = (_held(side, [s for s in chess.SQUARES if side.rank(s) > 4]) for side in (us, us.other))
    named = sorted(ours, key=lambda square: (-us.rank(square), abs(3.5 - (square & 7))))[:2]
    text = f"{us} holds more squares in the enemy's half, such as {squares_words(named)}"
    return Observation(text, tuple(ours)) if len(ours) > len(theirs) + 1 else None


def _space(us: _Side) -> Observation | None:
    def front(side: _Side) -> list[chess.Square]:
        return sorted((p for p in side.men(chess.PAWN) if side.rank(p) >= 4 and 2 <= p & 7 <= 5), key=side.rank)[::-1]

    if sum(us.rank(p) - 3 for p in front(us)) <= sum(us.other.rank(p) - 3 for p in front(us.other)):
        return None
    return us.says(front(us), "gains space", "gain space") if len(us.men(chess.PAWN)) > 4 else None


def _development(us: _Side) -> Observation | None:
    ours, theirs = ([s for s in side.men(chess.KNIGHT, chess.BISHOP) if side.rank(s) == 1] for side in (us, us.other))
    return us.other.says(theirs, "is still at home", "are still at home") if len(theirs) > len(ours) else None


def _outposts(us: _Side) -> Observation | None:
    posts = [s for s in us.men(chess.KNIGHT, chess.BISHOP) if 4 <= us.rank(s) <= 6 and not us.other.pawn_can_guard(s)]
    return us.says(posts, "cannot be driven off by a pawn", "cannot be driven off by pawns")


def _open_files(us: _Side) -> Observation | None:
    rooks = [rook for rook in us.men(chess.ROOK) if not us.pawns_by(rook, 0)]
    rooks.sort(key=lambda rook: len(us.other.pawns_by(rook, 0)))
    if not rooks or not us.board.pawns:
        return None
    return us.says(
        rooks, f"has the {'half-' * bool(us.other.pawns_by(rooks[0], 0))}open {'abcdefgh'[rooks[0] & 7]}-file"
    )


def _seventh_rank(us: _Side) -> Observation | None:
    heavy = [square for square in us.men(chess.ROOK, chess.QUEEN) if us.rank(square) == 7]
    return us.says(heavy, "has reached the seventh rank", "have reached the seventh rank")


def _bishops(us: _Side) -> Observation | None:
    for bishop in us.other.men(chess.BISHOP):
        colour = chess.BB_LIGHT_SQUARES if (chess.BB_LIGHT_SQUARES >> bishop) & 1 else chess.BB_DARK_SQUARES
        pawns = [p for p in us.other.men(chess.PAWN) if (colour >> p) & 1 and 2 <= p & 7 <= 5 and us.other.rank(p) > 2]
        if len(pawns) >= 2:
            return us.other.says([bishop], f"has its own pawns on {squares_words(pawns[:3])} on its colour", "", *pawns)
    return None


def _bishop_pair(us: _Side) -> Observation | None:
    bishops = us.men(chess.BISHOP)
    has_it = len(bishops) == 2 > len(us.other.men(chess.BISHOP))
    return Observation(f"{us} has the two bishops, on {squares_words(bishops)}", tuple(bishops)) if has_it else None


def _weak_squares(us: _Side) -> Observation | None:
    them = us.other
    zone = [s for s in chess.SQUARES if them.rank(s) in (3, 4) and 2 <= s & 7 <= 5 and not (us.board.pawns >> s) & 1]
    holes = sorted((s for s in zone if not them.pawn_can_guard(s)), key=lambda s: -len(us.attackers(s)))[:2]
    text = f"no pawn of {them}'s can guard {squares_words(holes)}"
    return Observation(text, tuple(holes)) if holes and len(them.men(chess.PAWN)) >= 4 else None


def _trapped(us: _Side) -> Observation | None:
    stuck = [square for square in us.other.pieces if not us.other.safe_moves(square) and us.other.rank(square) > 1]
    return us.other.says(stuck, "has no safe move", "have no safe move")


def _structure(us: _Side) -> Observation | None:
    them, pawns = us.other, us.other.men(chess.PAWN)
    kinds = {
        "doubled": sorted((p for p in pawns if len(them.pawns_by(p, 0)) > 1), key=lambda pawn: pawn & 7),
        "isolated": [p for p in pawns if not them.pawns_by(p, -1, 1) and len(pawns) > 2],
        "backward": [
            pawn
            for pawn in pawns
            if (fellows := them.pawns_by(pawn, -1, 1))
            and all(them.rank(fellow) > them.rank(pawn) for fellow in fellows)
            and not us.pawns_by(pawn, 0)
        ],
    }
    return next((them.says(some, f"is {name}", f"are {name}") for name, some in kinds.items() if some), None)


def _passed_pawns(us: _Side) -> Observation | None:
    pawns = [p for p in us.men(chess.PAWN) if all(us.rank(s) <= us.rank(p) for s in us.other.pawns_by(p, -1, 0, 1))]
    return us.says(sorted(pawns, key=us.rank)[::-1], "is passed", "are passed")


def _king_attack(us: _Side) -> Observation | None:
    king = us.other.king
    attackers = [piece for piece in us.pieces if us.board.attacks_mask(piece) & chess.BB_KING_ATTACKS[king]]
    where = f"at the squares round the king on {chess.square_name(king)}"
    return us.says(attackers, f"aims {where}", f"aim {where}", king)


def _shelter(us: _Side) -> Observation | None:
    them, king = us.other, us.other.king
    near = [file for file in (-1, 0, 1) if 0 <= (king & 7) + file < 8]
    bare = [f for f in near if not any(0 < them.rank(p) - them.rank(king) <= 2 for p in them.pawns_by(king, f))]
    if not us.men(chess.QUEEN):
        return None
    if king & 7 in (3, 4):
        return them.says([king], "is still in the centre") if us.king & 7 not in (3, 4) else None
    files = listed(f"{'abcdefgh'[(king & 7) + file]}-" for file in bare)
    return them.says([king], f"has no pawn to shelter it on the {files}file{'s' * (len(bare) > 1)}") if bare else None


def _storm(us: _Side) -> Observation | None:
    pawns = [pawn for pawn in us.pawns_by(us.other.king, -1, 0, 1) if us.rank(pawn) >= 5 and us.men(chess.QUEEN)]
    return us.says(pawns, "is close to the enemy king", "are close to the enemy king", us.other.king)


def _king_activity(us: _Side) -> Observation | None:
    is_ending = len(us.pieces) <= 2 and len(us.other.pieces) <= 2
    return (
        us.says([us.king], "is the more active")
        if is_ending and us.rank(us.king) > us.other.rank(us.other.king)
        else None
    )


def _attacks(us: _Side) -> Observation | None:
    for target in [*us.other.pieces, *us.other.men(chess.PAWN)]:
        attackers, loose = sorted(us.attackers(target), key=us.value), not us.other.attackers(target)
        if attackers and (loose or us.value(attackers[0]) < us.value(target)):
            state = "undefended " * (us.value(attackers[0]) >= us.value(target))
            return us.says(attackers, f"attacks the {state}{men_words(us.board, [target])}", "", target)
    return None


def _defence(us: _Side) -> Observation | None:
    loose = [square for square in us.other.men(chess.KNIGHT, chess.BISHOP) if not us.other.attackers(square)]
    return us.other.says(loose, "is undefended", "are undefended")


def _pins(us: _Side) -> Observation | None:
    pinned = [square for square in us.other.pieces if us.board.is_pinned(not us.colour, square)]
    return us.other.says(pinned, "is pinned to the king", "are pinned to the king")


_OBSERVERS: dict[str, Callable[[_Side], Observation | None]] = {
    "bishop_pair": _bishop_pair,
    "mobility": _mobility,
    "centre_control": _centre,
    "square_control": _squares,
    "space": _space,
    "development": _development,
    "outposts": _outposts,
    "open_files": _open_files,
    "seventh_rank": _seventh_rank,
    "good_bishops": _bishops,
    "weak_squares": _weak_squares,
    "trapped_pieces": _trapped,
    "pawn_structure": _structure,
    "passed_pawns": _passed_pawns,
    "king_attack": _king_attack,
    "king_shelter": _shelter,
    "pawn_storms": _storm,
    "king_activity": _king_activity,
    "piece_attacks": _attacks,
    "piece_defence": _defence,
    "pins": _pins,
}


def observe(component: str, board: chess.Board, favoured: chess.Color) -> Observation | None:
    return _OBSERVERS[component](_Side(board, favoured)) if component in _OBSERVERS else None
