"""What on the board shows that a theme favours one side.

A score says how much, and these say where. Each observer returns None if the board shows nothing plain, and is then
passed over.
"""

from collections.abc import Callable, Iterator
from itertools import product

import chess

from ...cbr.explain import themes
from ...cbr.explain.evidence import Observation, Side
from ...cbr.explain.exchanges import gain_on, value_at, with_turn
from ...cbr.explain.explanation import Breakdown, reprices
from ...cbr.explain.good_squares import PLACED, Opinion, bears_on, case_words, chief_opinion, opinions
from ...cbr.explain.words.material import (
    NUMBERS,
    army_words,
    balance_words,
    listed,
    men_of,
    men_words,
    squares_words,
    worth,
)
from ...cbr.explain.words.structures import is_ending
from .uses import BEARS_ON, HOMES, aims_at_king, drawback, is_contested, is_masked, posted, uses

_MOST_FACTS, _TELLING = 2, 4  # for one theme, and the centipawns that a component must give for its fact to count
GREAT = 40  # centipawns in one theme, which a single fact seldom explains
_FEW_MOVES = 1
_MANY_MOVES = {chess.KNIGHT: 6, chess.BISHOP: 7, chess.ROOK: 8, chess.QUEEN: 12}


def _space(us: Side) -> Observation | None:
    def front(side: Side) -> list[chess.Square]:
        return sorted((p for p in side.men(chess.PAWN) if side.rank(p) >= 4 and 2 <= p & 7 <= 5), key=side.rank)[::-1]

    if sum(us.rank(p) - 3 for p in front(us)) <= sum(us.other.rank(p) - 3 for p in front(us.other)):
        return None
    return us.says(front(us), "gains space", "gain space") if len(us.men(chess.PAWN)) > 4 else None


def _development(us: Side) -> Observation | None:
    ours, theirs = (
        [s for kind, files in HOMES.items() for s in side.men(kind) if side.rank(s) == 1 and s & 7 in files]
        for side in (us, us.other)
    )
    return us.other.says(theirs, "is still at home", "are still at home") if len(theirs) > len(ours) + 1 else None


def _outposts(us: Side) -> Observation | None:
    return us.says(posted(us), "cannot be driven off by a pawn", "cannot be driven off by pawns")


def _centralised(us: Side) -> Observation | None:
    return us.says(us.counted("us.minors@d-e@4-5"), "stands in the centre", "stand in the centre")


def _open_files(us: Side) -> Observation | None:
    if not us.board.pawns:
        return None
    for kind, files in (("open", "open_files"), ("half-open", "us.half_open_files")):
        if rooks := [rook for rook in us.counted(f"us.rooks@{files}") if not is_contested(us, rook)]:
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
        bishops = [bishop for bishop in them.counted(f"us.bishops@{colour}") if them.is_behind(bishop, pawns)]
        if is_hemmed_in and bishops:
            return them.says(bishops, f"is hemmed in by its own pawns on {squares_words(pawns[:3])}", "", *pawns)
    return None


def _bishop_pair(us: Side) -> Observation | None:
    bishops = us.men(chess.BISHOP)
    has_it = len(bishops) == 2 > len(us.other.men(chess.BISHOP))
    return Observation(f"{us} has the two bishops, on {squares_words(bishops)}", tuple(bishops)) if has_it else None


def _weak_squares(us: Side) -> Observation | None:
    them = us.other
    zone = [s for s in chess.SQUARES if them.rank(s) in (3, 4) and 2 <= s & 7 <= 5 and not (us.board.pawns >> s) & 1]
    # A square is no weakness while pieces hold it well enough, or if there is no minor piece to settle on it.
    if not us.men(chess.KNIGHT, chess.BISHOP):
        return None
    held = (
        s for s in zone if len(set(us.attackers(s)) - {us.king}) >= max(len(them.attackers(s)) + (s in them.pieces), 1)
    )
    holes = set(held) - set(them.counted("us.pawn_reach"))
    holes = sorted(holes, key=lambda square: (-len(us.attackers(square)), square))[:2]
    text = f"{us} bears on {squares_words(holes)}, which no pawn of {them}'s can guard"
    return Observation(text, tuple(holes)) if holes and len(them.men(chess.PAWN)) >= 4 else None


