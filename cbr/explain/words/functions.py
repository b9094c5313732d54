"""A case's function, and the features, in words."""

from collections import defaultdict
from collections.abc import Iterator

import chess

from ...cases.functions import OTHER_SIDE, Function, Setting
from ...codes import ADD, MULTIPLY
from ...components import COMPONENTS, PARTS, TERMS

_WHOSE = {"us": "Our", "them": "Their", "both": "Each side's"}
SPAN_NAMES = {part.span: part.name for part in PARTS} | {component.span: name for name, component in COMPONENTS.items()}

FEATURE_MEANINGS = {
    "pawns": "Pawns",
    "knights": "Knights",
    "bishops": "Bishops",
    "rooks": "Rooks",
    "queens": "Queens",
    "king": "The king; useful with squares, as in us.king@g1",
    "minors": "Knights and bishops",
    "majors": "Rooks and queens",
    "pieces": "Knights, bishops, rooks and queens",
    "men": "All the pieces and pawns, the king included",
    "passed_pawns": "Pawns that no enemy pawn can stop",
    "isolated_pawns": "Pawns with no fellow on either next file",
    "doubled_pawns": "Pawns with a fellow behind them",
    "backward_pawns": "Pawns that no fellow can support, and that cannot safely advance",
    "locked_pawns": "Pawns with an enemy pawn straight ahead",
    "half_open_files": "Files with only enemy pawns",
    "open_files": "Files with no pawn",
    "pawn_attacks": "Squares that the pawns attack",
    "pawn_reach": "Squares that the pawns attack, or could after advancing",
    "attacks": "Squares attacked; us.attacks@them.king_zone counts those round their king",
    **{f"{kind}_attacks": f"Squares that the {kind}s attack" for kind in ("knight", "bishop", "rook", "queen")},
    "double_attacks": "Squares attacked at least twice",
    "king_zone": "The nine squares round the king; useful after @",
    "bishop_colour": "The squares that the bishops could ever reach; useful after @",
    "behind_passed_pawns": "The open file behind a passed pawn, as in them.rooks@us.behind_passed_pawns",
    "ahead_of_passed_pawns": "The squares that the passed pawns have yet to cross",
    "beside_passed_pawns": "The squares from which a rook would attack a passed pawn from the side",
    "queening_squares": "Those of the passed pawns; us.queening_squares@us.bishop_colour = 0 is the wrong bishop",
    "square_of_passed_pawns": "Where the other king catches each passed pawn, given whose move it is",
    "majority_pawns": "Pawns on a wing (files a-d or e-h) where they outnumber the enemy's",
    "file_of_passed_pawns": "Their whole files; them.rook_distance@us.file_of_passed_pawns is the checking distance",
    "short_side": "The files between a passed pawn and the nearer edge, as in them.king@us.short_side",
    "long_side": "The files between a passed pawn and the further edge",
    "key_squares": "Where the king forces a passed pawn home, or wins the pawn that blocks one of its own",
    "king_moves": "Squares to which the king can safely step",
    "king_box": "Squares to which the king could walk, if nothing else moved",
    "queening_time": "Twice the moves that the best passed pawn needs (8 if none), plus 1 if the other side is to move",
    "king_time": "Twice the king's steps to the nearest square after @, plus 1 if the other side is to move",
    "pawns_on_one_wing": "1 if there are pawns, and all are on files a-d or all on e-h",
    "king_cut_off": "Files from an enemy passed pawn to an enemy rook or queen that stands between it and the king",
    "opposition": "1 if the kings are on one line, an odd number of squares apart, and the other side must move",
    **{
        f"{kind}_distance": f"King steps from the nearest {kind} to the nearest square after @ (8 if none)"
        for kind in ("pawn", "knight", "bishop", "rook", "queen")
    },
    "phase": "24 with all the pieces on, down to 0 with none",
    "to_move": "1 if it is our move",
    "is_engine": "1 if the engine is playing our side",
    "material": "In pawns: 1, 3, 3, 5, 9",
    "kling_horwitz_distance": "The knight's steps from b7 plus the king's from b6 or c7, in any reflection",
    "opposite_bishops": "1 if each side has bishops of one colour, and they differ",
    "king_distance": "King steps between the kings, or from one king to the nearest square after @ (8 if none)",
}


def _by_phase(setting: Setting) -> str:
    form = "{:.0%}" if setting.action == MULTIPLY else "{:+g}" if setting.action == ADD else "{:g}"
    middlegame, endgame = map(form.format, setting.amounts)
    return middlegame if middlegame == endgame else f"{middlegame} (in the endgame {endgame})"


def _sentences(function: Function) -> Iterator[str]:
    places: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for setting in function.settings:
        shown = setting.reflected(OTHER_SIDE) if setting.whose == "them" else setting
        whose, name = _WHOSE[setting.whose], TERMS[shown.terms[0]].name
        if setting.action == ADD and shown.place:
            kind, square = shown.place
            places[whose, chess.piece_name(kind), _by_phase(setting)].append(chess.square_name(square))
        elif setting.action == MULTIPLY:
            name = SPAN_NAMES.get(setting.terms, name)
            yield f"{whose} {name} counts at {_by_phase(setting)} of its usual weight, penalties as well as bonuses."
        else:
            yield f"{whose} {name} is worth {_by_phase(setting)} centipawns{' more' * (setting.action == ADD)}."
    for (whose, piece, amount), squares in places.items():
        yield f"{whose} {piece} on {', '.join(squares)} gets {amount} centipawns more."


def function_words(function: Function) -> list[str]:
    words = ["It starts afresh from a named function."] if function.restarts else []
    words += _sentences(function)
    if size := abs(function.bonus):
        words.append(f"We {'gain' if function.bonus > 0 else 'lose'} {size:g} centipawn{'s' * (size != 1)}.")
    words += [f"The whole score is scaled to {function.scale:.0%}."] if function.scale != 1 else []
    return words
