"""Finding what a base gets wrong: gathering positions, having them labelled, and making a finding of each fault."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

import chess
import numpy as np

from ....casebase.editing.drafting import Draft, name_from, new_text, position_text
from ....casebase.formats.case_files import case_from_text
from ....cbr.board.samples import to_board
from ....cbr.cases.case import Base, Case
from ....cbr.errors import InputError
from ....cbr.evaluator import Evaluator
from ....cbr.index.measuring import passing
from ....cbr.revision.effects import Effects
from ....cbr.revision.faults import Fault, find_faults
from ....cbr.revision.words import complaint
from ....cbr.scopes.grammar import parse_test
from .causes import cause_of
from .examples import Example, examples_of
from .labels import Labeller
from .setup import Setup
from .sources import Samples, Unseen, first_of, masters_positions, own_games, positions_in, some_of_each_game

POSITIONS, FINDINGS = 30_000, 5
_OWN_SHARE = 0.25  # of the positions, at least, come from the base's own play
_FROM_AN_OWN_GAME = 16


@dataclass(frozen=True)
class Finding:
    name: str  # for its draft
    where: str  # the kind of position, in words
    what: str  # how the base goes wrong there
    share: float  # of the games' positions
    cost: float  # the share of all the base's error that the draft removes
    draft: Draft
    examples: list[Example]
    cause: str | None  # one of the user's own cases


@dataclass(frozen=True)
class Diagnosis:
    findings: list[Finding]
    given: int  # positions from the user's files or the archive
    played: int  # positions from the base's own games


def _gather(given: Samples | None, evaluator: Evaluator, setup: Setup, wanted: int) -> tuple[Samples, Samples]:
    """Positions from the games given, or else from the archive, and then from the base's own play."""
    chance, unseen, from_games = np.random.default_rng(setup.seed), Unseen(), round(wanted * (1 - _OWN_SHARE))
    # The tables alone can judge only the endings that they hold.
    tables = None if setup.teacher else setup.tables
    reach = parse_test(f"men <= {tables.most_men if tables else 32}").formula
    if given is not None:
        given = unseen(given[passing(reach, given)[:, 0]])
        if not len(given):
            cause = "that the tables hold; give a --teacher too" if tables else "after the opening"
            raise InputError(f"the files have no position {cause}")
        games = given[np.sort(chance.permutation(len(given))[:from_games])]
    elif tables:
        games = first_of(positions_in(reach, (), evaluator, "learning", setup.seed, _FROM_AN_OWN_GAME), from_games)
    else:
        games = masters_positions(from_games, setup.seed)
    unseen(games)
    # Games from a few positions may give little that is new, so their number is limited too.
    played = islice(own_games(evaluator, games, chance), wanted // 4)
    own = (unseen(some_of_each_game(game, _FROM_AN_OWN_GAME, chance)) for game in played)
    return games, first_of(own, wanted - len(games))


def with_draft(base: Base, name: str, draft: Draft) -> Base:
    """The base with a drafted case on top. No file is read or written."""
    return replace(base, cases=(*base.cases, case_from_text(name, new_text(draft))))


def _draft(fault: Fault, board: chess.Board, note: str) -> Draft:
    values = {"title": fault.kind.words, "note": note, "positions": [position_text(board)], "when": fault.kind.tests}
    return Draft(values, {lever.key: lever.text_of(value) for lever, value in fault.values.items()})


def _free_name(fault: Fault, taken: set[str]) -> str:
    stem = name_from(f"{fault.kind.label} {fault.lever.name.rpartition('.')[2] or fault.lever.sort}")
    return next(name for n in count(1) if (name := stem + f"-{n}" * (n > 1)) not in taken)


def _findings(base: Base, suspects: Sequence[Case], effects: Effects, setup: Setup) -> Iterator[Finding]:
    siblings, taken = effects.siblings, {case.name.casefold() for case in base.cases}
    for fault in find_faults(effects):
        held = passing(fault.kind.formula, siblings.roots)
        # The case's own position must pass its tests with White as `us`.
        first = int(fault.held.any(axis=1).argmax())
        board = to_board(siblings.ends[first])
        name, what = _free_name(fault, taken), complaint(fault)
        note = f"Drafted from the judgement of {setup.judge_name}. Without it, {what}."
        draft = _draft(fault, board if fault.held[first, 0] else board.mirror(), note)
        chief = Draft(draft.values, {fault.lever.key: draft.settings[fault.lever.key]})
        examples = examples_of(fault, effects, base, with_draft(base, name, chief), setup)
        if examples:
            draft = _draft(fault, examples[0].board if examples[0].us else examples[0].board.mirror(), note)
        taken.add(name)
        share, cost = held[siblings.played].any(axis=1).mean(), fault.solution.gain / effects.residuals.loss
        cause = cause_of(base, suspects, fault.part, fault.solution, siblings.ends)
        yield Finding(name, fault.kind.words, what, float(share), cost, draft, examples, cause)


def diagnose(
    base: Base,
    suspects: Sequence[Case],
    given: Samples | None,
    setup: Setup,
    positions: int = POSITIONS,
    most: int = FINDINGS,
) -> Diagnosis:
    """`suspects` are the user's own cases. `given` are the positions of their files, if they gave any."""
    evaluator = Evaluator(base)
    labeller = Labeller(setup, evaluator)
    setup.stage("Gathering positions", None)
    games, own = _gather(given, evaluator, setup, max(labeller.affordable(positions), 2))
    effects = Effects.of(evaluator, labeller.label([games, own]))
    advance, findings = setup.stage("Finding faults", most), list[Finding]()
    for finding in islice(_findings(base, suspects, effects, setup), most if len(effects.siblings.ends) else 0):
        findings.append(finding)
        advance(1)
    return Diagnosis(sorted(findings, key=lambda each: -each.cost), len(games), len(own))
