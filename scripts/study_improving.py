"""Measure `diagnose` and `impact` against faults whose truth is known:

python scripts/study_improving.py faults TEACHER SEED COUNT   plant faults in `standard`, one at a time
python scripts/study_improving.py nulls TEACHER SEED COUNT    judge cases that change nothing that matters
python scripts/study_improving.py rounds TEACHER SEED COUNT BASE FINDINGS   run `diagnose --save` again and again

The seed draws the faults from the lists below, and is also the commands' own. Each result is printed as it is known.
To go on with `faults` or `nulls` after a stop, give the COUNT still wanted and then the number of lines printed.
"""

import contextlib
import io
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from precedent.casebase.editing.drafting import Draft
from precedent.casebase.loading import load_base
from precedent.cbr.board.samples import to_board
from precedent.cbr.cases.case import Base
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.index.measuring import passing
from precedent.cbr.revision.scoring import static_scores, to_positions
from precedent.cbr.scopes.grammar import formula_of, parse_test
from precedent.tools.authoring.improving import sources
from precedent.tools.authoring.improving.diagnosis import with_draft
from precedent.tools.authoring.improving.trials import NODES
from precedent.tools.cli.group import precedent
from precedent.tools.matches.statistics import Estimate, estimate
from precedent.tools.training.self_play import Duel

STRUCTURES = (
    ("us.pawns@d4 = 1", "us.pawns@c,e = 0"),
    ("us.pawns@d4,e5 = 2", "them.pawns@d5,e6 = 2"),
    ("us.pawns@d5,e4 = 2", "them.pawns@d6,e5 = 2"),
    ("us.pawns@c4,e4 = 2", "us.pawns@d = 0"),
    ("us.pawns@c = 0", "them.pawns@d = 0", "phase >= 12"),
    ("us.king@a-c", "them.king@f-h", "queens >= 2"),
    ("us.pawns@g3 = 1", "us.king@g1,h1,g2 = 1", "phase >= 12"),
    ("us.bishops = 2", "them.bishops <= 1"),
    ("queens = 0", "phase >= 9"),
    ("locked_pawns >= 2", "phase >= 12"),
    ("us.pawns@f4 = 1", "queens >= 2"),
    ("us.passed_pawns", "phase >= 9"),
)
ENDINGS = (
    ("KRP* v KRP*",),
    ("KQP* v KQP*",),
    ("KBP* v KNP*",),
    ("KRRP* v KRRP*",),
    ("KRBP* v KRNP*",),
    ("opposite_bishops", "phase <= 8"),
    ("majors = 0", "minors >= 1"),
)
COMPONENTS = ("mobility", "king_attack", "pawn_structure", "king_shelter", "placement", "passed_pawns", "piece_attacks")
BAD_SQUARES = (
    "knight@a,h",
    "knight@1",
    "bishop@1",
    "queen@a,h",
    "rook@3",
    "king@3-4",
    "bishop@a,h",
    "pawn@g4,h4,g5,h5",
)
TRIFLES = ("us.mobility=101%", "them.space=103%", "bonus=1", "us.knight@a8=20", "both.outposts=98%", "scale=99%")
PAIRS = 1000
LEAST_LOSS = 20  # Elo in its scope. A change that loses less is no fault, and is passed over before it is looked for
MATCHING = 0.5  # the correlation between what a draft does and what the fault did, at which it is about that fault

Planted = tuple[tuple[str, ...], str]


def faults(chance: random.Random) -> Iterator[Planted]:
    """In turn: a wrong component in a structure, a piece rewarded on bad squares, and a wrong scale or weight in an
    ending."""
    while True:
        side = chance.choice(("us", "both"))
        yield chance.choice(STRUCTURES), f"{side}.{chance.choice(COMPONENTS)}={chance.choice((300, 400))}%"
        yield chance.choice(STRUCTURES), f"us.{chance.choice(BAD_SQUARES)}={chance.choice((80, 100, 120))}"
        wrong = (
            "scale=20%",
            "scale=300%",
            "both.passed_pawns=400%",
            "both.material.pawn=20%",
            "both.king_activity=400%",
        )
        yield chance.choice(ENDINGS), chance.choice(wrong)


def trifles(chance: random.Random) -> Iterator[Planted]:
    while True:
        yield chance.choice(STRUCTURES + ENDINGS), chance.choice(TRIFLES)


