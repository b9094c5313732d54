"""The scope from which a lesson starts, and the features by which it may be narrowed. On every board, we are White."""

import re
from collections.abc import Iterator, Sequence

import chess

from ....cbr.board.squares import QUEENSIDE
from ....cbr.explain.words.structures import is_ending, phase_of
from ....cbr.index.measuring import measure_boards
from ....cbr.scopes.conditions import places_text
from ....cbr.scopes.features import BROAD_FEATURES, RELATED_FEATURES, for_both, parse_feature
from .sampling import inside

_SIDES = {"us": chess.WHITE, "them": chess.BLACK}
_PIECES = (chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT)
_PAWNS_ON = re.compile(r"(\w+\.pawns)@((?:[a-h][1-8],?)+) = (\d)")
_FEW_PAWNS = 2
_KINGS_FILES = ("a-c", "d-e", "f-h")
_UNDEVELOPED = 4  # minor pieces at home, of both sides


def _set_name(side: str, kind: chess.PieceType) -> str:
    return f"{side}.{chess.piece_name(kind)}{'s' * (kind != chess.KING)}"


def _pieces(board: chess.Board) -> Iterator[tuple[str, chess.PieceType, chess.Square]]:
    for side, colour in _SIDES.items():
        yield from ((side, kind, square) for kind in (chess.KING, *_PIECES) for square in board.pieces(kind, colour))


def signature(board: chess.Board) -> str:
    """Write the material, as in `KRP v KR`."""
    kinds = (chess.KING, *_PIECES, chess.PAWN)
    armies = ("".join(chess.piece_symbol(k) * len(board.pieces(k, colour)) for k in kinds) for colour in chess.COLORS)
    return " v ".join(army.upper() for army in armies)


def material_tests(board: chess.Board) -> list[str]:
    """Test for exactly the material that is left in an ending. Before one, an even exchange of minor pieces, rooks or
    pawns is allowed."""
    if is_ending(board):
        return [signature(board)]
    names = ("us.material", "them.material", "us.queens", "them.queens")
    ours, theirs, *queens = measure_boards([(board, chess.WHITE)], [parse_feature(name) for name in names])[0].tolist()
    counts = [f"{name} = {count}" for name, count in zip(names[2:], queens, strict=True)]
    return [f"us.material - them.material = {ours - theirs}", *counts]


def _pawn_tests(board: chess.Board, step_back: bool) -> Iterator[str]:
    """The defender's pawns stay where they are. If ours are many and on one wing, they may be anywhere on it."""
    ours, theirs = (board.pieces_mask(chess.PAWN, colour) for colour in chess.COLORS)
    one_wing = not board.pawns & QUEENSIDE or not board.pawns & ~QUEENSIDE
    if ours.bit_count() > _FEW_PAWNS and one_wing:
        yield from ("pawns_on_one_wing", *(_passed(["not us.passed_pawns"], board) or [_on("us", ours, ours)]))
    elif ours and (ours.bit_count() > _FEW_PAWNS or not step_back):
        yield _on("us", ours, ours)
    else:
        for file in chess.BB_FILES:
            if pawns := ours & file:
                yield _on("us", pawns, pawns | (chess.shift_down(pawns) & ~chess.BB_RANK_1))
    if theirs:
        yield _on("them", theirs, theirs)


def _on(side: str, pawns: int, squares: int) -> str:
    return f"{side}.pawns@{places_text(squares)} = {pawns.bit_count()}"


def _passed(tests: Sequence[str], board: chess.Board) -> list[str]:
    """Keep the tests that the board passes."""
    return [test for test in tests if inside([test], [board])]


def _post_tests(board: chess.Board) -> Iterator[str]:
    """Yield the first relation that a book would name for each piece. The defender's keep at least their
    neighbourhood."""
    for side, kind, square in _pieces(board):
        name, near = _set_name(side, kind), f"{side}.{chess.piece_name(kind)}_distance@{chess.square_name(square)} <= 1"
        if kind == chess.BISHOP:
            colour = "light" if chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES else "dark"
            yield f"{name}@{colour}"
        if kind == chess.KING:
            yield from [near] * (side == "them")
        elif side == "us":
            yield from _passed([f"{name}@us.ahead_of_passed_pawns"] * (kind == chess.ROOK), board)
        else:
            lines = [f"{name}@us.{way}_passed_pawns" for way in ("beside", "behind") if kind >= chess.ROOK]
            guards = [f"us.ahead_of_passed_pawns@them.{chess.piece_name(kind)}_attacks"]
            blocks = [f"{name}@us.ahead_of_passed_pawns", f"{name}@them.pawn_attacks"]
            yield _passed([*lines, *blocks, *guards, near], board)[0]


def drawing_pattern(board: chess.Board, step_back: bool = False) -> list[str]:
    """The material, the pawns, and how the defender has set up. We are the side that is trying to win.

    With `step_back`, a pawn of ours may be a square further back. That often wins where the advanced pawn draws, and
    slowly, so it needs a better judge than the engine.
    """
    return list(dict.fromkeys([signature(board), *_pawn_tests(board, step_back), *_post_tests(board)]))


