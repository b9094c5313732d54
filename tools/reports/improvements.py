"""Findings, fits and trials, as reports."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import chess

from ...casebase.formats.safe_text import for_shell, plural
from ...cbr.explain.words.material import colour_name
from ...cbr.revision.siblings import WON
from ..authoring.improving.diagnosis import Diagnosis, Finding
from ..authoring.improving.examples import NODES as EXAMPLE_NODES
from ..authoring.improving.examples import Example
from ..authoring.improving.fitting import CaseFit, FittedNumber
from ..authoring.improving.setup import Setup
from ..authoring.improving.trials import NODES, CaseTrial
from ..coach.sentences import in_pawns
from ..matches.statistics import LEAST_ELO, games_needed, is_level
from .pages import Diagram, Outline, Report, ReportTable

_FEW_POSITIONS = 5000
NO_JUDGE = (
    "With no teacher or tablebases, it goes by results and by its own search. That search weighs things as the base "
    "does, so it cannot see a fault that is still there a few moves later, and results show only large faults."
)


def example_words(example: Example, setup: Setup) -> str:
    board = example.board
    if example.better:
        played, better = map(board.san, (example.played, example.better))
        return f"it plays {played} for {colour_name(board.turn)}, and {better} is better"
    said = f"it scores {in_pawns(example.score)} for White"
    if abs(example.judged) == WON:
        return f"{said}, but {colour_name(example.judged > 0)} has a certain win"
    return f"{said}, {'but the judge gives' if setup.has_judge else 'and with the draft'} {in_pawns(example.judged)}"


def _example_json(example: Example) -> dict[str, Any]:
    board = example.board
    moves = {"played": board.san(example.played), "better": example.better and board.san(example.better)}
    return {"fen": board.fen(), "us": chess.COLOR_NAMES[example.us], **moves, "score": example.score} | {
        "judged": example.judged
    }


def headline(finding: Finding) -> str:
    return f"{finding.where}: {finding.what}."


def add_command(finding: Finding, base: str) -> str:
    values, words = finding.draft.values, ["precedent", "case", "add", finding.name, "--base", base]
    words += ["--position", values["positions"][0], *(word for test in values["when"] for word in ("--when", test))]
    return for_shell(*words, *(word for pair in finding.draft.settings.items() for word in ("--set", "=".join(pair))))


def extent_words(finding: Finding) -> str:
    cost = f"{finding.cost:.1%}" if finding.cost >= 0.0005 else "under 0.1%"
    share = f"That is {finding.share:.1%} of positions. " * (finding.share < 1)
    return f"{share}The draft would remove {cost} of all the base's error."


def settings_words(settings: Mapping[str, str]) -> str:
    return ", ".join(map("=".join, settings.items()))


def _finding_lines(finding: Finding, setup: Setup, trial: CaseTrial | None) -> list[str]:
    lines = [extent_words(finding)]
    if finding.cause:
        lines.append(f"The cause is your case {finding.cause}. Try `case fit` on it, or remove it.")
    for example in finding.examples:
        lines.append(f"{example.board.fen()} (we are {colour_name(example.us)}): {example_words(example, setup)}.")
    lines.append(f"Draft {finding.name}: {settings_words(finding.draft.settings)}.")
    if trial:
        lines.append(f"{'Added' if trial.verdict == 'helps' else 'Not added'}. {' '.join(trial_lines('it', trial))}")
    return lines


def _cautions(found: Diagnosis, setup: Setup) -> list[str]:
    few = "So few positions show only large faults, and a finding may be chance. Try more --positions."
    is_few = bool(found.findings) and found.given + found.played < _FEW_POSITIONS
    return [NO_JUDGE] * (not setup.has_judge) + [few] * is_few


def diagnosis_lines(found: Diagnosis, setup: Setup, own_files: bool) -> list[str]:
    source = f"{plural(found.given, 'position')} of {'your files' if own_files else 'master games'}"
    source += f" and {found.played:,} of its own play, judged by {setup.judge_name}"
    said = f"{plural(len(found.findings), 'finding')}, from {source}. "
    said += 'In each, "we" are whichever side stands so, and squares are named as if we were White. '
    said += f"The examples were searched for {EXAMPLE_NODES:,} nodes."
    if not found.findings:
        said = f"No fault stands out in {source}. More --positions may show smaller ones."
    return [said, *_cautions(found, setup)]


def diagnosis_report(
    base: str, found: Diagnosis, setup: Setup, own_files: bool, trials: dict[str, CaseTrial] | None = None
) -> Report:
    """`trials` are those of the drafts, if they were to be saved."""
    summary, findings = diagnosis_lines(found, setup, own_files), found.findings
    if findings and trials is None:
        summary.append("With --save, each draft is tried in games, and added if it helps.")
    outlines, diagrams, records = [], [], []
    for number, finding in enumerate(findings, 1):
        trial = (trials or {}).get(finding.name)
        outlines.append(
            Outline(f"{number}. {headline(finding)}", list(map(Outline, _finding_lines(finding, setup, trial))))
        )
        for each in finding.examples:
            arrows = [(each.played, "red"), (each.better, "green")] if each.better else []
            diagrams.append(Diagram(f"Finding {number}: {example_words(each, setup)}.", each.board, arrows))
        record = {"name": finding.name, "words": headline(finding), "when": finding.draft.values["when"]}
        record |= {"share": finding.share, "cost": finding.cost, "cause": finding.cause}
        record |= {"positions": list(map(_example_json, finding.examples)), "settings": finding.draft.settings}
        record |= {"command": add_command(finding, base), "saved": bool(trial and trial.verdict == "helps")}
        records.append(record | (trial_json(trial) if trial else {}))
    data = {"judge": setup.judge_name, "positions": found.given + found.played, "findings": records}
    data["cautions"] = _cautions(found, setup)
    return Report(f"What {base} gets wrong", summary, data, outlines=outlines, diagrams=diagrams)


def _fit_row(number: FittedNumber) -> tuple[str, ...]:
    now, unit = f"{number.now:g}{number.unit}", number.unit
    if not number.interval:
        return number.setting, "too rare to fit", now, "-", "-"
    advice = "change" if number.changes else "keep"
    return (
        number.setting,
        advice,
        now,
        f"{number.best}{unit}",
        f"{number.interval[0]}{unit} to {number.interval[1]}{unit}",
    )


def fit_lines(name: str, fit: CaseFit, setup: Setup) -> list[str]:
    advice = f"The data supports {settings_words(fit.settings) or 'no change'}."
    return [
        f"{plural(fit.positions, 'move')} from {plural(fit.games, 'game')}, judged by {setup.judge_name}.",
        advice if fit.numbers else f"{name} has no number to fit.",
        *["With those values it would hardly move a score, so the base knows this already."] * fit.needless,
        *(f"In these positions {x.words}. The cause is your case {x.cause}." for x in fit.offers if x.cause),
        *[NO_JUDGE] * (not setup.has_judge),
    ]


def fit_table(fit: CaseFit) -> ReportTable:
    return ReportTable(
        "Its numbers", ("Setting", "Advice", "Now", "Best", "95% interval"), list(map(_fit_row, fit.numbers)), 2
    )


def fit_report(name: str, fit: CaseFit, setup: Setup, saved: bool) -> Report:
    offers = (offer for offer in fit.offers if not offer.cause)
    closing = [f"It would gain from --set {offer.setting}, since {offer.words}." for offer in offers]
    if fit.settings:
        written = f"Changed {name}." if saved else "--save writes those values."
        closing.insert(0, f"{written} A closer fit is not always better play, so let `impact` judge the case.")
    data = {"case": name, **asdict(fit), "saved": saved}
    return Report(f"Fitting {name}", fit_lines(name, fit, setup), data, [fit_table(fit)], closing=closing)


def _elo_words(trial: CaseTrial) -> str:
    low, elo, high = trial.elo
    return f"{elo:+.0f} Elo (99% interval {low:+.0f} to {high:+.0f}; {trial.games:,} games at {NODES} nodes)"


def _still_needed(trial: CaseTrial) -> int | None:
    """How many more games the trial needs, if it is open and games could settle it."""
    low, elo, high = trial.elo
    margin = (high - low) / 2
    is_open = trial.verdict == "no clear effect" and trial.games and not is_level(elo, margin)
    return games_needed(trial.games, elo, margin) if is_open else None


def trial_lines(name: str, trial: CaseTrial) -> list[str]:
    if not trial.changed:
        return [f"Verdict: no clear effect. It changes the move in none of {plural(trial.positions, 'position')}."]
    lines = [f"It changes the move in {trial.changed:,} of {plural(trial.positions, 'fresh position')}."]
    if trial.moves.count:
        lines.append(f"The judge prefers the new move in {trial.better:,}, and the old one in {trial.worse:,}.")
    lines.append(f"In games from such positions it scores {_elo_words(trial)}.")
    if trial.verdict != "no clear effect" and trial.elo[0] < 0 < trial.elo[2]:
        lines.append("The games alone leave it open, but with the moves the evidence is enough.")
    if needed := _still_needed(trial):
        lines.append(
            f"About {needed:,} more games would show an effect of {max(abs(trial.elo[1]), LEAST_ELO):.0f} Elo."
        )
    return [*lines, f"Verdict: {name} {'has ' * (trial.verdict == 'no clear effect')}{trial.verdict}."]


def trial_json(trial: CaseTrial) -> dict[str, Any]:
    low, elo, high = trial.elo
    moves = {"changed": trial.changed, "better": trial.better, "worse": trial.worse}
    games = {"games": trial.games, "elo": elo, "elo_interval": [low, high], "games_needed": _still_needed(trial)}
    return {"verdict": trial.verdict, "trial": {"positions": trial.positions, **moves, **games}}


def trial_row(name: str, trial: CaseTrial) -> tuple[str, ...]:
    low, elo, high = trial.elo
    found = (f"{elo:+.0f}", f"{low:+.0f} to {high:+.0f}") if trial.games else ("-", "-")
    return name, trial.verdict, f"{trial.games:,}", *found, f"{needed:,}" if (needed := _still_needed(trial)) else "-"