def _trapped(us: Side) -> Observation | None:
    stuck = [square for square in us.other.pieces if not us.other.safe_moves(square) and us.other.rank(square) > 1]
    stuck = [square for square in stuck if _is_cramped(us.other, square)]
    return us.other.says(stuck, "has no safe move", "have no safe move")


def _is_cramped(side: Side, square: chess.Square) -> bool:
    """A piece is not in trouble if it has an outpost, or is held up only by its own pieces, which can make way."""
    in_the_way = side.board.attacks(square) & chess.SquareSet(side.pieces)
    moves, is_content = side.safe_moves(square), is_masked(side, square) or square in posted(side)
    return moves <= _FEW_MOVES and moves + len(in_the_way) <= _FEW_MOVES + 1 and not is_content


def _mobility(us: Side) -> Observation | None:
    """Name the piece whose freedom, or whose lack of it, is most unusual."""
    found, them = list[tuple[float, Observation | None]](), us.other
    for square in them.pieces:
        kind, moves = us.board.piece_type_at(square) or chess.QUEEN, them.safe_moves(square)
        # A heavy piece that waits on the first rank is not in trouble.
        if _is_cramped(them, square) and (kind <= chess.BISHOP or them.rank(square) > 1):
            words = f"has {'only ' * bool(moves)}{NUMBERS[moves]} safe move"
            found.append((1.5 - moves / 4, them.says([square], words)))
    for square in us.pieces:
        kind, moves = us.board.piece_type_at(square) or chess.QUEEN, us.safe_moves(square)
        # Retreats and moves along the back rank do not make a piece active.
        if moves >= _MANY_MOVES[kind] and any(us.rank(target) > 4 for target in us.board.attacks(square)):
            found.append((moves / _MANY_MOVES[kind], us.says([square], f"is active, with {moves} safe moves")))
    return max(found, key=lambda each: each[0], default=(0, None))[1]


def _freedom(us: Side) -> Observation | None:
    ours, theirs = (sum(map(side.safe_moves, side.pieces)) for side in (us, us.other))
    return Observation(f"{us}'s pieces have {ours} safe moves against {theirs}", ()) if ours > theirs + 3 else None


def _move(us: Side) -> Observation | None:
    return Observation(f"{us} is to move", ()) if us.board.turn == us.colour else None


def _centre(us: Side) -> Observation | None:
    if is_ending(us.board):
        return None
    free = chess.SquareSet(chess.BB_CENTER & ~us.board.pawns)
    held = [square for square in free if len(us.attackers(square)) > len(us.other.attackers(square))]
    lost = [square for square in free if len(us.attackers(square)) < len(us.other.attackers(square))]
    return Observation(f"{us} controls {squares_words(held)}", tuple(held)) if len(held) > len(lost) else None


def _pressure(us: Side) -> Observation | None:
    """Name an enemy man that could be taken with profit."""
    board = with_turn(us.board, us.colour)
    for target in (*us.other.pieces, *us.other.men(chess.PAWN)):
        if gain_on(board, target):
            takers = {move.from_square for move in board.generate_legal_captures(to_mask=chess.BB_SQUARES[target])}
            attackers = sorted(takers, key=lambda square: (value_at(board, square), square))
            victim = f"the {men_words(board, [target])}"
            return us.says(attackers, f"attacks {victim}", f"attack {victim}", target)
    return None


def _structure(us: Side) -> Observation | None:
    kinds = us.other.weak_pawns().items()
    return next((us.other.says(some, f"is {name}", f"are {name}") for name, some in kinds if some), None)


def _majority(us: Side) -> Observation | None:
    for name, files in (("queenside", range(4)), ("kingside", range(4, 8))):
        ours, theirs = ([pawn for pawn in side.men(chess.PAWN) if pawn & 7 in files] for side in (us, us.other))
        if len({pawn & 7 for pawn in ours}) > len(theirs) > 0:
            return Observation(
                f"{us} has {NUMBERS[len(ours)]} pawns against {NUMBERS[len(theirs)]} on the {name}", tuple(ours)
            )
    return None


