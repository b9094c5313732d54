"""Features: the measurements that tell positions apart, such as `us.queens` or `them.pawns@d5,e6`."""

import functools
import re
from typing import NamedTuple

import chess

from ..board import squares
from ..codes import (
    COUNT,
    CUT_OFF,
    KING_TIME,
    KLING_HORWITZ,
    MATERIAL,
    ONE_WING,
    OPPOSITE_BISHOPS,
    OPPOSITION,
    QUEENING_TIME,
    RELATED_COUNT,
    STEPS,
)
from ..components.regions import AROUND, OFFSET, region_masks
from ..components.relations import FIRST_RELATION, RELATIONS
from ..components.square_sets import ARMY_SETS, SETS, SIDES, word_of
from ..components.view import View
from ..errors import InputError, unknown
from ..native.primitives import signed

# How a set of squares depends on the position. A slow feature changes only with pawns, kings or material.
_SLOW, _SLOW_IN_TOTAL, _SLOW_BY_COLOUR, _FAST = range(4)

_PACES = {
    **dict.fromkeys(("knights", "rooks", "queens", "minors", "majors", "pieces", "men"), _SLOW_IN_TOTAL),
    "bishops": _SLOW_BY_COLOUR,
    **dict.fromkeys(("behind_passed_pawns", "beside_passed_pawns", "square_of_passed_pawns"), _FAST),
    **dict.fromkeys(("king_moves", "king_box"), _FAST),
    **{name: _FAST for name in ARMY_SETS if name.endswith("attacks") and name != "pawn_attacks"},
}
_ARMY_SETS = {name: (word, _PACES.get(name, _SLOW)) for name, word in ARMY_SETS.items()}
_SETS = {name: (word, _PACES.get(name.rpartition(".")[2], _SLOW)) for name, word in SETS.items()} | {
    f"{side}.{name}": (FIRST_RELATION + 2 * number + theirs, _PACES.get(name, _SLOW))
    for theirs, side in enumerate(SIDES)
    for number, name in enumerate(RELATIONS)
}
_EVERYWHERE = word_of(View, "everywhere")
_TOTALS = ("pawns", "knights", "bishops", "rooks", "queens", "minors", "majors", "pieces", "men", "passed_pawns")
REGIONS = {
    "light": squares.LIGHT,
    "dark": squares.DARK,
    "centre": squares.CENTRE,
    "queenside": squares.QUEENSIDE,
    "kingside": ~squares.QUEENSIDE,
}


class Feature(NamedTuple):
    """A tuple, because growing the index hashes features a great many times."""

    method: int
    source: int = 0
    region: int = _EVERYWHERE
    mask: int = -1
    slow: bool = True
    both_sides: bool = False
    around: str = ""  # a region round one piece, in a case about that piece

    @property
    def partner(self) -> int:
        return self.source + SIDES["them"] if self.both_sides else self.source

    @property
    def most(self) -> int:
        """No position gives a greater value."""
        return (self.mask & chess.BB_ALL).bit_count() if self.method in (COUNT, RELATED_COUNT) else 1000

    def mirrored(self) -> "Feature":
        """The same feature on the other wing."""
        return self._replace(mask=signed(chess.flip_horizontal(self.mask & chess.BB_ALL)))

    def placed(self, kind: int, square: int) -> "Feature":
        """Fix the feature's region as the squares round a piece that stands there."""
        if not self.around:
            return self
        region = int(region_masks(self.around)[kind, square])
        if self.source in _FILE_WORDS:  # one square stands for each file
            region = sum(1 << file for file in range(8) if region & chess.BB_FILES[file])
        return self._replace(mask=self.mask & region, around="")


