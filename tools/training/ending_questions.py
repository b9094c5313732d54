"""The questions that endgame books ask, and their answers in many positions."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import chess
import numpy as np
from numpy.typing import NDArray

from ...cbr.index.fitted_trees import tests_of
from ...cbr.index.measuring import measure_samples, passing
from ...cbr.learning.rules import LEAST_ANSWER, MOST_ANSWER, Cut
from ...cbr.scopes.features import for_both, parse_feature
from ...cbr.scopes.grammar import AtLeast, formula_of, parse_test
from .ending_positions import Ending

_RIM, _CORNERS = "a,h,1,8", "a1,a8,h1,h8"


def _about_a_piece(side: str, other: str, kind: str, pieces: Sequence[tuple[str, str]]) -> list[str]:
    names = [*(f"{side}.{kind}_distance@{to}" for to in (_RIM, _CORNERS)), f"{side}.{kind}_attacks"]
    names += [f"{other}.king_zone@{side}.{kind}_attacks"]
    if kind == "bishop":
        colour = f"{side}.bishop_colour"
        names += [*for_both(f"king_distance@{_CORNERS}@{colour}"), f"{other}.king@{colour}"]
        names.append(f"{side}.queening_squares@{colour}")
        if (side, "knight") in pieces:
            names += [f"{side}.knights@{colour}", f"{side}.knight_distance@{_CORNERS}@{colour}"]
    return names


def _about_pawns(side: str, other: str, pieces: Sequence[tuple[str, str]]) -> list[str]:
    pawns, path, goal, file = (
        f"{side}.{name}" for name in ("pawns", "ahead_of_passed_pawns", "queening_squares", "file_of_passed_pawns")
    )
    places = [path, f"{side}.short_side", f"{side}.long_side"]
    names = [f"{pawns}@{files}" for files in ("a,h", "a-b,g-h", "b,g", "c,f", "d-e")]
    names += [f"{side}.passed_pawns", f"{side}.doubled_pawns", f"{side}.isolated_pawns", "locked_pawns"]
    names += [f"{side}.king@{side}.key_squares", f"{other}.king@{side}.square_of_passed_pawns"]
    names += [f"{other}.king_cut_off", f"{other}.king_box@{path}", *for_both(*(f"king@{each}" for each in places))]
    names += for_both(*(f"king_distance@{to}" for to in (path, goal, file)))
    places += [f"{side}.behind_passed_pawns", f"{side}.beside_passed_pawns"]
    for whose, piece in pieces:
        names += [f"{whose}.{piece}s@{place}" for place in places]
        names += [*(f"{whose}.{piece}_distance@{to}" for to in (pawns, goal, file)), f"{path}@{whose}.{piece}_attacks"]
    return names


def _lone_pawn(ending: Ending) -> str:
    """The feature for a side's only pawn, if there is one. Rules are then written with that pawn on the queenside, so
    that they can tell left from right."""
    return "us.pawns" if ending.ours.count("P") == 1 else "them.pawns" * (ending.theirs.count("P") == 1)


def _names(ending: Ending) -> list[tuple[str, str | None]]:
    """Features, plainest first, each with one to be taken from it, if any."""
    sides = {chess.WHITE: ("us", "them"), chess.BLACK: ("them", "us")}
    men = [(*sides[man.color], chess.piece_name(man.piece_type)) for man in dict.fromkeys(ending.men)]
    men = [each for each in men if each[2] != "king"]
    pieces = [(side, kind) for side, _, kind in men if kind != "pawn"]
    single = ["us.to_move", "king_distance", *for_both("opposition", "king_moves", "king_box")]
    single += for_both(*(f"king_distance@{to}" for to in (_RIM, _CORNERS)))
    # With a piece on each side, one tempo seldom decides. Distances then serve as well as times, and cost far less in
    # play, since the pawn hash keeps their answers.
    is_race = len({side for side, _ in pieces}) < 2
    queening, walk = ("queening_time", "time") if is_race else ("pawn_distance@8", "distance")
    races, ranks, files, across = (list[str]() for _ in range(4))  # within each, any two may be compared
    for side, other, kind in men:
        own = f"{side}.{kind}s"
        single += [*for_both(f"king_distance@{own}"), f"{own}@{side}.attacks", f"{own}@{other}.attacks"]
        single += _about_pawns(side, other, pieces) if kind == "pawn" else _about_a_piece(side, other, kind, pieces)
        if kind == "pawn":
            single.append(f"{side}.{queening}")
            goals = (own, f"{side}.queening_squares", f"{side}.ahead_of_passed_pawns")
            races += [f"{side}.{queening}", f"{side}.king_{walk}@{side}.key_squares"]
            races += for_both(*(f"king_{walk}@{to}" for to in goals))
            files += for_both(f"king_distance@{side}.file_of_passed_pawns")
            ranks = [*for_both("king_distance@8"), *(f"{whose}.{each}_distance@8" for whose, _, each in men)]
    if _lone_pawn(ending):
        across = [*for_both("king_distance@a"), *(f"{whose}.{each}_distance@a" for whose, _, each in men)]
    if not ranks:
        ranks = for_both(f"king_distance@{_RIM}")
    pairs = (pair for group in (races, ranks, files, across) for pair in combinations(group, 2))
    return [*((name, None) for name in dict.fromkeys([*single, *ranks, *across])), *pairs]


class Questionnaire:
    """All that a rule about one ending may ask."""

    def __init__(self, ending: Ending) -> None:
        self.mirror = bool(pawn := _lone_pawn(ending))
        pairs = [
            f"{side}.bishop_colour = 64" for side, men in (("us", ending.ours), ("them", ending.theirs)) if "BB" in men
        ]
        self._start = [ending.signature, *pairs, *[f"{pawn}@a-d"] * self.mirror]
        self._asked = [(parse_feature(name), parse_feature(minus) if minus else None) for name, minus in _names(ending)]

    def answers(self, samples: NDArray[Any]) -> NDArray[np.int8]:
        """A row for each position, with White as us."""
        features = list({feature: None for pair in self._asked for feature in pair if feature})
        measured = measure_samples(samples, features)[:, 0]
        other_wing = ~passing(formula_of(map(parse_test, self._start)), samples)[:, 0]
        measured[other_wing] = measure_samples(samples[other_wing], [each.mirrored() for each in features])[:, 0]
        columns = dict(zip(features, measured.T, strict=True))
        values = [columns[feature] - (columns[minus] if minus else 0) for feature, minus in self._asked]
        return np.stack(values, axis=1).clip(LEAST_ANSWER, MOST_ANSWER).astype(np.int8)

    def scope(self, cuts: Sequence[Cut]) -> list[str]:
        """Write a rule as the `when` of a case."""
        asked = ((*self._asked[cut.column], cut) for cut in sorted(cuts))
        path = tuple((AtLeast(feature, cut.threshold, minus), cut.at_least) for feature, minus, cut in asked)
        return [*self._start, *tests_of(path)]
