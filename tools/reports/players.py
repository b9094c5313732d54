"""A player's mistakes, as a report and as puzzles."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import chess

from ...casebase.formats.safe_text import plural
from ...casebase.games.archive.finding import Archive, Precedent
from ...casebase.games.recording import comment, game_text, variation
from ...cbr.explain.words.material import colour_name
from ...cbr.explain.words.structures import NO_STRUCTURE
from ..coach.player_games import NO_OPENING, PlayedGame
from ..coach.puzzles import Puzzle
from ..coach.recurring import Mistake, Recurrence, board_before, find_patterns, own_mistakes
from .pages import Diagram, Outline, Report, ReportTable
from .precedents import citation_words, precedent_json

_MOST_SPELLED_OUT, _EXAMPLES = 4, 2
_MOST_PUZZLES = 64  # the chapters that a Lichess study holds
_POOR_SCORE, _LEAST_GAMES = 0.25, 2  # for an opening to be named in the summary
_UNNAMED = ("other", NO_STRUCTURE, NO_OPENING)
_TITLES = {
    "theme": "Mistakes of {}",
    "opening": "Mistakes in the opening {}",
    "structure": "Mistakes in the structure {}",
    "phase": "Mistakes in the {}",
}


def mistake_json(mistake: Mistake) -> dict[str, Any]:
    (played, decision), board = mistake, board_before(mistake)
    move, better = (board.san(chess.Move.from_uci(text)) for text in (decision.move, decision.line.split()[0]))
    game = " - ".join(played.game.tags.get(side, "?") for side in ("White", "Black"))
    facts = {
        name: getattr(decision, name)
        for name in ("fen", "fault", "cost", "theme", "opening", "structure", "phase", "reason")
    }
    return facts | {"game": game, "move": move, "best": better}


def _precedents(mistakes: Sequence[Mistake], archive: Archive) -> Iterator[tuple[chess.Board, Precedent]]:
    for played, decision in mistakes:
        board, own = board_before((played, decision)), played.game.board.move_stack
        yield from ((board, each) for each in archive.examples(board, 3, own))


def _outline(pattern: Recurrence, archive: Archive, shown: set[str]) -> tuple[Outline, list[Diagram], Any]:
    """`shown` has the positions that other groups have used, and gains these."""
    lines, diagrams = [], []
    examples = sorted(pattern.mistakes, key=lambda mistake: mistake[1].fen in shown)[:_EXAMPLES]
    shown.update(decision.fen for _, decision in examples)
    for mistake in examples:
        board, facts = board_before(mistake), mistake_json(mistake)
        words = "{game}: {move} was played, and {best} was better. {reason}".format(**facts)
        arrows = [(board.parse_san(facts[key]), colour) for key, colour in (("move", "red"), ("best", "green"))]
        lines.append(Outline(words))
        diagrams.append(Diagram(words, board, arrows))
    board, precedent = min(_precedents(examples, archive), key=lambda each: each[1].distance, default=(None, None))
    if board and precedent:
        words = f"At move {board.fullmove_number}. {citation_words(precedent, board)}" + (
            "" if precedent.is_close_to(board) else " It is only loosely alike."
        )
        lines.append(Outline(words, [Outline(precedent.aligned.fen())], board=precedent.aligned))
    verdict = "it recurs by more than chance" if pattern.recurs else "that may be chance"
    rate = "the opponents' rate" if pattern.kind == "theme" else "the rate elsewhere"
    title = _TITLES[pattern.kind].format(pattern.name)
    heading = f"{title}: {len(pattern.mistakes)}, where {rate} gives {pattern.expected:.1f}"
    return (
        Outline(f"{heading}; {verdict}.", lines, board=diagrams[0].board),
        diagrams,
        precedent and board and precedent_json(precedent, board),
    )


def _add_openings(report: Report, games: Sequence[PlayedGame]) -> None:
    groups: dict[tuple[str, str], list[PlayedGame]] = {}
    for game in (game for game in games if game.decisions):
        groups.setdefault((game.decisions[0].opening, colour_name(game.colour)), []).append(game)
    rows = []
    for (name, side), own in sorted(groups.items(), key=lambda each: -len(each[1])):
        points = [game.points for game in own if game.points is not None]
        rows.append((name, side, len(own), f"{sum(points):g} of {len(points)}", len(own_mistakes(own))))
        report.data.setdefault("openings", []).append(
            {"name": name, "side": side.lower(), "games": len(own), "points": sum(points), "mistakes": rows[-1][-1]}
        )
        if name != NO_OPENING and len(points) >= _LEAST_GAMES and sum(points) <= _POOR_SCORE * len(points):
            report.summary.append(f"{name}, as {side}: a score of only {rows[-1][3]}.")
    report.tables.insert(0, ReportTable("Openings", ("Opening", "As", "Games", "Score", "Mistakes"), rows, 2))


def player_report(player: str, games: Sequence[PlayedGame], archive: Archive) -> Report:
    mistakes, patterns = own_mistakes(games), find_patterns(games)
    moves, recurring = sum(d.white == g.colour for g in games for d in g.decisions), sum(p.recurs for p in patterns)
    summary = [
        f"{player}: {plural(len(mistakes), 'mistake')} in {plural(moves, 'move')} of {plural(len(games), 'game')}."
    ]
    summary.append(
        f"{recurring} of the groups below recur{'s' * (recurring == 1)} by more than chance."
        if recurring
        else "No group of them recurs by more than chance."
    )
    entries = [
        {
            "kind": p.kind,
            "name": p.name,
            "mistakes": len(p.mistakes),
            "moves": p.moves,
            "expected": p.expected,
            "p": p.p_value,
            "recurs": p.recurs,
        }
        for p in patterns
    ]
    data = {"player": player, "games": len(games), "moves": moves, "patterns": entries}
    rows = [(p.kind, p.name, "yes" * p.recurs, len(p.mistakes), f"{p.expected:.1f}", p.moves) for p in patterns]
    table = ReportTable("Every group", ("By", "Group", "Recurs", "Mistakes", "Expected", "Moves"), rows, 3)
    report = Report(f"The mistakes of {player}", summary, data | {"mistakes": [*map(mistake_json, mistakes)]}, [table])
    _add_openings(report, games)
    # That mistakes come in the middlegame teaches nothing, so a phase is spelled out only if it stands out.
    named = [(p, entry) for p, entry in zip(patterns, entries, strict=True) if p.name not in _UNNAMED]
    shown = set[str]()
    named.sort(key=lambda each: (not each[0].recurs, each[0].kind == "phase", each[0].expected - len(each[0].mistakes)))
    for pattern, entry in named[: max(recurring, _MOST_SPELLED_OUT)]:
        outline, diagrams, entry["precedent"] = _outline(pattern, archive, shown)
        report.outlines.append(outline)
        report.diagrams += diagrams
    return report


def puzzles_pgn(player: str, puzzles: Iterable[Puzzle]) -> str:
    """A chapter for each. The main line is the answer, and a side line is a move that is as good."""
    texts = []
    for number, puzzle in enumerate(islice(puzzles, _MOST_PUZZLES), 1):
        board, facts, source = puzzle.board.copy(), mistake_json(puzzle.mistake), puzzle.mistake[0].game.tags
        name, side = f"{number}. {facts['game']}, move {board.fullmove_number}", colour_name(board.turn)
        tags = {"Event": f"Puzzles for {player}: {name}", "ChapterName": name, "Orientation": side.lower()}
        tags |= {"Date": source.get("Date") or source.get("UTCDate", "????.??.??")}
        tags |= {"Site": source.get("Link") or source.get("Site", "?")}
        notes = {
            0: [comment(f"{side} to move. Find better than {facts['move']}.")],
            1: ["$1", comment(f"In the game, {facts['move']} was played. {facts['reason']}")],
        }
        for ply, move in enumerate(puzzle.moves):
            for other in puzzle.also.get(ply, ()):
                notes.setdefault(ply + 1, []).extend([*variation(board, (other,))[:-1], "$1", comment("As good."), ")"])
            board.push(move)
        texts.append(game_text(board, tags, notes))
    return "".join(texts)
