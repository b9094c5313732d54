"""The report of a test suite."""

from collections import defaultdict
from itertools import accumulate
from typing import Any

from ..matches.players import Player
from ..matches.statistics import share_interval
from ..matches.suites import FULL_CREDIT, Attempt, Problem
from .pages import Curve, Diagram, Report, ReportTable

_MOST_DIAGRAMS = 12
_MOST_THEMES = 40


def _totals(problems: list[Problem], attempts: list[Attempt]) -> dict[str, int]:
    return {
        "total": len(attempts),
        "solved": sum(attempt.solved for attempt in attempts),
        "points": sum(attempt.credit for attempt in attempts),
        "max_points": sum(max(problems[a.problem].credit.values(), default=FULL_CREDIT) for a in attempts),
    }


def _player_json(player: Player, problems: list[Problem], attempts: list[Attempt]) -> dict[str, Any]:
    themes = defaultdict(list)
    for attempt in attempts:
        themes[problems[attempt.problem].theme].append(attempt)
    return {
        "name": player.name,
        **_totals(problems, attempts),
        "false_mates": sum(attempt.false_mate for attempt in attempts),
        "themes": {theme: _totals(problems, some) for theme, some in themes.items()},
        "failed": [problems[attempt.problem].name for attempt in attempts if not attempt.solved],
        "faults": {problems[attempt.problem].name: attempt.fault for attempt in attempts if attempt.fault},
    }


def _miss(name: str, problem: Problem, attempt: Attempt) -> Diagram:
    board = problem.board
    wanted = [f"best {board.san(move)}" for move in problem.best] + [
        f"avoid {board.san(move)}" for move in problem.avoid
    ]
    wanted += [f"mate in {problem.mate}"] if problem.mate else []
    played = f"played {board.san(attempt.move)}" if attempt.move else attempt.fault
    arrows = [(move, "green") for move in problem.best] + ([(attempt.move, "red")] if attempt.move else [])
    return Diagram(f"{problem.name}: {', '.join(wanted)}; {name} {played}.", board, arrows)


def _curve(name: str, attempts: list[Attempt]) -> Curve:
    running = enumerate(accumulate(int(attempt.solved) for attempt in attempts), 1)
    points = [(n, *(100 * share for share in share_interval(solved, n))) for n, solved in running]
    return Curve(f"Share solved by {name}, with its 95% interval", ("Problems", "Percent"), points)  # pyright: ignore[reportArgumentType]


def suite_report(
    title: str, players: list[Player], problems: list[Problem], attempts: list[Attempt], skipped: int
) -> Report:
    own = [sorted((a for a in attempts if a.player == n), key=lambda a: a.problem) for n in range(len(players))]
    results = [_player_json(player, problems, some) for player, some in zip(players, own, strict=True)]
    partial = any(problem.credit for problem in problems)

    def cell(totals: dict[str, int]) -> str:
        return f"{totals['solved']}" + (f" ({totals['points'] / max(totals['max_points'], 1):.1%})" if partial else "")

    summary = []
    for player, result in zip(players, results, strict=True):
        points = f", for {result['points']:,} of {result['max_points']:,} points" if partial else ""
        summary.append(f"{player.name} solves {result['solved']} of {len(problems)} at {player.allowance}{points}.")
        summary += [f"{player.name} claims {result['false_mates']} mates that are too good to be true."] * bool(
            result["false_mates"]
        )
        summary += [f"{player.name} {fault} on {name}." for name, fault in list(result["faults"].items())[:5]]
    summary += [f"{skipped} lines could not be read and were skipped."] * bool(skipped)
    themes = results[0]["themes"]
    rows = [(theme, totals["total"], *(cell(r["themes"][theme]) for r in results)) for theme, totals in themes.items()]
    heading = "Solved, by theme" + (", with the share of the points" if partial else "")
    return Report(
        title,
        summary,
        {**_totals(problems, own[0]), "skipped": skipped, "players": results},
        [
            ReportTable(
                heading,
                ("Theme", "Problems", *(p.name for p in players)),
                rows,
                page_only=not 1 < len(rows) <= _MOST_THEMES,
            )
        ],
        [_curve(player.name, some) for player, some in zip(players, own, strict=True)],
        [_miss(players[0].name, problems[a.problem], a) for a in [a for a in own[0] if not a.solved][:_MOST_DIAGRAMS]],
    )
