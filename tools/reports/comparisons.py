"""The report that answers "is my player better than handcrafted?"."""

from collections import Counter
from dataclasses import asdict, dataclass

from ..matches.agreement import Agreement
from ..matches.style import Style
from ..matches.tally import Tally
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
from .pages import Report, Table


@dataclass(frozen=True)
class Comparison:
    tallies: dict[str, Tally]  # `equal_time`, `equal_nodes`, and `parent` if the base extends one
    limits: dict[str, str]
    rates: dict[str, int]  # nodes a second, for the base and then for the baseline
    agreements: dict[str, Agreement]
    styles: dict[str, Style]
    cases: dict[str, Counter[float]]


def comparison_report(comparison: Comparison, suggest_cases: bool) -> Report:
    tallies, limits = comparison.tallies, comparison.limits
    main, different = tallies["equal_time"], list({id(tally): tally for tally in tallies.values()}.values())
    own_rate, baseline_rate = comparison.rates.values()
    summary = [
        f"{verdict(main)[:-1]}, at equal time.",
        f"It searches at {own_rate / baseline_rate:.0%} of the speed of {main.second}.",
    ]
    if "parent" in tallies:
        summary.append(f"Your own edits: {verdict(tallies['parent'])}")
    if standing(main) == "unknown":
        summary.append(
            "Four times the games would halve the interval." + " For a rare case, try --from-cases." * suggest_cases
        )
    games = [game for tally in different for game in tally.games]
    cases = sorted(comparison.cases.items(), key=lambda item: -item[1].total())
    case_rows = [
        (name, n.total(), n[1.0], n[0.5], n[0.0], f"{(n[1.0] + n[0.5] / 2) / n.total():.0%}") for name, n in cases
    ]
    strength = [
        (tally.second, limits[key], *score_cells(tally))
        for key, tally in tallies.items()
        if key != "parent" or tally is not main
    ]
    judgement = [
        (name, f"{comparison.rates[name]:,}", f"{a.mean_difference:.1f}", f"{a.same_verdict:.1%}")
        for name, a in comparison.agreements.items()
    ]
    styles = [
        (name, *("-" if value is None else f"{value:.1f}" for value in asdict(style).values()))
        for name, style in comparison.styles.items()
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
            "cases": [{"name": name, "wins": n[1.0], "draws": n[0.5], "losses": n[0.0]} for name, n in cases],
        },
        [
            Table(f"Strength of {main.first}", ("Against", "Limits", *SCORE_HEADINGS), strength, words=2),
            Table(
                f"Speed, and agreement with the reference on {labelled:,} positions",
                ("Player", "Nodes a second", "Mean difference (cp)", "Same verdict"),
                judgement,
            ),
            Table(
                "Style, for each game",
                ("Player", "Attacks on the king", "Pawns given up", "Exchanges begun", "Moves in wins", "Moves"),
                styles,
            ),
            Table(
                "Games in which each case was in force", ("Case", "Games", "Won", "Drawn", "Lost", "Score"), case_rows
            ),
            *game_tables(games),
        ],
        [
            elo_curve(t, f"Elo against {t.second} at {limits[key]}")
            for key, t in tallies.items()
            if key != "parent" or t is not main
        ],
        final_positions(games),
    )
