"""Makes the endings of `standard`. It needs the Syzygy tables for three pieces against two, and the smaller ones:

python scripts/make_endings.py check TABLES stockfish [CASE...]  count the exceptions to named endings, and cite games
python scripts/make_endings.py induce TABLES [ENDING...]         learn the rules again

The games that `study_endings.py` reserves are never looked at.
"""

import re
from dataclasses import replace
from pathlib import Path

import chess
import chess.engine
import click
from precedent.casebase.editing.drafting import Draft, changed_text, new_text
from precedent.casebase.formats.archives import ArchivedGame, read_archive
from precedent.casebase.formats.locations import SHIPPED
from precedent.casebase.games.archive.records import citation_of, year_of
from precedent.casebase.loading import load_base
from precedent.cbr.board.samples import to_board
from precedent.cbr.cases.case import UNCLEAR
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.exchanges import is_quiet
from precedent.engine.tablebases import Tablebases
from precedent.tools.training import ending_checks as checks
from precedent.tools.training.ending_positions import Ending
from precedent.tools.training.endings import EndingPlan, EndingStudy, learn_cases
from study_endings import INDUCED, games_for

CASES = SHIPPED / "standard" / "cases"
# An ending that more games reach gets more. Each comes after those that it turns into, so that its searches have
# their rules. Where there are rules of thumb, rules that say drawn only lure the defender into their exceptions.
PLAN = {
    "KPvK": EndingPlan(8_000, 4),
    "KQvKP": EndingPlan(80_000, 8),
    "KRvKP": EndingPlan(20_000, 10),
    "KPvKN": EndingPlan(6_000, 3),
    "KBPvK": EndingPlan(6_000, 3),
    "KPPvK": EndingPlan(6_000, 2),
    "KPvKP": EndingPlan(24_000, 14),
    "KRvKB": EndingPlan(16_000, 0, leanings=10),
    "KRvKN": EndingPlan(24_000, 0, leanings=16),
    "KRNvKR": EndingPlan(30_000, 0, leanings=16),
    "KRBvKR": EndingPlan(50_000, 0, leanings=30),
    "KRPvKR": EndingPlan(120_000, 0, leanings=80),
    "KBPvKP": EndingPlan(100_000, 10),
    "KNPvKP": EndingPlan(80_000, 10),
    "KRPvKB": EndingPlan(60_000, 5),
    "KBPvKB": EndingPlan(30_000, 0, leanings=16),
    "KNPvKB": EndingPlan(12_000, 4),
    "KQPvKQ": EndingPlan(40_000, 0, leanings=20),
    "KQvKR": EndingPlan(20_000, 29),
    "KBBvKN": EndingPlan(16_000, 31),
}
BY_TABLES, BY_TEACHER = 500, 100  # positions in which a named ending is checked
# A teacher often takes a fortress for a win at first, so it looks again at any score that is not level.
TEACHER_NODES, TEACHERS_LEVEL, TEACHERS_WIN = (30_000, 500_000), 100, 200


@click.group()
def make() -> None:
    pass


@make.command()
@click.argument("folder")
@click.argument("names", nargs=-1, type=click.Choice(list(PLAN)))
def induce(folder: str, names: tuple[str, ...]) -> None:
    tables, games = Tablebases(folder), games_for(developing=True, most_men=6)
    for name in names or PLAN:
        stem, base = f"{name.lower()}-", load_base("standard")
        base = replace(base, cases=tuple(case for case in base.cases if not case.name.startswith(stem)))
        drafts = learn_cases(EndingStudy(Ending.named(name), tables, games, 1), base, PLAN[name], lambda _: None)
        for path in CASES.glob(f"{stem}*.toml"):
            path.unlink()
        for case, draft in drafts.items():
            (CASES / f"{case}.toml").write_text(new_text(draft), encoding="utf-8")
        print(f"{name}: {len(drafts)} cases", flush=True)


def place_of(record: ArchivedGame) -> str:
    """The event without the codes that collections add to it, as in `Hastings4546 ;HCL 24`."""
    found = re.match(r"([A-Z][a-z]{2,} )?[A-Z][a-z]{3,}", record.event)
    return found[0] if found else ""


def obscurity(record: ArchivedGame) -> int:
    """The best citation has two people's surnames and a place."""
    return 2 * sum("," not in name for name in (record.white, record.black)) + (not place_of(record))


@make.command()
@click.argument("folder")
@click.argument("teacher")
@click.argument("names", nargs=-1)
def check(folder: str, teacher: str, names: tuple[str, ...]) -> None:
    """A game is cited only if it ended as the case says, and the judge agrees about its position."""
    tables, games = Tablebases(folder), games_for(developing=True, most_men=8)
    records = read_archive()
    tactics = checks.Tactics(Evaluator(load_base("large")))
    with chess.engine.SimpleEngine.popen_uci(teacher) as engine:

        def judge(board: chess.Board) -> int:
            if (outcome := tables.outcome(board)) is not None:
                return outcome if board.turn else -outcome
            for nodes in TEACHER_NODES:
                found = engine.analyse(board, chess.engine.Limit(nodes=nodes), game=object())
                if abs(score := found.get("score").white().score(mate_score=30_000)) < TEACHERS_LEVEL:
                    break
            return (score >= TEACHERS_WIN) - (score <= -TEACHERS_WIN)

        named = (case for case in load_base("standard").cases if not INDUCED.fullmatch(case.name))
        for case in (case for case in named if case.name in names or not names):
            values, result = {}, None if case.ending == UNCLEAR else checks.claimed_result(case.ending)
            if result is not None:
                known, unknown = [], []
                for board in checks.positions_in(case, games, BY_TABLES):
                    (unknown if tables.outcome(board) is None else known).append(board)
                who = [checks.TABLES] * bool(known) + [engine.id["name"]] * bool(unknown)
                boards = known + unknown[:BY_TEACHER]
                values["exceptions"] = checks.exceptions_to(case, boards, judge, tactics).words(" and ".join(who))
            for sample in sorted(checks.reached_in(case, games), key=lambda each: obscurity(records[each["game"]])):
                record, board = records[sample["game"]], to_board(sample)
                if (
                    year_of(record)
                    and not re.search(r"\d", record.white + record.black)  # a program's name
                    and is_quiet(board)
                    and (result is None or sample["result"] - 1 == result == judge(board))
                ):
                    values["source"] = citation_of(replace(record, event=place_of(record)))
                    break
            path = Path(case.source)
            path.write_text(changed_text(path.read_text(encoding="utf-8"), Draft(values)), encoding="utf-8")
            print(f"{case.name}: {'; '.join(values.values())}", flush=True)


if __name__ == "__main__":
    make()