def _pawn_centre(us: Side) -> Observation | None:
    ours, theirs = (side.counted("us.pawns@d-e@4-5") for side in (us, us.other))
    return us.says(ours, "", "hold the centre") if len(ours) == 2 > len(theirs) else None


def _wedge(us: Side) -> Observation | None:
    pawns = [pawn for pawn in us.men(chess.PAWN) if us.rank(pawn) >= 5 and 2 <= pawn & 7 <= 5 and us.attackers(pawn)]
    pawns = sorted(set(pawns) - set(us.passed_pawns()), key=lambda pawn: (-us.rank(pawn), pawn))
    return us.says(pawns, f"cramps {us.other}", f"cramp {us.other}")


def _passed_pawns(us: Side) -> Observation | None:
    return us.says(us.passed_pawns(), "is passed", "are passed")


def _material(us: Side) -> Observation | None:
    ours, theirs = men_of(us.board, us.colour), men_of(us.board, not us.colour)
    if worth(ours) >= worth(theirs) - 1 and (words := balance_words(us.board, us.colour)).startswith(str(us)):
        return Observation(words, ())
    return (
        Observation(f"{us} has {army_words(ours - theirs, 'a ')} against {army_words(theirs - ours, 'a ')}", ())
        if ours != theirs and worth(ours) == worth(theirs) and not _bishop_pair(us)
        else None
    )


def _drawishness(us: Side) -> Observation | None:
    board, leader = us.board, us.other
    wings = {chess.square_file(pawn) > 3 for pawn in chess.scan_forward(board.pawns)}
    if (
        len(us.men(chess.BISHOP))
        == len(leader.men(chess.BISHOP))
        == (board.bishops & chess.BB_DARK_SQUARES).bit_count()
        == 1
    ):
        why = "the bishops are of opposite colours"
    elif len(pawns := leader.men(chess.PAWN)) < 3:
        why = f"{leader} has {'only ' * bool(pawns)}{NUMBERS[len(pawns)]} pawn{'s' * (len(pawns) != 1)}"
    else:
        why = "all the pawns are on one wing" if len(wings) == 1 else ""
    return Observation(f"such a position is hard to win{why and f', since {why}'}", ())


def _king_attack(us: Side) -> Observation | None:
    king = us.other.king
    attackers = [piece for piece in us.pieces if aims_at_king(us, piece)]
    if len(attackers) < 2 and us.board.has_castling_rights(not us.colour):  # the king can simply leave
        return None
    where = f"at the squares round the king on {chess.square_name(king)}"
    return us.says(attackers, f"aims {where}", f"aim {where}", king)


def _shelter(us: Side) -> Observation | None:
    them, king = us.other, us.other.king
    bare = them.bare_files()
    # One pawn that has gone forward is usual enough, and so is one file that is open for the king's own rook.
    covered = {square & 7 for square in them.men(chess.PAWN, chess.ROOK)}
    bare = bare if len(bare) > 1 else [file for file in bare if file not in covered]
    if not us.men(chess.QUEEN):
        return None
    if king & 7 in (3, 4):
        is_safe = us.king & 7 in (3, 4) or us.board.has_castling_rights(them.colour)
        is_safe |= is_ending(us.board)
        return None if is_safe else them.says([king], "is in the centre, and cannot castle")
    files = listed(f"{chess.FILE_NAMES[file]}-" for file in bare)
    return (
        them.says([king], f"has no pawn close in front of it on the {files}file{'s' * (len(bare) > 1)}")
        if bare
        else None
    )


def _exposure(us: Side) -> Observation | None:
    """Say that the enemy king is out in the open, is late in castling, or has more attackers near it than defenders."""
    them, king = us.other, us.other.king
    if not us.men(chess.QUEEN):
        return None
    if them.rank(king) > 1 and 2 <= king & 7 <= 5:
        return them.says([king], "is out in the open")
    if king & 7 in (3, 4) and us.king & 7 not in (3, 4):
        has_rights = us.board.has_castling_rights(them.colour)
        return them.says([king], "has yet to castle" if has_rights else "is still in the centre")
    near = [piece for piece in us.pieces if chess.square_distance(piece, king) <= 3 and us.rank(piece) >= 4]
    near = near if len(near) > 1 else [piece for piece in near if chess.square_distance(piece, king) <= 2]
    where = f"close to the king on {chess.square_name(king)}"
    return us.says(near, f"is {where}", f"are {where}", king)


