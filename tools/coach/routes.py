"""Advice on where a piece belongs. The cases propose a square, and the search then plays out the route to it."""

import functools
from dataclasses import dataclass
from itertools import pairwise

import chess

from ...cbr.evaluator import Evaluator
from ...cbr.explain.exchanges import after, best_capture, threat
from ...cbr.explain.explanation import explain
from ...cbr.explain.good_squares import Proposal, proposals
from ...cbr.explain.words.material import colour_name, is_nearly_bare, men_words, squares_words
from ...engine.clock import Limits
from ...engine.lines import Line, lengthened
from ...engine.results import Variation
from ...engine.searcher import Searcher
from .uses import new_use

SOUND, UNSOUND = 20, 50  # centipawns behind the best move
_ADVISABLE = 16  # stricter than SOUND, since a deeper search often finds a little more to be wrong
_EQUAL = 6  # for a move that the search did not choose, which a stronger engine faults three times as often
_DECIDED, _WON = 400, 500  # a score at which no piece needs a plan, and one above which all moves are equally good
_SHARE_OF_NODES, _MOST_NODES, _GLANCE = 4, 60_000, 10  # a check's part of the line's nodes, and a first look's of that
_DOUBT = 3  # times a check's nodes, for a last look
_PIECES_TRIED, _SQUARES_TRIED = 5, 3  # for each side, and for each piece
_LATEST_START = 6  # plies of the best line that may come before a route


@dataclass(frozen=True)
class Posting:
    """A square that the cases like for a piece, and the way to it."""

    board: chess.Board  # the position asked about
    before: tuple[chess.Move, ...]  # the moves of the best line that come first
    proposal: Proposal

    @property
    def route(self) -> tuple[chess.Square, ...]:
        return self.proposal.route

    @property
    def use(self) -> str:
        """What the piece would do there that it does not do now, if that is plain."""
        return new_use(after(self.board, self.before), self.route[0], self.route[-1])

    @property
    def text(self) -> str:
        (origin, *stops, target), opinion, start = self.route, self.proposal.opinion, after(self.board, self.before)
        piece = f"{colour_name(start.turn)}'s {men_words(start, [origin])}"
        text = f"After {self.board.variation_san(self.before)}, " * bool(self.before)
        text += f"{piece} {'belongs' if opinion else 'would stand better'} on {chess.square_name(target)}"
        text += f" (via {squares_words(stops)})" * bool(stops) + (f", by {opinion.words}" if opinion else "")
        return f"{text}. There it {self.use}." if self.use else f"{text}."


def _cost(best: int, score: int) -> int:
    return max(min(best, _WON) - max(score, -_WON), 0)


def _is_calm(board: chess.Board) -> bool:
    """While more than a pawn hangs, a move is a matter of tactics, and a short search often gets it wrong."""
    return not board.is_check() and max(best_capture(board), threat(board, board.turn)) <= 1


