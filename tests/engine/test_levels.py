from itertools import pairwise

import chess
import pytest
from precedent.engine import MAX_ELO, MIN_ELO
from precedent.engine.clock import Limits
from precedent.engine.glance import Glance
from precedent.engine.habits import archive_book, naturalness
from precedent.engine.levels import LADDER, level_for, reply
from precedent.engine.oversights import is_oversight
from precedent.engine.searcher import Searcher
from precedent.engine.traits import Scene
from support import MATE_IN_ONE, MELEE, case_text, evaluator_for, random_game

SCHOLARS_THREAT = "e4 e5 Bc4 Nc6 Qh5"
FORKED_QUEEN = "Nf3 Nf6 b3 d6 d4 g6 Bb2 Bg7 a3 O-O Qd2 c5 e3 Ne4 Qd3 d5 Nc3 Bf5 Nxe4 dxe4"
POISONED_KNIGHT = "3r2k1/5ppp/8/8/n7/8/5PPP/R5K1 w - - 0 30"  # taking it allows a quiet mate on the back rank


@pytest.fixture(scope="module")
def searcher(frozen):
    return Searcher(frozen, 1)


def game(searcher, elo, seed, plies):
    board = chess.Board()
    searcher.new_game()
    while board.ply() < plies and not board.is_game_over():
        board.push(reply(board, searcher, Limits(), elo, seed))
    return board


def after(moves):
    board = chess.Board()
    for move in moves.split():
        board.push_san(move)
    return board


def replies(board, searcher, elo, seeds):
    searcher.new_game()
    return [board.san(reply(board, searcher, Limits(), elo, seed)) for seed in range(1, seeds + 1)]


def test_levels_rise_with_the_rating():
    for lower, higher in pairwise(level_for(elo) for elo in range(MIN_ELO, MAX_ELO + 1, 40)):
        assert lower.tolerance > higher.tolerance and lower.whim >= higher.whim - 1e-9
        assert lower.nodes <= higher.nodes and lower.book_plies <= higher.book_plies
        assert lower.sight <= higher.sight + 1e-9 and lower.care <= higher.care + 1e-9
    assert all(level_for(elo) == level for elo, level in LADDER.items())


@pytest.mark.parametrize("elo", [MIN_ELO, 1500, 2200])
def test_games_vary_unless_a_seed_repeats_them(searcher, elo):
    assert game(searcher, elo, 5, 24).move_stack == game(searcher, elo, 5, 24).move_stack
    assert len({game(searcher, elo, seed, 20).fen() for seed in (0, 0, 1, 2, 3)}) == 5


def test_a_club_level_opens_as_people_do_and_castles(searcher):
    games = [game(searcher, 1500, seed, 40) for seed in range(1, 11)]
    played = [board.root().variation_san(board.move_stack).split() for board in games]
    assert all(words[1] in ("e4", "d4", "c4", "Nf3", "g3", "b3", "f4") for words in played)
    assert sum(word.startswith("O-O") for words in played for word in words) >= 16


def test_the_book_counts_the_archives_games_and_can_castle():
    first, *_ = sorted(archive_book().find_all(chess.Board()), key=lambda entry: -entry.weight)
    assert first.move.uci() in ("e2e4", "d2d4") and first.weight > 40_000
    assert archive_book().find(after("e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6")).move.uci() == "e1g1"


@pytest.mark.parametrize(
    ("moves", "natural", "odd"),
    [("e4 d5 exd5", "Qxd5", "Nc6"), ("Nf3 d5", "d4", "Ng1"), ("e4 e5 Nf3 Nc6 Bc4 Bc5", "O-O", "Kf1")],
)
def test_people_take_back_go_forward_and_castle(searcher, moves, natural, odd):
    board = after(moves)
    points = naturalness(board, Glance(board, list(board.legal_moves), searcher))
    assert points[board.parse_san(natural)] > points[board.parse_san(odd)] + 1


