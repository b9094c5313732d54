"""A player: iterative deepening on one or more threads that share a hash table."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import chess

from ..cbr.board.convert import from_move, legal_moves, to_move, to_position
from ..cbr.evaluator import Evaluator
from ..cbr.native.memory import overwrite
from . import DEFAULT_HASH
from .clock import Clock, Doubt, Limits
from .drawn_roots import DrawnRoot, verdict_on
from .kernel.hashtable import new_table, permille_full, wipe
from .kernel.scores import MATE, MAX_DEPTH
from .lessons import Lessons
from .margin_values import margins_with
from .results import CurrentMove, Lines, Reporter, Result, Variation, game_over
from .thread import Probe, SearchThread, past_keys

LONG_SEARCH = 1.0  # seconds, after which a search reports more than its finished iterations
_STEADY = 12  # centipawns within which a score has not changed


class Searcher:
    def __init__(self, evaluator: Evaluator, hash_megabytes: float = DEFAULT_HASH, threads: int = 1) -> None:
        self.evaluator = evaluator
        self.contempt = 0  # centipawns that the side to move would give up to avoid a draw
        self.follows_lessons = True  # without this, the move is the best found, whatever the cases prefer
        self.plays_on = True  # without this, a root that a case calls drawn is searched with that case too
        self._verdict: DrawnRoot | None = None
        self._table, self._megabytes = new_table(hash_megabytes), hash_megabytes
        self._threads = [SearchThread(evaluator)]
        self._used = False
        self.set_threads(threads)

    def set_hash(self, megabytes: float) -> None:
        if megabytes != self._megabytes:
            self._table, self._megabytes = new_table(megabytes), megabytes
            wipe(self._table)  # takes the page faults now instead of on the clock

    def set_threads(self, count: int) -> None:
        del self._threads[count:]
        self._threads += [SearchThread(self.evaluator.twin()) for _ in range(count - len(self._threads))]

    def set_evaluator(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        for number, thread in enumerate(self._threads):
            thread.use(evaluator.twin() if number else evaluator)
        self.new_game()

    def set_contempt(self, centipawns: int) -> None:
        if centipawns != self.contempt:
            self.contempt = centipawns
            self.new_game()  # the scores in the hash table have the former contempt in them

    def set_margins(self, changes: Mapping[str, int]) -> None:
        """Change some margins, for tuning. Threads added later have the shipped margins."""
        for thread in self._threads:
            overwrite(thread.worker.margins, margins_with(changes))

    def set_tablebases(self, probe: Probe | None, most_pieces: int = 0) -> None:
        """Have the search probe the positions that it reaches. Threads added later do not probe."""
        for thread in self._threads:
            thread.probe_with(probe, most_pieces)

    def new_game(self) -> None:
        """Forget everything, so that the next search is the same as a new engine's."""
        if self._used:
            wipe(self._table)
            self._used = False
            for thread in self._threads:
                thread.forget()

    @property
    def hash_permille(self) -> int:
        return permille_full(self._table)

    @property
    def nodes(self) -> int:
        return sum(thread.worker.nodes for thread in self._threads)

    def current_move(self) -> CurrentMove:
        return self._threads[0].current_move()

    def search(
        self,
        board: chess.Board,
        limits: Limits | Clock,
        width: int = 1,
        report: Reporter | None = None,
        alone: bool = False,
    ) -> Result:
        """The `width` best variations. Pass a `Clock` to be able to stop the search from another thread.
        With `alone`, only one of the threads searches."""
        count = 1 if alone else len(self._threads)
        clock = limits if isinstance(limits, Clock) else Clock(limits, overhead=0.0)
        try:
            root = to_position(board)
            legal = legal_moves(root)
            if not legal:
                return game_over(board)
            wanted = {from_move(board, move) for move in clock.limits.root_moves if board.is_legal(move)}
            moves = [move for move in legal if move in wanted] or legal
            keys = past_keys(board)
            lessons = Lessons(self._threads[0], board, moves if self.follows_lessons else [])
            self._verdict = verdict_on(self.evaluator, board) if self.plays_on else None
            self._table.age += 1
            self._used = True
            for thread in self._threads:
                thread.begin(root, keys, board.chess960, self._table, clock.signal, bool(self._verdict))
                thread.worker.contempt = self.contempt
            with ThreadPoolExecutor(count) as pool:
                helpers = [pool.submit(_help, thread, moves, clock.limits, count) for thread in self._threads[1:count]]
                try:
                    lines = self._deepen(moves, lessons, clock, width, report, count)
                finally:
                    clock.stop()
                for helper in helpers:
                    lines = _better(lines, helper.result()) if width == 1 and not lessons else lines
            if not lines:
                lines = [(moves[0], Variation((to_move(moves[0], board.chess960),), self.evaluator.score(board), 0))]
            return self._result(lines, lessons, clock)
        finally:
            clock.stop()
            self.evaluator.state.plays_on = False

    def _result(self, lines: Lines, lessons: Lessons, clock: Clock) -> Result:
        lines, choice = lessons.choose(lines)
        variations = tuple(self._verdict.applied(line) if self._verdict else line for _, line in lines)
        hits = sum(thread.worker.tablebase_hits for thread in self._threads)
        return Result(variations, self.nodes, clock.elapsed, self._threads[0].worker.deepest, choice, hits)

    def _deepen(
        self, moves: list[int], lessons: Lessons, clock: Clock, width: int, report: Reporter | None, threads: int
    ) -> Lines:
        main, limits = self._threads[0], clock.limits
        lines: Lines = []
        scores: list[int] = []
        stable_for = steady_for = 0

        def on_bound(line: Variation) -> None:
            if report and width == 1 and not lessons and clock.elapsed > LONG_SEARCH:
                report(self._result([(main.worker.root_best, line)], lessons, clock))

        for depth in range(1, min(max(limits.depth, 1), MAX_DEPTH) + 1 if limits.depth is not None else MAX_DEPTH + 1):
            lessons.deepen(depth, lines)
            mates = main.find_mate(depth, moves, limits.mate) if limits.mate else []
            found = mates or main.iterate(depth, moves, width, lines, on_bound)
            if depth == 1 and main.worker.stopped:
                found = main.glance(moves, width) or found
            stable_for = stable_for + 1 if found and lines and found[0][0] == lines[0][0] else 0
            # A stopped iteration has searched the former best move first, so whatever it found is at least as good.
            found = [(move, _with_sequel(line, dict(lines).get(move))) for move, line in found]
            lines = _merged(found, lines)[:width]
            if main.worker.stopped:
                break
            if report:
                report(self._result(lines, lessons, clock))
            best, variation = lines[0]
            steady_for = steady_for + 1 if scores and abs(variation.score - scores[-1]) <= _STEADY else 0
            scores.append(variation.score)
            if limits.mate and variation.mate is not None and abs(variation.mate) <= limits.mate:
                break
            share = main.worker.effort[best & 4095] / max(main.worker.nodes, 1)
            doubt = Doubt(stable_for, steady_for, share, scores[-3:][0] - variation.score)
            if not clock.has_time_for_more(doubt.time_factor, len(moves) == 1):
                break
            if limits.nodes is not None:  # only now, so that the first iteration always gives a move
                main.worker.node_limit = limits.nodes // threads
        return lines


