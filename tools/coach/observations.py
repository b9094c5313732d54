"""For each component: what on the board shows that it favours one side.

A score says how much, and these say where. Each returns None if the board shows nothing plain, and is then passed over.
Components that only count, or that last a move, have none, since a player learns nothing from them.
"""

from collections.abc import Callable

import chess

from ...cbr.explain.evidence import Observation, Side
from ...cbr.explain.words.material import listed, squares_words

_HOMES = {chess.KNIGHT: (1, 6), chess.BISHOP: (2, 5)}  # files


def _space(us: Side) -> Observation | None:
    def front(side: Side) -> list[chess.Square]:
        return sorted((p for p in side.men(chess.PAWN) if side.rank(p) >= 4 and 2 <= p & 7 <= 5), key=side.rank)[::-1]

    if sum(us.rank(p) - 3 for p in front(us)) <= sum(us.other.rank(p) - 3 for p in front(us.other)):
        return None
    return us.says(front(us), "gains space", "gain space") if len(us.men(chess.PAWN)) > 4 else None


def _development(us: Side) -> Observation | None:
    ours, theirs = (
        [s for kind, files in _HOMES.items() for s in side.men(kind) if side.rank(s) == 1 and s & 7 in files]
        for side in (us, us.other)
    )
    return us.other.says(theirs, "is still at home", "are still at home") if len(theirs) > len(ours) + 1 else None


def _outposts(us: Side) -> Observation | None:
    posts = sorted(set(us.counted("us.minors@b-g@4-6")) - set(us.counted("them.pawn_reach")))
    return us.says(posts, "cannot be driven off by a pawn", "cannot be driven off by pawns")


def _open_files(us: Side) -> Observation | None:
    if not us.board.pawns:
        return None
    for kind, files in (("open", "open_files"), ("half-open", "us.half_open_files")):
        if rooks := us.counted(f"us.rooks@{files}"):
            return us.says(rooks, f"has the {kind} {chess.FILE_NAMES[rooks[0] & 7]}-file")
    return None


def _seventh_rank(us: Side) -> Observation | None:
    heavy = [square for square in us.men(chess.ROOK, chess.QUEEN) if us.rank(square) == 7]
    return us.says(heavy, "has reached the seventh rank", "have reached the seventh rank")


def _bishops(us: Side) -> Observation | None:
    them = us.other
    for colour in ("dark", "light"):
        pawns, locked = (them.counted(f"us.{kind}@{colour}@c-f@3-7") for kind in ("pawns", "locked_pawns"))
        is_hemmed_in = len(pawns) > 2 or len(locked) == 2
        if is_hemmed_in and (bishops := them.counted(f"us.bishops@{colour}")):
            return them.says(bishops, f"has its own pawns on {squares_words(pawns[:3])} on its colour", "", *pawns)
    return None


def _bishop_pair(us: Side) -> Observation | None:
    bishops = us.men(chess.BISHOP)
    has_it = len(bishops) == 2 > len(us.other.men(chess.BISHOP))
    return Observation(f"{us} has the two bishops, on {squares_words(bishops)}", tuple(bishops)) if has_it else None


def _weak_squares(us: Side) -> Observation | None:
    them = us.other
    zone = [s for s in chess.SQUARES if them.rank(s) in (3, 4) and 2 <= s & 7 <= 5 and not (us.board.pawns >> s) & 1]
    holes = sorted(set(zone) - set(them.counted("us.pawn_reach")), key=lambda s: (-len(us.attackers(s)), s))[:2]
    text = f"no pawn of {them}'s can guard {squares_words(holes)}"
    return Observation(text, tuple(holes)) if holes and len(them.men(chess.PAWN)) >= 4 else None


def _trapped(us: Side) -> Observation | None:
    stuck = [square for square in us.other.pieces if not us.other.safe_moves(square) and us.other.rank(square) > 1]
    return us.other.says(stuck, "has no safe move", "have no safe move")


def _structure(us: Side) -> Observation | None:
    kinds = us.other.weak_pawns().items()
    return next((us.other.says(some, f"is {name}", f"are {name}") for name, some in kinds if some), None)


def _passed_pawns(us: Side) -> Observation | None:
    return us.says(us.passed_pawns(), "is passed", "are passed")


def _king_attack(us: Side) -> Observation | None:
    king, zone = us.other.king, us.counted("them.king_zone")
    attackers = [piece for piece in us.pieces if us.board.attacks(piece) & zone]
    where = f"at the squares round the king on {chess.square_name(king)}"
    return us.says(attackers, "", f"aim {where}", king) if len(attackers) > 1 and us.men(chess.QUEEN) else None


def _shelter(us: Side) -> Observation | None:
    them, king = us.other, us.other.king
    bare = them.bare_files()
    # One pawn that has gone forward is usual enough.
    bare = bare if len(bare) > 1 else [file for file in bare if not them.pawns_by(file, 0)]
    if not us.men(chess.QUEEN):
        return None
    if king & 7 in (3, 4):
        is_safe = us.king & 7 in (3, 4) or us.board.has_castling_rights(them.colour)
        return None if is_safe else them.says([king], "is in the centre, and cannot castle")
    files = listed(f"{chess.FILE_NAMES[file]}-" for file in bare)
    return (
        them.says([king], f"has no pawn close in front of it on the {files}file{'s' * (len(bare) > 1)}")
        if bare
        else None
    )


def _storm(us: Side) -> Observation | None:
    pawns = [pawn for pawn in us.pawns_by(us.other.king, -1, 0, 1) if us.rank(pawn) >= 5 and us.men(chess.QUEEN)]
    return us.says(pawns, "is close to the enemy king", "are close to the enemy king", us.other.king)


def _king_activity(us: Side) -> Observation | None:
    is_ending = len(us.pieces) <= 2 and len(us.other.pieces) <= 2
    return (
        us.says([us.king], "is the more active")
        if is_ending and us.rank(us.king) > us.other.rank(us.other.king)
        else None
    )


def _pins(us: Side) -> Observation | None:
    pinned = [square for square in us.other.pieces if us.board.is_pinned(not us.colour, square)]
    return us.other.says(pinned, "is pinned to the king", "are pinned to the king")


_OBSERVERS: dict[str, Callable[[Side], Observation | None]] = {
    "bishop_pair": _bishop_pair,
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
    "pins": _pins,
}


def observe(component: str, board: chess.Board, favoured: chess.Color) -> Observation | None:
    return _OBSERVERS[component](Side(board, favoured)) if component in _OBSERVERS else None