def test_a_move_has_the_same_traits_for_either_colour():
    def flipped(move):
        return chess.Move(move.from_square ^ 56, move.to_square ^ 56, move.promotion)

    for position in random_game(1, chess.Board(MELEE), 40):
        board = position.copy(stack=False)
        white, black = Scene(board), Scene(board.mirror())
        assert all(white.traits(move) == black.traits(flipped(move)) for move in board.legal_moves)


def test_a_weak_level_sees_a_mate_in_one_and_keeps_to_the_moves_allowed(searcher):
    board, allowed = chess.Board(MATE_IN_ONE), (chess.Move.from_uci("a2a3"),)
    assert {reply(board, searcher, Limits(), 1000, seed).uci() for seed in range(1, 6)} == {"a1a8"}
    assert reply(chess.Board(), searcher, Limits(root_moves=allowed), MIN_ELO) == allowed[0]


@pytest.mark.parametrize(("elo", "most_lapses"), [(1200, 2), (1600, 0), (2000, 0)])
def test_a_club_level_sees_a_threat_of_mate_or_to_its_queen(searcher, elo, most_lapses):
    defences = ("g6", "Qe7", "Qf6", "Nh6", "d5")
    assert sum(move not in defences for move in replies(after(SCHOLARS_THREAT), searcher, elo, 30)) <= most_lapses
    assert sum(move[0] != "Q" for move in replies(after(FORKED_QUEEN), searcher, elo, 30)) <= most_lapses
    assert replies(chess.Board(POISONED_KNIGHT), searcher, elo, 30).count("Rxa4") <= most_lapses


def test_a_beginner_still_falls_for_a_mate(searcher):
    assert "Rxa4" in replies(chess.Board(POISONED_KNIGHT), searcher, MIN_ELO, 10)


@pytest.mark.parametrize(
    ("board", "move", "expected"),
    [
        (after(SCHOLARS_THREAT), "Nf6", True),
        (after(SCHOLARS_THREAT), "g6", False),
        (chess.Board(POISONED_KNIGHT), "Rxa4", True),
        (after(FORKED_QUEEN), "O-O-O", True),
        (after(FORKED_QUEEN), "Qd2", False),
        (after("e4 e5 d4 d6 dxe5 dxe5"), "Qxd8+", False),
    ],
)
def test_an_oversight_allows_mate_or_a_heavy_loss_and_a_trade_is_none(board, move, expected):
    assert is_oversight(board, board.parse_san(move)) == expected


def test_a_strong_level_looks_at_every_check_and_keeps_a_sound_sacrifice(searcher):
    assert replies(chess.Board("2r3k1/1q3ppp/8/8/8/4Q3/5PPP/4R1K1 w - - 0 30"), searcher, 2100, 2) == ["Qe8+"] * 2


def test_a_level_with_no_time_or_no_defence_still_moves(searcher):
    board, lost = after(FORKED_QUEEN), chess.Board("7k/p7/6K1/8/8/8/8/1R6 b - - 0 60")
    assert board.is_legal(reply(board, searcher, Limits(move_time=0), 1600))
    assert lost.is_legal(reply(lost, searcher, Limits(), 1600))


@pytest.mark.parametrize(
    ("fen", "elo"),
    [("8/8/4k3/8/8/8/3PP3/4K3 w", 1200), ("8/8/4k3/8/8/8/1P4P1/4K3 w", 1200), ("8/8/4k3/8/8/8/8/2B1KB2 w", 1800)],
)
def test_a_club_level_beats_a_bare_king_with_two_pawns_or_two_bishops(searcher, fen, elo):
    board = chess.Board(fen)
    searcher.new_game()
    while not board.is_game_over() and not board.is_fifty_moves():
        board.push(reply(board, searcher, Limits(nodes=2000), elo if board.turn else None, seed=1))
    assert board.is_checkmate()


def test_a_preferred_move_comes_before_the_book_and_habit(tmp_path):
    case = case_text(chess.STARTING_FEN, ["us.pawns@h2"], head='prefer = ["h3"]\nmargin = 200')
    searcher = Searcher(evaluator_for(tmp_path, odd=case), 1)
    assert {reply(chess.Board(), searcher, Limits(), elo).uci() for elo in (MIN_ELO, 1500, 2200)} == {"h2h3"}
