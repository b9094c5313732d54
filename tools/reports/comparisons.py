"""The report that answers "is my player better than handcrafted?"."""

from collections import Counter
from dataclasses import asdict, dataclass

from ..authoring.improving.trials import CaseTrial
from ..matches.agreement import Agreement
from ..matches.style import Style
from ..matches.tally import Tally
from .improvements import trial_json, trial_row
from .matches import (
    SCORE_HEADINGS,
    cautions,
    elo_curve,
    final_positions,
    game_tables,
    score_cells,
    standing,
    tally_json,
    verdict,
)
from .pages import Report, ReportTable


@dataclass(frozen=True)
class Comparison:
    tallies: dict[str, Tally]  # `equal_time`, `equal_nodes`; with a parent, `parent`, `parent_nodes` and `scopes`
    limits: dict[str, str]
    rates: dict[str, int]  # nodes a second, for the base, the baseline, and then the parent if that is another
    agreements: dict[str, Agreement]
    styles: dict[str, Style]
    parent_styles: dict[str, Style]  # in the games against the parent, from the edited scopes if there are any
    cases: dict[str, Counter[float]]
    trials: dict[str, CaseTrial]  # of the base's own cases
    untried: int


def _style_table(title: str, styles: dict[str, Style]) -> ReportTable:
    headings = ("Player", "Attacks on the king", "Pawns given up", "Exchanges begun", "Moves in wins", "Moves")
    cells = {name: ("-" if x is None else f"{x:.1f}" for x in asdict(style).values()) for name, style in styles.items()}
    return ReportTable(title, headings, [(name, *row) for name, row in cells.items()])


def comparison_report(comparison: Comparison, suggest_cases: bool) -> Report:
    tallies, limits = comparison.tallies, comparison.limits
    # A base that extends handcrafted has one set of games under two keys.
    keys = sorted({id(tally): key for key, tally in reversed(tallies.items())}.values(), key=list(tallies).index)
    main, different = tallies["equal_time"], [tallies[key] for key in keys]
    settings = {key: limits[key] + ", in its scopes" * (key == "scopes") for key in keys}
    own_rate, baseline_rate, *_ = comparison.rates.values()
    summary = [
        verdict(main, ", at equal time"),
        f"It searches at {own_rate / baseline_rate:.0%} of the speed of {main.second}.",
    ]
    if "parent" in keys:
        summary.append(f"Your own edits: {verdict(tallies['parent'])}")
    if "parent" in tallies:
        summary.append(f"At equal nodes, which leaves out their cost in speed: {verdict(tallies['parent_nodes'])}")
    if "scopes" in tallies:
        summary.append(f"From positions in their scopes: {verdict(tallies['scopes'])}")
    if standing(main) == "unknown" and suggest_cases:
        summary.append("For a rare case, try --from-cases.")
    if comparison.untried:
        summary.append(f"Only {len(comparison.trials)} of its own cases are judged here; `impact` judges any other.")
    games = [game for tally in different for game in tally.games]
    cases = sorted(comparison.cases.items(), key=lambda item: -item[1].total())
    case_rows = [
        (name, n.total(), n[1.0], n[0.5], n[0.0], f"{(n[1.0] + n[0.5] / 2) / n.total():.0%}") for name, n in cases
    ]
    strength = [(tallies[key].second, settings[key], *score_cells(tallies[key])) for key in keys]
    judgement = [
        (name, f"{comparison.rates[name]:,}", f"{a.mean_difference:.1f}", f"{a.same_verdict:.1%}")
        for name, a in comparison.agreements.items()
    ]
    labelled = next(iter(comparison.agreements.values())).positions
    return Report(
        f"{main.first} against {main.second}",
        summary + cautions(different),
        {
            "base": main.first,
            "verdict": summary[0],
            **{key: {**tally_json(tally), "limits": limits[key]} for key, tally in tallies.items()},
            "speed": {"nps": comparison.rates, "ratio": own_rate / baseline_rate},
            "agreement": {name: asdict(found) for name, found in comparison.agreements.items()},
            "style": {name: asdict(style) for name, style in comparison.styles.items()},
            "parent_style": {name: asdict(style) for name, style in comparison.parent_styles.items()},
            "cases": [{"name": name, "wins": n[1.0], "draws": n[0.5], "losses": n[0.0]} for name, n in cases],
            "verdicts": [{"name": name, **trial_json(trial)} for name, trial in comparison.trials.items()],
        },
        [
            ReportTable(f"Strength of {main.first}", ("Against", "Limits", *SCORE_HEADINGS), strength, words=2),
            ReportTable(
                "Each of its own cases, against the base without it, from positions where it changes the move",
                ("Case", "Verdict", "Games", "Elo", "99% interval", "More games needed"),
                [trial_row(*each) for each in comparison.trials.items()],
                words=2,
            ),
            ReportTable(
                f"Speed, and agreement with the reference on {labelled:,} positions",
                ("Player", "Nodes a second", "Mean difference (cp)", "Same verdict"),
                judgement,
            ),
            _style_table("Style against handcrafted, for each game", comparison.styles),
            _style_table("Style against its parent, where its own cases apply", comparison.parent_styles),
            ReportTable(
                "Games in which each case was in force", ("Case", "Games", "Won", "Drawn", "Lost", "Score"), case_rows
            ),
            *game_tables(games),
        ],
        [elo_curve(tallies[key], f"Elo against {tallies[key].second} at {settings[key]}") for key in keys],
        final_positions(games),
    )
