"""The questions that a learned tree may ask. All but whose move it is are slow, so the pawn hash holds the answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..index.measuring import measure_samples
from ..model.features import FILE_FEATURES, NOTHING, PAWN_FEATURES, for_both, parse_feature
from ..model.scopes import Question, parse_questions

_RAREST = 0.03
_MATERIAL = ("queens", "rooks", "bishops", "knights", "pawns", "minors", "majors", "pieces")
_KING_PLACES = ("a-b", "a-c", "a-d", "d-e", "f-h", "g-h", "h", "1", "1-2", "1-3", "1-4", "6-8", "7-8", "8")
_WINGS = ("queenside", "kingside")
_FEATURES = (
    "us.to_move",
    *("phase", "locked_pawns", "locked_pawns@c-f", "open_files", "opposite_bishops", "king_distance"),
    *("pawns", "passed_pawns", "minors", "rooks", "queens", "pawns@queenside", "pawns@kingside"),
    *for_both(*_MATERIAL, "bishops@light", "bishops@dark", *(f"king@{place}" for place in _KING_PLACES)),
    *for_both("passed_pawns", "isolated_pawns", "doubled_pawns"),
    *for_both(*(f"passed_pawns@{place}" for place in ("5-7", "6-7", "2-4", "2-3", *_WINGS))),
    *for_both(*(f"pawns@{place}" for place in ("centre", "5-7", "2-4", *_WINGS))),
    *(
        pattern.format(one, other)
        for one, other in (("us", "them"), ("them", "us"))
        for pattern in (
            "{0}.pawns@{0}.king_zone",
            "{0}.pawn_attacks@{1}.king_zone",
            "{0}.pawns@{0}.bishop_colour",
            "open_files@{0}.king_zone",
            "{0}.half_open_files@{1}.king_zone",
        )
    ),
    *FILE_FEATURES,
    *PAWN_FEATURES,
)
_LEADS = ("material", *(men for men in _MATERIAL if men != "knights"))


def useful_questions(samples: NDArray[Any]) -> tuple[str, ...]:
    """Those that the samples answer both ways often enough, leaving out any that repeats an earlier one."""
    names = [*_FEATURES, *for_both(*_LEADS)]
    values = measure_samples(samples, [parse_feature(name) for name in names]).reshape(-1, len(names)).T.copy()
    columns = dict(zip(names, values, strict=True))
    asked = {f"us.{men} - them.{men}": columns[f"us.{men}"] - columns[f"them.{men}"] for men in _LEADS}
    questions: dict[bytes, str] = {}
    for name, column in (asked | {name: columns[name] for name in _FEATURES}).items():
        for threshold in range(column.min() + 1, column.max() + 1, 2 if name == "phase" else 1):
            yes = column >= threshold
            if _RAREST < yes.mean() < 1 - _RAREST:
                questions.setdefault(np.packbits(yes ^ yes[0]).tobytes(), f"{name} >= {threshold}")
    return tuple(questions.values())


def answer(samples: NDArray[Any], texts: Sequence[str]) -> NDArray[np.uint8]:
    """A row of bits for each view. Those after the last question, of which there is at least one, are all yes."""
    questions = parse_questions(texts)
    questions += [Question(NOTHING, 0)] * (8 - len(questions) % 8)
    features = list(dict.fromkeys(f for q in questions for f in (q.feature, q.minus or NOTHING)))
    values = measure_samples(samples, features).reshape(-1, len(features)).astype(np.int8).T.copy()
    yes = np.empty((len(questions), values.shape[1]), np.uint8)
    for row, question in zip(yes, questions, strict=True):
        ours, theirs = values[features.index(question.feature)], values[features.index(question.minus or NOTHING)]
        row[:] = ours - theirs >= question.threshold
    return np.bitwise_or.reduce([yes[bit::8] << bit for bit in range(8)]).T