_NUMBERS = {
    "phase": Feature(COUNT, word_of(View, "phase_bits")),
    "us.to_move": Feature(COUNT, word_of(View, "to_move"), slow=False),
    "us.material": Feature(MATERIAL, SIDES["us"]),
    "them.material": Feature(MATERIAL, SIDES["them"]),
    "us.is_engine": Feature(COUNT, word_of(View, "own"), slow=False),
    "us.kling_horwitz_distance": Feature(KLING_HORWITZ, SIDES["us"], slow=False),
    "them.kling_horwitz_distance": Feature(KLING_HORWITZ, SIDES["them"], slow=False),
    "opposite_bishops": Feature(OPPOSITE_BISHOPS),
    "king_distance": Feature(STEPS, SETS["us.king"], SETS["them.king"]),
    "pawns_on_one_wing": Feature(ONE_WING),
    **{f"{side}.king_cut_off": Feature(CUT_OFF, start, slow=False) for side, start in SIDES.items()},
    **{f"{side}.opposition": Feature(OPPOSITION, start, slow=False) for side, start in SIDES.items()},
    **{f"{side}.queening_time": Feature(QUEENING_TIME, start, slow=False) for side, start in SIDES.items()},
}
IS_ENGINE = _NUMBERS["us.is_engine"]
DISTANCES = {
    f"{side}.{kind}_distance": f"{side}.{kind}{'s' * (kind != 'king')}"
    for side in SIDES
    for kind in squares.KIND_NAMES[:0:-1]
} | {f"{side}.king_time": f"{side}.king" for side in SIDES}
_FILE_WORDS = {word for name, word in SETS.items() if name.endswith("_files")}
FEATURE_NAMES = tuple(dict.fromkeys((*_SETS, *_TOTALS, *_NUMBERS, *DISTANCES)))


def _one_place(text: str) -> int:
    if text in REGIONS:
        return REGIONS[text] & chess.BB_ALL
    if text in chess.SQUARE_NAMES:
        return chess.BB_SQUARES[chess.parse_square(text)]
    for names, lines in ((chess.FILE_NAMES, chess.BB_FILES), (chess.RANK_NAMES, chess.BB_RANKS)):
        ends = text.split("-")
        if len(ends) <= 2 and all(end in names for end in ends):
            first, last = sorted((names.index(ends[0]), names.index(ends[-1])))
            return sum(lines[first : last + 1])
    forms = f"a square (d4), a file (d), a rank (4), a range (a-c, 5-7) or one of {', '.join(REGIONS)}"
    raise InputError(f"{text[:50]!r} is not {forms}. A test about one piece may also name {', '.join(AROUND)}")


def parse_squares(text: str) -> int:
    """The union of a list such as `d4,e,6-7,light`, as python-chess's bitboard."""
    return functools.reduce(int.__or__, (_one_place(place.strip()) for place in text.lower().split(",")))


def _places(parts: list[str]) -> tuple[int, int, int, str]:
    """What `@...@...` leaves: a fixed mask, at most one set that depends on the position, with its pace, and at most
    one region round a piece."""
    mask, region, pace, around = chess.BB_ALL, _EVERYWHERE, _SLOW, ""
    for part in parts:
        if part in AROUND or OFFSET.fullmatch(part):
            if around:
                raise InputError(f"only one region such as {part} may follow @")
            around = part
        elif part not in _SETS and "." not in part:
            mask &= parse_squares(part)
        elif part not in _SETS:
            raise InputError(unknown("set of squares", part, _SETS))
        elif region != _EVERYWHERE:
            raise InputError(f"only one set such as {part} may follow @")
        else:
            region, pace = _SETS[part]
    return signed(mask), region, pace, around


@functools.lru_cache(maxsize=8192)
def parse_feature(text: str) -> Feature:
    name, *parts = re.sub(r"\s", "", text.lower()).split("@")
    mask, region, region_pace, around = _places(parts)
    if name in _NUMBERS:
        if parts:
            raise InputError(f"{name} is a number, so no squares may follow it")
        return _NUMBERS[name]
    if name in DISTANCES:
        if not parts:
            raise InputError(f"{name} needs the squares to measure to, as in {name}@h8")
        source, pace = _SETS[DISTANCES[name]]
        if name.endswith("_time"):
            return Feature(KING_TIME, source, region, mask, slow=False, around=around)
        return Feature(STEPS, source, region, mask, pace == region_pace == _SLOW, around=around)
    if name not in _SETS and name not in _TOTALS:
        raise InputError(unknown("feature", name, FEATURE_NAMES))
    source, pace = _SETS.get(name) or _ARMY_SETS[name]
    whole = {_SLOW_IN_TOTAL: (-1,), _SLOW_BY_COLOUR: (-1, squares.LIGHT, squares.DARK)}.get(pace, ())
    slow = region_pace == _SLOW and (pace == _SLOW or (region == _EVERYWHERE and mask in whole))
    if name.endswith("_files"):
        mask &= squares.RANK_1  # one square stands for each file
    method = COUNT if max(source, region) < FIRST_RELATION else RELATED_COUNT
    return Feature(method, source, region, mask, slow, name not in _SETS, around)