def different(planted: Iterator[Planted]) -> Iterator[Planted]:
    """Two that differ only in their side or their amount count as the same."""
    seen = set()
    for when, setting in planted:
        if (key := (when, setting.partition("=")[0].split(".", 1)[-1])) not in seen:
            seen.add(key)
            yield when, setting


def command(*words: object) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.redirect_stderr(io.StringIO()):
        precedent.main(list(map(str, words)), standalone_mode=False)
    return printed.getvalue()


def judged(teacher: str, seed: int, *words: object) -> Any:
    return json.loads(command(*words, "--teacher", teacher, "--seed", seed, "--json"))


def plant(folder: Path, when: tuple[str, ...], setting: str) -> Any:
    """Make a base with that case. Returns positions in and about to enter its scope, which no fit sees."""
    scope, standard = formula_of(map(parse_test, when)), Evaluator(load_base("standard"))
    starts = sources.first_of(sources.positions_in(scope, (), standard, "judging", 0, 4), 4 * PAIRS)
    position = to_board(starts[passing(scope, starts)[:, 0].argmax()]).fen()
    tests = [word for test in when for word in ("--when", test)]
    command("init", folder)
    command("case", "add", "planted", "--base", folder, "--position", position, *tests, "--set", setting)
    return starts[np.random.default_rng(0).permutation(len(starts))]


def rated(base: Base, starts: Any) -> Estimate:
    """Against `standard`."""
    duel, counts = Duel([Evaluator(base), Evaluator(load_base("standard"))], NODES), [0] * 5
    positions = to_positions(starts[:PAIRS])
    for number in range(len(positions)):
        ours, theirs = (duel.play(positions, number, player) for player in range(2))
        counts[round(2 * (ours + 1 - theirs))] += 1
    return estimate(counts)


def study_fault(folder: Path, teacher: str, seed: int, when: tuple[str, ...], setting: str) -> dict[str, Any] | None:
    starts = plant(folder / "faulty", when, setting)
    if (lost := rated(load_base(folder / "faulty"), starts)).elo > -LEAST_LOSS:
        return None
    command("pack", folder / "faulty", "--out", folder / "faulty.precedent")
    command("init", folder / "mine", "--extends", folder / "faulty.precedent")
    findings = judged(teacher, seed, "diagnose", "--base", folder / "mine", "--findings", 3)["findings"]
    verdict = judged(teacher, seed, "impact", "planted", "--base", folder / "faulty", "--nodes", 10)["verdict"]
    faulty, ordinary = load_base(folder / "mine"), next(sources.archive_slices("judging", 0))
    wrong = static_scores(Evaluator(faulty), ordinary)
    undone = static_scores(Evaluator(load_base("standard")), ordinary) - wrong
    result = {"verdict": verdict, "lost": round(-lost.elo), "margin": round(lost.error), "rank": None}
    for rank, finding in enumerate(findings, 1):
        draft = Draft({"positions": ["startpos"], "when": finding["when"]}, finding["settings"])
        mended = with_draft(faulty, "draft", draft)
        done = static_scores(Evaluator(mended), ordinary) - wrong
        if done @ undone > MATCHING * np.linalg.norm(done) * np.linalg.norm(undone):
            result |= {"rank": rank, "named": finding["cause"] == "planted", "words": finding["words"]}
            return result | {"left": round(-rated(mended, starts).elo)}
    return result | {"words": [finding["words"] for finding in findings]}


def study_null(folder: Path, teacher: str, seed: int, when: tuple[str, ...], setting: str) -> dict[str, Any]:
    plant(folder / "null", when, setting)
    found = judged(teacher, seed, "impact", "planted", "--base", folder / "null", "--nodes", 10)
    return {"verdict": found["verdict"], **found["trial"]}


def main(study: str, teacher: str, seed: int, count: int, *more: str) -> None:
    if study == "rounds":
        for number in range(seed, seed + count):
            found = judged(teacher, number, "diagnose", "--base", more[0], "--findings", more[1], "--save")
            for each in found["findings"]:
                print(number, each["verdict"], each["words"], each["settings"], each["trial"], flush=True)
        return
    draw, measure = {"faults": (faults, study_fault), "nulls": (trifles, study_null)}[study]
    for when, setting in islice(different(draw(random.Random(seed))), int(more[0]) if more else 0, None):
        with tempfile.TemporaryDirectory() as folder:
            found = measure(Path(folder), teacher, seed, when, setting)
        print(when, setting, found or "passed over", flush=True)
        if not (count := count - bool(found)):
            return


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), *sys.argv[5:])
