"""Reports of matches and tournaments."""

import re
from collections import Counter
from typing import Any

from ...casebase.games.pgn import RESULTS
from ..matches.events import Event
from ..matches.games import MatchGame
from ..matches.statistics import LEAST_ELO, Sprt, games_needed, is_level, ratings
from ..matches.tally import Tally
from .pages import Curve, Diagram, Report, ReportTable

_MOST_DIAGRAMS = 6
_MOST_FORFEITS = 20
SCORE_HEADINGS = ("Games", "Wins", "Draws", "Losses", "Score", "Elo", "95% interval")


def interval_text(tally: Tally) -> str:
    found = tally.estimate
    if found.open_ended and len(tally.history) > 2:
        return f"above {found.low:+.0f}" if found.score > 0.5 else f"below {found.high:+.0f}"
    return "unbounded" if found.open_ended else f"{found.low:+.0f} to {found.high:+.0f}"


def standing(tally: Tally) -> str:
    """`stronger` or `weaker` if the interval excludes zero, or else `unknown`."""
    return "stronger" if tally.estimate.low > 0 else "weaker" if tally.estimate.high < 0 else "unknown"


def more_games(tally: Tally) -> int | None:
    """About how many more games an open question needs. A handful of games cannot even say that."""
    found = tally.estimate
    is_open = standing(tally) == "unknown" and not (found.open_ended or is_level(found.elo, found.error))
    return games_needed(len(tally.games), found.elo, found.error) if is_open else None


def verdict(tally: Tally, conditions: str = "") -> str:
    first, second = tally.first, tally.second
    found = (
        f"{tally.estimate.elo:+z.0f} Elo (95% interval {interval_text(tally)}; {len(tally.games):,} games){conditions}"
    )
    if standing(tally) != "unknown":
        return f"{first} is {standing(tally)} than {second}: {found}."
    if is_level(tally.estimate.elo, tally.estimate.margin):
        return f"{first} and {second} are within {LEAST_ELO} Elo of each other: {found}."
    said = f"Too few games to tell whether {first} is stronger than {second}: {found}."
    if needed := more_games(tally):
        size = max(abs(tally.estimate.elo), LEAST_ELO)
        said += f" About {needed:,} more would show a difference of {size:.0f}."
    return said


def score_cells(tally: Tally) -> tuple[object, ...]:
    counts = (len(tally.games), tally.count(1), tally.count(0.5), tally.count(0))
    return (*counts, f"{tally.estimate.score:.1%}", f"{tally.estimate.elo:+.1f}", interval_text(tally))


def tally_json(tally: Tally) -> dict[str, Any]:
    found, forfeits = tally.estimate, [game for game in tally.games if game.forfeited]
    return {
        "players": [tally.first, tally.second],
        "games": len(tally.games),
        "wins": tally.count(1),
        "draws": tally.count(0.5),
        "losses": tally.count(0),
        "score": found.score,
        "pentanomial": tally.pentanomial,
        "elo": found.elo,
        "elo_error": found.error,
        "elo_interval": [found.low, found.high],
        "open_ended": found.open_ended,
        "los": found.superiority,
        "standing": standing(tally),
        "games_needed": more_games(tally),
        "repeated": tally.repeated,
        "forfeits": [
            {"game": g.number + 1, "white": g.white, "black": g.black, "termination": g.termination, "reason": g.reason}
            for g in forfeits
        ],
        "runner_share": 1 - sum(game.searching for game in tally.games) / sum(game.duration for game in tally.games),
    }


def elo_curve(tally: Tally, title: str) -> Curve:
    points = [(2 * pairs, e.low, e.elo, e.high) for pairs, e in enumerate(tally.history, 1)]
    return Curve(f"{title}, with its 95% interval", ("Games", "Elo"), points)


def cautions(tallies: list[Tally]) -> list[str]:
    repeated = sum(tally.repeated for tally in tallies)
    forfeits = sum(game.forfeited for tally in tallies for game in tally.games)
    lines = [f"{repeated} games repeated earlier ones move for move and are not counted; use more openings."] * bool(
        repeated
    )
    return lines + [f"{forfeits} games were forfeited."] * bool(forfeits)


def game_tables(games: list[MatchGame]) -> list[ReportTable]:
    endings = Counter(re.sub(r" \(.*", "", game.reason) for game in games)
    forfeits = [(g.number + 1, g.white, g.black, g.reason[:500]) for g in games if g.forfeited][:_MOST_FORFEITS]
    return [
        ReportTable("Forfeits", ("Game", "White", "Black", "Reason"), forfeits, words=4),
        ReportTable("How the games ended", ("Ending", "Games"), endings.most_common(), page_only=True),
    ]