def _with_sequel(line: Variation, former: Variation | None) -> Variation:
    """A search that is stopped on a fail-high knows little more than the move, so the line goes on as it did."""
    goes_on = former and line.at_least and former.moves[: len(line.moves)] == line.moves
    return replace(line, moves=former.moves) if former and goes_on else line


def _merged(found: Lines, former: Lines) -> Lines:
    """Lines from the iteration before only fill the places that this one had no time for. They cannot be said to score
    more than those that have just beaten them."""
    renewed, least = dict(found), min((line.score for _, line in found), default=MATE)
    return found + [(move, replace(line, score=min(line.score, least))) for move, line in former if move not in renewed]


def _better(lines: Lines, helper: Lines) -> Lines:
    """A helper's line is taken only if it is both deeper and better."""
    if lines and helper and helper[0][1].depth > lines[0][1].depth and helper[0][1].score > lines[0][1].score:
        return helper
    return lines


def _help(thread: SearchThread, moves: list[int], limits: Limits, threads: int) -> Lines:
    """A helper searches the same tree, and is mostly useful through what it leaves in the hash table."""
    if limits.nodes is not None:
        thread.worker.node_limit = limits.nodes // threads
    lines: Lines = []
    for depth in range(1, MAX_DEPTH + 1):
        found = thread.iterate(depth, moves, 1, lines)
        if thread.worker.stopped:
            break
        lines = found
    return lines if limits.depth is None else []
