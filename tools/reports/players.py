"""A player's mistakes, as a report and as puzzles."""

from collections.abc import Iterator, Sequence
from typing import Any

import chess

from ...cbr.analysis.material_words import colour_name
from ...cbr.board.legality import read_fen
from ..archive.finding import Archive, Precedent
from ..formats.recording import comment, game_text
from ..reviewing.patterns import Mistake, Pattern, find_patterns, own_mistakes
from ..reviewing.players import PlayedGame
from ..text import plural
from .pages import Diagram, Outline, Report, Table
from .precedents import citation_words, precedent_json

_MOST_SPELLED_OUT, _EXAMPLES = 4, 2
_MOST_PUZZLES = 64  # the chapters that a Lichess study holds
_PUZZLE_PLIES = 3
_TITLES = {"theme": "Mistakes of {}", "structure": "Mistakes in {}", "phase": "Mistakes in the {}"}


def _board_of(mistake: Mistake) -> chess.Board:
    """Castling is written as its game writes it, and the position alone may not show that to be Chess960."""
    return read_fen(mistake[1].fen, mistake[0].game.board.chess960)


def mistake_json(mistake: Mistake) -> dict[str, Any]:
    (played, decision), board = mistake, _board_of(mistake)
    move, better = (board.san(chess.Move.from_uci(text)) for text in (decision.move, decision.line.split()[0]))
    game = " - ".join(played.game.tags.get(side, "?") for side in ("White", "Black"))
    facts = {
        name: getattr(decision, name) for name in ("fen", "fault", "cost", "theme", "structure", "phase", "reason")
    }
    return facts | {"game": game, "move": move, "best": better}


def _precedents(pattern: Pattern, archive: Archive) -> Iterator[tuple[chess.Board, Precedent]]:
    """For the costliest mistakes."""
    for played, decision in pattern.mistakes[:10]:
        board, own = _board_of((played, decision)), played.game.board.move_stack
        yield from ((board, each) for each in archive.of_other_games(board, own))


def _outline(pattern: Pattern, archive: Archive) -> tuple[Outline, list[Diagram], Any]:
    lines, diagrams = [], []
    for mistake in pattern.mistakes[:_EXAMPLES]:
        board, facts = _board_of(mistake), mistake_json(mistake)
        words = "{game}: {move} was played, and {best} was better. {reason}".format(**facts)
        arrows = [(board.parse_san(facts[key]), colour) for key, colour in (("move", "red"), ("best", "green"))]
        lines.append(Outline(words))
        diagrams.append(Diagram(words, board, arrows))
    board, precedent = min(_precedents(pattern, archive), key=lambda each: each[1].distance, default=(None, None))
    if board and precedent:
        words = citation_words(precedent) + ("" if precedent.is_close_to(board) else " It is only loosely alike.")
        lines.append(Outline(words, [Outline(precedent.board.fen())], board=precedent.board))
    verdict = "it recurs by more than chance" if pattern.recurs else "that may be chance"
    rate = "the opponents' rate" if pattern.kind == "theme" else "the rate elsewhere"
    title = _TITLES[pattern.kind].format(pattern.name)
    heading = f"{title}: {len(pattern.mistakes)}, where {rate} gives {pattern.expected:.1f}"
    return (
        Outline(f"{heading}; {verdict}.", lines, board=diagrams[0].board),
        diagrams,
        precedent and board and precedent_json(precedent, board),
    )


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
    table = Table("Every group", ("By", "Group", "Recurs", "Mistakes", "Expected", "Moves"), rows, 3)
    report = Report(f"The mistakes of {player}", summary, data | {"mistakes": [*map(mistake_json, mistakes)]}, [table])
    named = [each for each in zip(patterns, entries, strict=True) if each[0].name not in ("other", "another structure")]
    for pattern, entry in named[: max(recurring, _MOST_SPELLED_OUT)]:
        outline, diagrams, entry["precedent"] = _outline(pattern, archive)
        report.outlines.append(outline)
        report.diagrams += diagrams
    return report


def puzzles_pgn(player: str, games: Sequence[PlayedGame]) -> str:
    """The costliest mistakes, a chapter for each. The main line is the answer."""
    texts = []
    for number, mistake in enumerate(own_mistakes(games)[:_MOST_PUZZLES], 1):
        board, facts = _board_of(mistake), mistake_json(mistake)
        name, side = f"{number}. {facts['game']}, move {board.fullmove_number}", colour_name(board.turn)
        tags = {"Event": f"Puzzles for {player}: {name}", "ChapterName": name, "Orientation": side.lower()}
        for move in mistake[1].line.split()[:_PUZZLE_PLIES]:
            board.push_uci(move)
        notes = {
            0: [comment(f"{side} to move. Find better than {facts['move']}.")],
            1: ["$1", comment(facts["reason"])],
        }
        texts.append(game_text(board, tags, notes))
    return "".join(texts)
