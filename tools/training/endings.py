"""A few readable cases for one ending, learned from its Syzygy tables.

A regression tree parts the ending by how far it is from being won. Each leaf becomes an ordinary case, whose `scale`
and `bonus` carry the base's score to the tables' verdict.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import chess
import numpy as np

from ...casebase.editing.drafting import Draft
from ...cbr.cases.case import Base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...cbr.index.fitted_trees import leaves_of, tests_of
from ...cbr.index.measuring import measure_boards
from ...cbr.learning.streaming import Advance
from ...cbr.scopes.features import for_both, parse_feature
from ...engine.lines import best_line
from ...engine.searcher import Searcher
from ...engine.tablebases import Tablebases

_SLOWEST_WIN, _QUICKEST_WIN = 450, 900  # centipawns; both are below what the ending that follows will score
_LEAST_SCALE, _MOST_SCALE = 0.1, 2.0
_LEAST_LEAF = 20
_MOST_TRIES = 200  # random positions for each one wanted
_RIM, _CORNERS = "a,h,1,8", "a1,a8,h1,h8"
_MEN = {"Q": "queens", "R": "rooks", "B": "bishops", "N": "knights", "P": "pawns"}


@dataclass(frozen=True)
class Ending:
    ours: str
    theirs: str
    tables: Tablebases

    @classmethod
    def named(cls, text: str, tables: Tablebases) -> "Ending":
        match = re.fullmatch(r"(K[QRBNP]{0,5})\s*(?:VS?)?\s*(K[QRBNP]{0,5})", text.strip().upper())
        if not match or len(match[1]) == 1:
            raise InputError(f"cannot read the ending {text[:30]!r}; write the stronger side first, as in KRvKN")
        ending = cls(match[1], match[2], tables)
        if tables.distance(next(ending.positions(random.Random(0)))) is None:
            raise InputError(f"the tables do not cover {ending.signature}: it needs its .rtbw and .rtbz files")
        return ending

    @property
    def signature(self) -> str:
        return f"{self.ours} v {self.theirs}"

    def positions(self, chance: random.Random) -> Iterator[chess.Board]:
        """Yield random positions without end, with White as us. Nobody is in check, and the game is not over."""
        men = [chess.Piece.from_symbol(letter) for letter in self.ours + self.theirs.lower()]
        while True:
            board = chess.Board(None)
            board.set_piece_map(dict(zip(chance.sample(chess.SQUARES, len(men)), men, strict=True)))
            board.turn = chance.random() < 0.5
            if board.is_valid() and not board.is_check() and not board.is_stalemate():
                yield board

    def features(self) -> list[tuple[str, str | None]]:
        """Each with the feature to be taken from it, if any."""
        men = [
            f"{side}.{_MEN[c]}"
            for side, army in (("us", self.ours), ("them", self.theirs))
            for c in sorted(set(army[1:]))
        ]
        distances = ["king_distance", *for_both(*(f"king_distance@{to}" for to in (_RIM, _CORNERS, *men)))]
        counts = ["us.to_move", "us.attacks@them.king_zone", "them.attacks", "them.attacks@us.attacks"]
        for kind in men:
            side, other = ("us", "them") if kind.startswith("us") else ("them", "us")
            if kind.endswith("pawns"):
                counts += [f"{kind}@{place}" for place in ("a,h", "2", "2-3", "2-4", "2-5", "2-6")]
                counts += for_both(
                    f"king@{side}.pawn_reach", f"king@{other}.half_open_files", f"king@{side}.pawn_attacks"
                )
                distances += for_both(f"king_distance@{8 if side == 'us' else 1}", f"king_distance@{side}.pawn_reach")
            else:
                counts += [f"{kind}@{_RIM}", f"{kind}@{_CORNERS}", f"{other}.attacks@{kind}"]
            if kind.endswith("bishops"):
                distances += for_both(f"king_distance@{_CORNERS}@{side}.bishop_colour")
        distances = list(dict.fromkeys(distances))
        return [*((name, None) for name in (*distances, *counts)), *combinations(distances, 2)]


def _worth(ending: Ending, boards: Sequence[chess.Board], advance: Advance) -> np.ndarray:
    """Score positions for White: nothing for a draw, and more for a win the nearer it is."""
    plies = np.zeros(len(boards))
    for number, board in enumerate(boards):
        if (distance := ending.tables.distance(board)) is None:
            raise InputError(f"the tables cannot judge {board.fen()}: one that it needs is damaged or missing")
        plies[number] = distance * (1 if board.turn else -1)
        advance(1)
    nearness = 1 - abs(plies) / max(abs(plies).max(), 1)
    return np.sign(plies) * (_SLOWEST_WIN + (_QUICKEST_WIN - _SLOWEST_WIN) * nearness)


def _verdict(worth: np.ndarray) -> str:
    """A few wins among draws lift the score of them all, so a case is called drawn only if there are hardly any."""
    shares = {"won": (worth > 0).mean() > 0.8, "lost": (worth < 0).mean() > 0.8, "drawn": (worth == 0).mean() > 0.95}
    return next((verdict for verdict, holds in shares.items() if holds), "unclear")


def learn_cases(
    ending: Ending, base: Base, cases: int, positions: int, seed: int, advance: Advance
) -> dict[str, Draft]:
    from sklearn.tree import DecisionTreeRegressor

    if positions < 2 * _LEAST_LEAF * cases:
        raise InputError(
            f"{positions:,} positions are too few for {cases:,} cases, which need {2 * _LEAST_LEAF * cases:,}"
        )
    quiet = (board for board in ending.positions(random.Random(seed)) if not any(board.generate_legal_captures()))
    boards, evaluator = list(islice(quiet, positions)), Evaluator(base)
    worth = _worth(ending, boards, advance)
    scores = np.array([evaluator.score(board) * (1 if board.turn else -1) for board in boards])
    asked = [(parse_feature(name), parse_feature(minus) if minus else None) for name, minus in ending.features()]
    features = list({feature: None for pair in asked for feature in pair if feature})
    columns = dict(zip(features, measure_boards([(board, chess.WHITE) for board in boards], features).T, strict=True))
    values = np.stack([columns[feature] - (columns[minus] if minus else 0) for feature, minus in asked], axis=1)
    model = DecisionTreeRegressor(max_leaf_nodes=max(cases, 2), min_samples_leaf=_LEAST_LEAF, random_state=seed % 2**32)
    drafts = {}
    for number, (path, here) in enumerate(leaves_of(model.fit(values, worth), asked, values), 1):
        slope = np.cov(scores[here], worth[here])[0, 1] / (scores[here].var() + 100)
        scale = round(float(np.clip(slope, _LEAST_SCALE, _MOST_SCALE)), 2)
        scale = max(scale, np.ceil(abs(worth[here].mean()) / 40) / 100)  # keeps the bonus within its limit
        bonus, won = worth[here].mean() / scale - scores[here].mean(), (worth[here] > 0).mean()
        typical = boards[here[abs(worth[here] - np.median(worth[here])).argmin()]]
        verdict = _verdict(worth[here])
        text = {
            "title": f"{ending.signature}, {verdict}",
            "note": f"By the tables, we win {won:.0%} of these positions.",
        }
        text |= {"positions": [typical.fen()], "when": [ending.signature, *tests_of(path)]}
        name = f"{ending.ours}v{ending.theirs}-{number}-{verdict}"
        drafts[name.lower()] = Draft(text, {"scale": f"{scale:.0%}", "bonus": str(round(np.clip(bonus, -5000, 5000)))})
    return drafts


def _winning_moves(ending: Ending, board: chess.Board) -> set[chess.Move]:
    """If the tables cannot judge some move, none is given, so that the position is no trial."""
    outcomes = {}
    for move in list(board.legal_moves):
        board.push(move)
        outcomes[move] = ending.tables.outcome(board)
        board.pop()
    return set() if None in outcomes.values() else {move for move, outcome in outcomes.items() if outcome == -1}


def trials(ending: Ending, count: int, seed: int) -> list[tuple[chess.Board, set[chess.Move]]]:
    """Won positions with nothing to capture, in which some move spoils the win; each with the moves that keep it."""
    boards = islice(ending.positions(random.Random(f"trials {seed}")), _MOST_TRIES * count)
    won = (b for b in boards if b.turn and not any(b.generate_legal_captures()) and ending.tables.outcome(b) == 1)
    judged = ((board, _winning_moves(ending, board)) for board in won)
    return list(islice(((b, moves) for b, moves in judged if 0 < len(moves) < b.legal_moves.count()), count))


def wins_kept(base: Base, tests: Sequence[tuple[chess.Board, set[chess.Move]]], nodes: int) -> int:
    searcher = Searcher(Evaluator(base), 1)
    return sum(best_line(searcher, board, nodes).move in moves for board, moves in tests)