def _storm(us: Side) -> Observation | None:
    least = 6 if us.other.king & 7 in (3, 4) else 5  # a central pawn on the fifth rank is no part of an attack
    pawns = [pawn for pawn in us.pawns_by(us.other.king, -1, 0, 1) if us.rank(pawn) >= least and us.men(chess.QUEEN)]
    return us.says(pawns, "is close to the enemy king", "are close to the enemy king", us.other.king)


def _king_activity(us: Side) -> Observation | None:
    def reach(side: Side) -> int:
        return side.rank(side.king) + min(side.king & 7, 7 - (side.king & 7))

    is_ending = not us.board.queens and len(us.pieces) <= 3 and len(us.other.pieces) <= 3
    return us.says([us.king], "is the more active") if is_ending and reach(us) > reach(us.other) else None


def _pins(us: Side) -> Observation | None:
    pinned = [square for square in us.other.pieces if us.board.is_pinned(not us.colour, square)]
    if pinned:
        return us.other.says(pinned, "is pinned to the king", "are pinned to the king")
    for bishop, queen in product(us.men(chess.BISHOP), us.other.men(chess.QUEEN)):
        screen = list(chess.SquareSet(chess.between(bishop, queen) & us.board.occupied))
        if len(screen) == 1 and screen[0] in us.other.men(chess.KNIGHT) and screen[0] in us.board.attacks(bishop):
            return us.other.says(screen, "is pinned to the queen", "", queen)
    return None