def set_up(board: chess.Board) -> list[str]:
    """The drawing pattern, with the pawns and the defending king just where they are."""
    pawns = {side: board.pieces_mask(chess.PAWN, colour) for side, colour in _SIDES.items()}
    posts = [test for test in _post_tests(board) if not test.startswith("them.king")]
    king = f"them.king@{chess.square_name(board.king(chess.BLACK) or 0)}"
    return list(dict.fromkeys([signature(board), *(_on(s, p, p) for s, p in pawns.items() if p), king, *posts]))


def neighbourhood(board: chess.Board) -> list[str]:
    """The set-up, with every other piece within a step of where it is."""
    near = [f"{side}.{chess.piece_name(k)}_distance@{chess.square_name(s)} <= 1" for side, k, s in _pieces(board)]
    return list(dict.fromkeys([*set_up(board), *(test for test in near if not test.startswith("them.king"))]))


def exactly(board: chess.Board) -> list[str]:
    pieces = [f"{_set_name(side, kind)}@{chess.square_name(square)}" for side, kind, square in _pieces(board)]
    pawns = [test for test in set_up(board) if re.match(r"\w+\.pawns@", test)]
    return [signature(board), *pawns, *pieces, "us.to_move" if board.turn else "not us.to_move"]


def telling_features(board: chess.Board) -> dict[str, float]:
    """Each with how gladly a player would read it. Relations come first, and single squares last."""
    found = dict.fromkeys(BROAD_FEATURES, 0.8) | dict.fromkeys(RELATED_FEATURES, 1.0) | {"us.to_move": 0.5}
    for side, kind, square in _pieces(board):
        name, place = _set_name(side, kind), chess.square_name(square)
        steps = f"{side}.{chess.piece_name(kind)}_distance"
        found |= {f"{name}@{place}": 0.7, f"{name}@{place[0]}": 0.8, f"{name}@{place[1]}": 0.8, f"{steps}@{place}": 0.7}
        if kind == chess.KING:
            steps_away = chess.scan_forward(chess.BB_KING_ATTACKS[square])
            found |= {f"{name}@{place},{chess.square_name(step)}": 0.9 for step in steps_away}
        if is_ending(board):
            targets = for_both("passed_pawns", "queening_squares", "pawns", "king")
            found |= {
                f"{steps}@{target}": 0.95 if kind in (chess.KING, chess.KNIGHT) else 0.7
                for target in targets
                if target != name
            }
            places = for_both(*(f"{way}_passed_pawns" for way in ("behind", "ahead_of", "beside")), "pawn_attacks")
            found |= {f"{name}@{each}": 1.0 for each in places}
            found |= {f"{name}@{span}": 0.9 for n in range(2, 8) for span in (f"{n}-8", f"a-{chess.FILE_NAMES[n - 1]}")}
    if not phase_of(board):
        found |= dict.fromkeys((*for_both("opposition"), "them.king@us.square_of_passed_pawns"), 1.0)
    for side, colour in _SIDES.items():
        for square in board.pieces(chess.PAWN, colour):
            is_unmoved = chess.square_rank(square) == (1 if colour else 6) and not is_ending(board)
            found[f"{side}.pawns@{chess.square_name(square)}"] = 0.5 if is_unmoved else 0.9
    return found


def said_once(tests: Sequence[str]) -> list[str]:
    """Drop the test of one pawn's square, where another test has a pawn on that square and several more."""
    full = [
        found for test in tests if (found := _PAWNS_ON.fullmatch(test)) and int(found[3]) == found[2].count(",") + 1
    ]
    implied = {f"{found[1]}@{square}" for found in full for square in found[2].split(",")}
    return [test for test in dict.fromkeys(tests) if test not in implied]


def move_tests(board: chess.Board, move: chess.Move) -> list[str]:
    """What a move is about: the piece, what it takes, a pawn that is driving it, and the pawns that a pawn goes to
    meet. Before the ending, plans turn on where the kings are, and on which central pawns are gone. In the opening a
    move is right only at its moment, so the development counts too."""
    origin, involved = move.from_square, [move.from_square, move.to_square]
    involved += board.attackers(chess.BLACK, origin) & board.pawns
    if board.pawns & chess.BB_SQUARES[origin]:
        files = chess.BB_FILES[max((origin & 7) - 1, 0) : (origin & 7) + 2]
        involved += board.pieces(chess.PAWN, chess.BLACK) & sum(files) & ~chess.BB_RANK_7
    pieces = ((square, piece) for square in involved if (piece := board.piece_at(square)))
    tests = [f"{_set_name('us' if p.color else 'them', p.piece_type)}@{chess.square_name(s)}" for s, p in pieces]
    if not is_ending(board):
        tests += _passed([f"{side}.king@{files}" for side in _SIDES for files in _KINGS_FILES], board)
        tests += _passed([f"{side}.pawns@{file} = 0" for side in _SIDES for file in "cde"], board)
    homes = {"us": chess.BB_RANK_1, "them": chess.BB_RANK_8}
    at_home = {side: ((board.knights | board.bishops) & rank).bit_count() for side, rank in homes.items()}
    if sum(at_home.values()) >= _UNDEVELOPED:
        tests += [f"{side}.minors@{places_text(homes[side])} = {count}" for side, count in at_home.items()]
    return tests
