"""Reviewing the open game, and reporting on a player. What they find is kept in the cache, and so outlives a reload."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import chess

from ...casebase.editing.drafting import position_text
from ...casebase.formats.cached import keep, recall
from ...casebase.formats.safe_text import plural
from ...casebase.games import pgn
from ...casebase.games.names import could_mean
from ...casebase.games.streams import reading_as
from ...cbr.errors import InputError
from ...cbr.explain.words.material import colour_name
from ...cbr.learning.losses import expected_score
from ..coach.player_games import PlayedGame, decisions_in, games_of
from ..coach.puzzles import Puzzle, puzzles_from
from ..coach.recurring import own_mistakes
from ..coach.reviews import accuracy, review_game, threads_for
from ..reports.pages import body_html
from ..reports.players import mistake_json, player_report
from ..reports.reviews import acquittal, verdict
from . import contests, jobs
from .documents import opened
from .library import kept_path, title_of
from .practice import Exercise
from .requests import Answer, FieldError, Request, fragment, joined, then, words
from .running import Job, JobSearcher
from .uploads import as_files, chosen_file, pasted, readable, unread_words

_NODES = 30_000
_MOST_GAMES, _MOST_PUZZLES = 200, 20


def _review_path(game: chess.Board) -> Path:
    return kept_path(position_text(game.root()), list(map(str, game.move_stack)))


def review(request: Request) -> Answer:
    tree, evaluator, name = opened(request).tree, request.shared.evaluator(), request.shared.layer.name
    game = tree.main_board
    if not game.move_stack or not all(game.move_stack):
        raise InputError("there are no moves to review" if not game.move_stack else "the main line has a null move")
    if contests.going_on(tree):
        raise InputError("finish the game first, or leave it unfinished from the Play tab")

    def work(job: Job) -> None:
        job.total = len(game.move_stack) + 1
        searchers = [JobSearcher(job, evaluator.twin()) for _ in range(threads_for(game))]
        steps = review_game(game, searchers, _NODES, None, None, job.advance)
        rows = [
            (s.text, round(100 * float(expected_score(s.after.score)), 1), s.fault, verdict(s) or acquittal(s))
            for s in steps
        ]
        rated = {
            colour_name(side): accuracy([s for s in steps if s.before.board.turn == side]) for side in chess.COLORS
        }
        keep(_review_path(game), {"rows": rows, "accuracy": rated, "base": name})
        job.found = then("reviewed")

    return jobs.start(request, "review", Job(title_of(tree.tags)), work)


def reviewed(request: Request) -> Answer:
    """The review of the open game's main line, if there is one, with what it says of the move shown."""
    document = opened(request)
    ply = len(document.nodes) * (document.nodes == list(document.tree.root.main_line())[: len(document.nodes)])
    if found := recall(_review_path(document.tree.main_board)):
        return {"html": {"review-result": fragment("review", found["rows"], found["accuracy"], found["base"], ply)}}
    return {"html": {"review-result": ""}}


def _exercise(puzzle: Puzzle) -> Exercise:
    facts, tags = mistake_json(puzzle.mistake), puzzle.mistake[0].game.tags
    also = [[move.uci() for move in puzzle.also[ply]] for ply in sorted(puzzle.also)]
    source = ", ".join(filter(None, (facts["game"], tags.get("Date", "").strip("?."))))
    return Exercise(facts["fen"], [move.uci() for move in puzzle.moves], also, facts["move"], facts["reason"], source)


def _given_games(request: Request) -> tuple[str, list[tuple[pgn.Game, chess.Color]], list[str]]:
    """Return the player's name, the player's games in the file and in the pasted text, and what to tell about them."""
    given = [chosen_file(request.text("file-name"), request.text("file")), pasted(request.text("games"))]
    if not (uploads := [each for each in given if each.content]):
        raise FieldError("games", "paste the player's games, or choose their file")
    with reading_as(request.encoding()) as assumed:
        try:
            with request.field("player") as player, as_files(uploads) as lent:
                name, games = games_of(lent.paths, player, _MOST_GAMES)
                texts = (text for path in lent.paths for text in pgn.split_games(path))
                own = [
                    t for t in texts if any(could_mean(player, t.tags.get(side, "?")) for side in ("White", "Black"))
                ]
                faults = readable(own[: 2 * _MOST_GAMES], pgn.parse_game)[1]
        except FieldError as error:
            # A name that was misread cannot be found, so the complaint says how the file was read.
            raise FieldError(error.field, "; ".join([str(error), *dict.fromkeys(assumed)])) from None
    sources = " and ".join(each.name or "the pasted text" for each in uploads)
    most = ", which is the most that the board takes" * (len(games) == _MOST_GAMES)
    notes = [
        f"This report is on {plural(len(games), 'game')} from {sources}{most}.",
        *unread_words(faults),
        *lent.notes,
    ]
    guesses = [f"In this file, {each}. If that is wrong, name its encoding." for each in dict.fromkeys(assumed)]
    return name, games, notes + guesses


def report(request: Request) -> Answer:
    shared, evaluator = request.shared, request.shared.evaluator()
    name, games, notes = _given_games(request)
    revision = shared.layer.revision

    def work(job: Job) -> None:
        def gone_over(each: tuple[pgn.Game, chess.Color]) -> PlayedGame:
            decisions = decisions_in(each[0].board, JobSearcher(job, evaluator.twin()), revision, _NODES)
            job.advance(1)
            return PlayedGame(*each, decisions)

        job.total = len(games) + 1
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            played = list(threads.map(gone_over, games))
        found = islice(puzzles_from(own_mistakes(played), JobSearcher(job, evaluator), _NODES), _MOST_PUZZLES)
        shared.practice.add(list(map(_exercise, found)))
        page = fragment("words", notes) + body_html(player_report(name, played, shared.archive))
        keep(kept_path(shared.library.folder), page)
        job.found, job.done = joined(then("reported"), then("puzzles")), job.total

    return jobs.start(request, "report", Job(name, found=words(report_result=" ".join(notes))), work)


def reported(request: Request) -> Answer:
    """The last report."""
    page, job = recall(kept_path(request.shared.library.folder)), jobs.current(request, "report")
    is_outdated = job and job.done < max(job.total, 1)
    return {"html": {"report-result": page}} if page and not is_outdated else {}


ACTIONS = (review, reviewed, report, reported)