def final_positions(games: list[MatchGame]) -> list[Diagram]:
    """The quickest wins, or draws if there are too few."""
    shown = sorted(games, key=lambda game: (game.points == 0.5, len(game.moves)))[:_MOST_DIAGRAMS]
    return [
        Diagram(f"Game {g.number + 1}: {g.white} {RESULTS[g.points]} {g.black}. {g.reason}.", g.final_board())
        for g in shown
    ]


def _conditions(event: Event) -> str:
    limits = {player.name: str(player.allowance) for player in event.players}
    same = len(set(limits.values())) == 1
    each = "; ".join(f"{name} {limit}" for name, limit in limits.items())
    return f"Limits: {next(iter(limits.values())) if same else each}."


def _sprt(sprt: Sprt, tally: Tally) -> tuple[str, dict[str, Any]]:
    ratio, (lower, upper), result = sprt.ratio(tally.pentanomial), sprt.bounds, sprt.verdict(tally.pentanomial)
    outcome = {
        "H1": f"H1 accepted: nearer {sprt.elo1:+g}",
        "H0": f"H0 accepted: nearer {sprt.elo0:+g}",
        None: "undecided",
    }
    line = f"SPRT of {sprt.elo0:+g} against {sprt.elo1:+g} {'normalised' if sprt.normalised else 'logistic'} Elo: "
    line += f"LLR {ratio:.2f} ({lower:.2f}, {upper:.2f}), {outcome[result]}."
    return line, {**vars(sprt), "llr": ratio, "lower": lower, "upper": upper, "result": result}


def match_report(event: Event, tally: Tally) -> Report:
    found, data = tally.estimate, tally_json(tally)
    summary = [
        verdict(tally),
        f"Wins {data['wins']}, draws {data['draws']}, losses {data['losses']}: {found.score:.1%}. {_conditions(event)}",
        f"Elo: {found.elo:+.1f} +/- {found.margin:.1f}, LOS: {found.superiority:.1%}, Ptnml(0-2): {tally.pentanomial}",
    ]
    if event.sprt:
        line, data["sprt"] = _sprt(event.sprt, tally)
        summary.append(line)
    score = ReportTable("Score", ("Player", *SCORE_HEADINGS), [(tally.first, *score_cells(tally))], page_only=True)
    return Report(
        f"{tally.first} against {tally.second}",
        summary + cautions([tally]),
        data,
        [score, *game_tables(tally.games)],
        [elo_curve(tally, f"Elo of {tally.first}")],
        final_positions(tally.games),
    )


def tournament_report(event: Event, tallies: list[Tally], anchors: dict[int, float]) -> Report:
    names, games = [player.name for player in event.players], [game for tally in tallies for game in tally.games]
    results = {pairing: tally.pentanomial for pairing, tally in zip(event.pairings, tallies, strict=True)}
    rated = ratings(len(names), dict(results), anchors)
    entries = []
    for name, (rating, margin) in zip(names, rated, strict=True):
        own = [game.points_of(name) for game in games if name in (game.white, game.black)]
        entries.append({"name": name, "rating": rating, "error": margin, "games": len(own), "points": sum(own)})
    entries.sort(key=lambda entry: -entry["rating"])
    cells = {}
    for tally in tallies:
        points = tally.count(1) + tally.count(0.5) / 2
        cells[tally.first, tally.second] = f"{points:g}/{len(tally.games)}"
        cells[tally.second, tally.first] = f"{len(tally.games) - points:g}/{len(tally.games)}"
    order = [entry["name"] for entry in entries]
    listed = [
        (e["name"], round(e["rating"]), round(e["error"]), e["games"], f"{e['points'] / e['games']:.1%}")
        for e in entries
    ]
    fixed = " and ".join(f"{names[number]} fixed at {rating:g}" for number, rating in anchors.items())
    origin = f"with {fixed}" if anchors else "measured from the average"
    return Report(
        "Tournament",
        [f"{order[0]} leads after {len(games):,} games. {_conditions(event)}", *cautions(tallies)],
        {"games": len(games), "ratings": entries, "pairings": [tally_json(tally) for tally in tallies]},
        [
            ReportTable(f"Ratings, {origin}", ("Player", "Rating", "+/- (95%)", "Games", "Score"), listed),
            ReportTable(
                "Cross-table", ("Player", *order), [(a, *(cells.get((a, b), "-") for b in order)) for a in order]
            ),
            *game_tables(games),
        ],
        [elo_curve(t, f"Elo of {t.first} against {t.second}") for t in tallies if order[0] in (t.first, t.second)],
        final_positions(games),
    )