_OBSERVERS: dict[str, Callable[[Side], Observation | None]] = {
    "material": _material,
    "mobility": _mobility,
    "centre_control": _centre,
    "piece_attacks": _pressure,
    "drawishness": _drawishness,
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

# These themes have only a stray part of the component, which is not the part that its observer looks at.
_SHARED_OUT = {
    (themes.PAWNS, "mobility"),
    *((themes.MATERIAL, name) for name in ("mobility", "pawn_structure")),
    *((theme, "development") for theme in (themes.KING_SAFETY, themes.KING_ACTIVITY)),
}
# What else may show a theme, where its weightiest components show nothing.
_FURTHER = {
    themes.MATERIAL: (_bishop_pair,),
    themes.PAWNS: (_structure, _wedge, _pawn_centre, _majority, _weak_squares),
    themes.KING_SAFETY: (_shelter, _exposure, _king_attack, _storm),
    themes.KING_ACTIVITY: (_king_activity,),
    themes.SPACE: (_space, _centre),
    themes.PIECES: (_development, _outposts, _centralised, _open_files, _mobility, _freedom),
    themes.INITIATIVE: (_pins, _pressure, _move),
    themes.PASSERS: (_passed_pawns,),
}


def observe(component: str, board: chess.Board, favoured: chess.Color) -> Observation | None:
    return _OBSERVERS[component](Side(board, favoured)) if component in _OBSERVERS else None


def _placed_words(side: Side, square: chess.Square, is_good: bool, case: Opinion) -> str:
    """Cases make up for one another's terms, so an opinion is passed on only if the board shows a reason for it."""
    kind, rank, is_on_rim = side.board.piece_type_at(square), side.rank(square), square & 7 in (0, 7)
    words = f"is {'well' if is_good else 'badly'} placed according to {case.words}"
    if kind == chess.KING:
        return words * (rank > 1 if is_good else rank == 1 or is_on_rim)
    if is_good and kind == chess.KNIGHT and (rank < 3 or is_on_rim):
        return ""
    # What a piece does against the king is told under king safety.
    why = next(uses(side.board, square, against_king=False), "") if is_good else drawback(side, square)
    # Most minor pieces bear on the centre, so that is a reason only in a pattern that players know.
    return f"{words} (it {why})" if why and (case.is_known or not why.startswith(BEARS_ON)) else ""


def _placement(found: Breakdown, favoured: chess.Color, within: int) -> Observation | None:
    """Name the piece whose square does most for one side, and the case that chiefly says so."""
    board, placed = found.board, list[tuple[float, Observation | None]]()
    for square, piece in board.piece_map(mask=within & ~board.pawns).items():
        side, sign = Side(board, piece.color), 1 if piece.color == favoured else -1
        heard = list(opinions(found, piece, square))
        alike = [each for each in heard if sign * each.worth >= _TELLING / 2]
        alike = [each for each in alike if not each.path or bears_on(each.path, board, piece.piece_type, square)]
        total = sign * sum(each.worth for each in heard)
        if alike and total >= PLACED and (words := _placed_words(side, square, sign > 0, chief_opinion(alike))):
            placed.append((total, side.says([square], words)))
    return max(placed, key=lambda each: each[0], default=(0, None))[1]


def _authored(found: Breakdown, favoured: chess.Color) -> Iterator[Observation]:
    for man in sorted(found.men, key=lambda each: -abs(each.worth)):
        if man.worth and (man.worth > 0) == (man.us == favoured):
            yield from filter(None, [Side(found.board, man.us).says([man.square], f"fits the case {man.case.name}")])
    for match in found.matches:
        if match.case.function.bonus and (match.case.function.bonus > 0) == (match.us == favoured):
            name = f'the ending "{match.case.title}"' if match.case.ending else f"the case {match.case.name}"
            yield Observation(f"{name} favours {Side(found.board, favoured)}", ())
        elif reprices(match) and (found.repriced > 0) == favoured:
            yield Observation(f"the case {match.case.name} changes what the men are worth", ())


def _facts(theme: themes.Theme, found: Breakdown, favoured: chess.Color) -> Iterator[Observation | None]:
    board, sign = found.board, 1 if favoured else -1
    if theme.name == themes.AUTHORED:
        yield from _authored(found, favoured)
    if theme.name == themes.MATERIAL:
        yield observe("material", board, favoured)
    for name, score in sorted(theme.components.items(), key=lambda each: -sign * each[1]):
        if sign * score < _TELLING or name == "material":
            continue
        if name == "placement" and theme.name not in (themes.PAWNS, themes.MATERIAL):
            yield _placement(found, favoured, ~board.kings if theme.name == themes.PIECES else board.kings)
        elif (theme.name, name) not in _SHARED_OUT:
            yield observe(name, board, favoured)


def _by_a_case(theme: themes.Theme, found: Breakdown, favoured: chess.Color) -> Iterator[Observation]:
    """Where the board shows nothing plainer, name the pattern that the learned cases hold for or against a side."""
    sign, totals = 1 if favoured else -1, dict[str, float]()
    for path, score in theme.cases.items():
        totals[case_words(path)] = totals.get(case_words(path), 0) + sign * score
    if is_ending(found.board):  # these patterns have the names of middlegames
        return
    if theme.name == themes.PAWNS and max(totals.values(), default=0) >= PLACED:
        yield Observation(f"{max(totals, key=totals.__getitem__)} favours {Side(found.board, favoured)}", ())


def evidence_for(theme: themes.Theme, found: Breakdown, favoured: chess.Color) -> list[Observation]:
    """List the facts behind a theme's weightiest components. Each is about a different piece."""
    facts = list[Observation]()

    def add(fact: Observation) -> None:
        subjects = fact.squares[: 1 + (theme.name == themes.PIECES)]
        if not any(each == fact or set(each.squares[:1]) & set(subjects) for each in facts):
            facts.append(fact)

    for fact in filter(None, _facts(theme, found, favoured)):
        add(fact)
    further = filter(None, (observer(Side(found.board, favoured)) for observer in _FURTHER.get(theme.name, ())))
    is_great = abs(theme.score) >= GREAT and theme.name not in (themes.MATERIAL, themes.INITIATIVE)
    while len(facts) < (_MOST_FACTS if is_great else 1) and (fact := next(further, None)):
        add(fact)
    return facts[:_MOST_FACTS] or list(_by_a_case(theme, found, favoured))