class Adviser:
    """Gives all the advice on one searched position, so that the words and the board's colours cannot disagree.

    `nodes` is what the line's search had. A piece of the side that is not to move is considered after the best move.
    """

    def __init__(self, evaluator: Evaluator, line: Line, nodes: int) -> None:
        self.evaluator, self._searched = evaluator, line
        self._nodes = min(nodes // _SHARE_OF_NODES, _MOST_NODES) + _GLANCE
        self._found = functools.cache(lambda plies: explain(evaluator, self._from(plies).start))
        self._candidates, self.posting = functools.cache(self._proposed), functools.cache(self._checked)

    @functools.cached_property
    def _searcher(self) -> Searcher:
        searcher = Searcher(self.evaluator, 2)
        searcher.follows_lessons = False
        return searcher

    @functools.cached_property
    def line(self) -> Line:
        """The best line, made long enough to reach a quiet position. One that ends in a draw or a mate is complete."""
        line = self._searched
        return (
            line if not line.variation.score or line.variation.mate else lengthened(self._searcher, line, self._nodes)
        )

    def _from(self, plies: int) -> Line:
        """Return what is left of the best line after so many plies."""
        board, best = self.line.start.copy(), self.line.variation
        for move in best.moves[:plies]:
            board.push(move)
        return Line(board, Variation(best.moves[plies:], best.score * (-1) ** plies, best.depth))

    def _turns(self, origin: chess.Square) -> list[int]:
        """List the plies at which that piece's side is to move, for as long as the best line leaves the piece there."""
        moves, plies = self.line.variation.moves, list[int]()
        piece = self.line.start.piece_at(origin)
        for ply in range(min(len(moves), _LATEST_START + 1)):
            board = after(self.line.start, moves[:ply])
            if not piece or board.piece_at(origin) != piece:
                break
            plies += [ply] * (board.turn == piece.color)
        return plies

    def moves_before(self, origin: chess.Square) -> tuple[chess.Move, ...]:
        """Return the move, if any, that `costs` supposes to have been played before that piece moves."""
        return self.line.variation.moves[: min(self._turns(origin), default=0)]

    def _is_foreseen(self, posting: Posting) -> bool:
        return chess.Move(*posting.route[:2]) in self.line.variation.moves[len(posting.before) :][:1]

    def _proposed(self, origin: chess.Square) -> list[Posting]:
        """A route starts at its side's next turn, or else where the best line itself starts it. Those come first."""
        if abs(self.line.variation.score) >= _DECIDED or is_nearly_bare(self.line.start):
            return []
        moves, turns, found = self.line.variation.moves, self._turns(origin), list[Posting]()
        for ply in (ply for ply in turns if ply == turns[0] or moves[ply].from_square == origin):
            if _is_calm(board := self._from(ply).start):
                chosen = moves[ply].to_square if moves[ply].from_square == origin else None
                proposed = proposals(self.evaluator, board, self._found(ply), origin, chosen)
                postings = (Posting(self.line.start, moves[:ply], each) for each in proposed)
                found += [each for each in postings if ply == turns[0] or self._is_foreseen(each)]
        found = [each for each in found if each.proposal.opinion or each.use]  # a bare square teaches nothing
        return sorted(found, key=lambda each: not self._is_foreseen(each))[:_SQUARES_TRIED]

    def _search(self, board: chess.Board, move: chess.Move | None, nodes: int) -> Variation:
        return self._searcher.search(board, Limits(nodes=nodes, root_moves=(move,) if move else ())).best

    def _holds(self, posting: Posting, nodes: int, allowed: int) -> bool:
        """Play the route against the best replies. No step may cost more than is allowed, the search must itself
        choose each step after the first, and the piece must then stay for a move."""
        line = self._from(len(posting.before))
        board, sequel = line.start, tuple[chess.Move, ...]()
        # Searches of different depths disagree, so the standard is mostly the best move searched no more deeply.
        # A line's later moves have had little thought, so there the best move is sought afresh.
        fresh = self._search(board, None if posting.before else line.move, nodes)
        best, chosen = max(line.variation.score - allowed, fresh.score), fresh if posting.before else line.variation
        for number, step in enumerate(chess.Move(*squares) for squares in pairwise(posting.route)):
            if not board.is_legal(step) or board.is_capture(step) or (number and step not in sequel[1:2]):
                return False
            board.push(step)
            if not number and len(chosen.moves) > 1 and step == chosen.moves[0]:
                sequel = chosen.moves[1:]
            elif _cost(best, -(reply := self._search(board, None, nodes)).score) > allowed or not (
                sequel := reply.moves
            ):
                return False
            board.push(sequel[0])
        return not any(posting.route[-1] in (move.from_square, move.to_square) for move in sequel[:2])

    def _checked(self, origin: chess.Square) -> Posting | None:
        for posting in self._candidates(origin):
            checks = [(self._nodes // _GLANCE, 2 * _ADVISABLE), (self._nodes, _ADVISABLE)]
            # Any move but the best has had much less thought, and may overlook a tactic.
            if posting.before or len(posting.route) > 2 or not self._is_foreseen(posting):
                checks.append((_DOUBT * self._nodes, _ADVISABLE if self._is_foreseen(posting) else _EQUAL))
            self._searcher.new_game()  # so that the answer does not depend on which pieces were asked about before
            if all(self._holds(posting, *check) for check in checks):
                return posting
        return None

    def _merit(self, posting: Posting) -> tuple[float, ...]:
        """The search's own move comes first, and then a square that an author names or that has a plain purpose."""
        opinion = posting.proposal.opinion
        has_purpose = bool(posting.use or (opinion and not opinion.path))
        return self._is_foreseen(posting), has_purpose, bool(opinion), -len(posting.before), posting.proposal.gain

    def chief_posting(self, side: chess.Color) -> Posting | None:
        """Find the piece of that side with the most telling route that holds."""
        pieces = chess.scan_forward(self.line.start.occupied_co[side])
        firsts = [own[0] for origin in pieces if (own := self._candidates(origin))]
        firsts.sort(key=self._merit, reverse=True)
        return next(filter(None, (self.posting(each.route[0]) for each in firsts[:_PIECES_TRIED])), None)

    def costs(self, origin: chess.Square) -> dict[chess.Square, int]:
        """Work out what each move of one piece or pawn costs, in centipawns against the best move."""
        line = self._from(len(self.moves_before(origin)))
        moves = list(line.start.generate_legal_moves(chess.BB_SQUARES[origin]))
        if not (moves and line.move and self._turns(origin)):
            return {}
        self._searcher.new_game()
        # Only a finished iteration has compared all the moves. The best move is among them, as the standard.
        asked = tuple(dict.fromkeys([line.move, *moves]))
        finished = [self._searcher.search(line.start, Limits(depth=1, root_moves=asked), len(asked))]
        self._searcher.search(line.start, Limits(nodes=4 * self._nodes, root_moves=asked), len(asked), finished.append)
        scores = {each.moves[0]: each.score for each in finished[-1].variations}
        return {
            move.to_square: _cost(scores[line.move], scores[move]) for move in sorted(moves, key=scores.__getitem__)
        }