def split_feature(feature: Feature) -> tuple[str, int, str]:
    """A feature's name, its fixed squares as python-chess's bitboard, and the name of the set that narrows it."""
    for name, number in _NUMBERS.items():
        if feature == number:
            return name, chess.BB_ALL, ""
    sets = {word: name for name, (word, _) in reversed(_SETS.items())}
    if feature.method == STEPS:
        name = next(name for name, men in DISTANCES.items() if men == sets[feature.source])
    elif feature.method == KING_TIME:
        name = f"{sets[feature.source]}_time"
    else:
        name = sets[feature.source].removeprefix("us." if feature.both_sides else "")
    squares = feature.mask & chess.BB_ALL
    if name.endswith("_files"):
        squares *= chess.BB_FILE_A
    return name, squares, sets.get(feature.region, "")


_PAWN_WORDS = {_EVERYWHERE} | {word for name, (word, _) in _SETS.items() if re.search("pawn|_files|queening", name)}
_KING_WORDS = {SETS[f"{side}.{name}"] for side in SIDES for name in ("king", "king_zone")}
_PAWN_SETS = {_SETS[f"{side}.pawns"][0] for side in SIDES}


def is_of_pawns(feature: Feature) -> bool:
    """Whether the pawns alone settle it."""
    counted = feature.method in (COUNT, RELATED_COUNT) and {feature.source, feature.region} <= _PAWN_WORDS
    return counted or feature.method == ONE_WING


def _is_of_forces(feature: Feature) -> bool:
    """Tell whether the material, the kings and the turn settle a slow feature."""
    if feature.method != COUNT or feature.region != _EVERYWHERE:
        return feature in _NUMBERS.values() and feature.method != ONE_WING
    return feature.mask == -1 if feature.source in _PAWN_SETS else feature.source not in _PAWN_WORDS


NOTHING = Feature(COUNT, word_of(View, "nowhere"))


def for_both(*patterns: str) -> tuple[str, ...]:
    return tuple(f"{side}.{pattern}" for pattern in patterns for side in SIDES)


# The features that the system asks about by itself, from the broadest to the finest.
BROAD_FEATURES = (
    *("phase", "locked_pawns", "open_files", "opposite_bishops"),
    *for_both("queens", "rooks", "bishops", "knights", "pawns", "passed_pawns", "isolated_pawns", "doubled_pawns"),
    *for_both("king@a-c", "king@f-h", "king@3-6", "pawns@queenside", "pawns@kingside", "pawns@centre"),
)
RELATED_FEATURES = (
    "pawns_on_one_wing",
    *for_both("majority_pawns@queenside", "majority_pawns@kingside", "king_cut_off"),
    *(
        f"{side}.{men}@{owner}.{relation}_passed_pawns"
        for men, relation in (("rooks", "behind"), ("rooks", "ahead_of"), ("king", "ahead_of"))
        for side in SIDES
        for owner in SIDES
    ),
)
FILE_FEATURES = for_both(*(f"pawns@{file}" for file in chess.FILE_NAMES))
PAWN_FEATURES = for_both(*(f"pawns@{square}" for square in chess.SQUARE_NAMES[8:56]))
FINE_FEATURES = (
    "us.to_move",
    *for_both(*(f"{men}@{s}" for men in ("king", "knights", "bishops", "rooks", "queens") for s in chess.SQUARE_NAMES)),
)

# What one step of each feature adds to the distance between two positions. Frozen: cases never change it.
PROFILE = (
    dict.fromkeys(BROAD_FEATURES, 4)
    | dict.fromkeys(FILE_FEATURES, 3)
    | dict.fromkeys(for_both("queens"), 12)
    | dict.fromkeys(for_both("rooks", "king@a-c", "king@f-h"), 8)
    | dict.fromkeys(for_both("pawns@5-7", "pawns@2", "pieces@5-8", "pieces@1", "pieces@kingside"), 2)
    | {"phase": 2, "opposite_bishops": 8, "king_distance": 1}
)


ENDING_PHASE = 8  # a queen each, or two rooks each


def is_of_material(feature: Feature) -> bool:
    """Tell whether the number of each kind of piece settles a slow feature."""
    return not is_of_kings(feature) and _is_of_forces(feature)


def is_of_kings(feature: Feature) -> bool:
    """Whether the kings' squares settle it."""
    measured = feature.method in (COUNT, STEPS) and feature.source in _KING_WORDS
    return measured and feature.region in (*_KING_WORDS, _EVERYWHERE)
