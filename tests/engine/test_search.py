import chess
import pytest
from precedent.casebase.games.epd import read_records
from precedent.cbr.board.convert import to_position
from precedent.engine import DEFAULT_OVERHEAD
from precedent.engine.clock import Clock, Doubt, Limits, _allowances
from precedent.engine.fallback import fallback_search
from precedent.engine.kernel.alphabeta import search
from precedent.engine.kernel.hashtable import new_table
from precedent.engine.kernel.scores import DECIDED, INFINITE, MAX_PLY, NO_SCORE
from precedent.engine.kernel.signal import Signal
from precedent.engine.kernel.state import ROOT
from precedent.engine.searcher import Searcher
from precedent.engine.tablebases import Tablebases
from precedent.engine.thread import SearchThread
from support import ISOLANI, MATE_IN_ONE, MELEE, MOST_MOVES, case_text, evaluator_for, random_game


@pytest.fixture
def searcher(starter):
    return Searcher(starter)


def played(fen, moves):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_san(move)
    return board


@pytest.mark.parametrize(
    ("fen", "move", "mate"),
    [
        (MATE_IN_ONE, "a1a8", 1),
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "a1a6", 2),
        ("4r2k/6pp/7N/3Q4/8/8/8/6K1 w - - 0 1", "d5g8", 2),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80", "a1a8", 1),
    ],
)
def test_mates_are_found_and_their_lines_end_in_mate(searcher, fen, move, mate):
    board = chess.Board(fen)
    best = searcher.search(board, Limits(mate=mate, nodes=3_000_000)).best
    assert (best.moves[0].uci(), best.mate, len(best.moves)) == (move, mate, 2 * mate - 1)
    for step in best.moves:
        board.push(step)
    assert board.is_checkmate()


def test_no_mate_is_claimed_quicker_than_the_truth(data, searcher):
    found = 0
    for record in list(read_records(data / "suites" / "mates2000.epd"))[:400:5]:
        searcher.new_game()
        claimed = searcher.search(record.board, Limits(nodes=20_000)).best.mate
        found += claimed is not None
        assert claimed is None or claimed / int(record.operations["bm"][1:]) >= 1, record.board.fen()
    assert found >= 10


def test_a_lost_game_is_saved_by_repetition_and_contempt_prices_the_draw(searcher):
    board = played("6k1/8/8/8/8/8/q7/6NK w - - 0 1", "Nf3 Kg7 Ng1 Kg8 Nf3 Kg7 Ng1 Kg8 Nh3 Kg7 Ng1 Kg8")
    best = searcher.search(board, Limits(depth=6)).best
    assert (best.moves[0].uci(), best.score) == ("g1f3", 0)
    searcher.new_game()
    searcher.contempt = 30
    assert searcher.search(board, Limits(depth=6)).best.score == -30


def test_the_fifty_move_rule_draws_a_won_position(searcher):
    assert searcher.search(chess.Board("4k3/8/8/8/8/8/8/Q3K3 w - - 98 90"), Limits(depth=8)).best.score == 0


def test_limits_are_obeyed(searcher):
    board = chess.Board(ISOLANI)
    assert searcher.search(board, Limits(depth=5)).best.depth == 5
    assert 5000 <= searcher.search(board, Limits(nodes=5000)).nodes < 5050
    assert board.is_legal(searcher.search(board, Limits(nodes=1)).move)
    only = (chess.Move.from_uci("a2a3"), chess.Move.from_uci("h2h4"))
    assert {v.moves[0] for v in searcher.search(board, Limits(depth=6, root_moves=only), 5).variations} == set(only)


def test_several_lines_are_different_and_in_order(searcher):
    variations = searcher.search(chess.Board(ISOLANI), Limits(depth=7), 4).variations
    assert len({variation.moves[0] for variation in variations}) == 4
    assert [v.score for v in variations] == sorted((v.score for v in variations), reverse=True)


@pytest.mark.parametrize("threads", [1, 3])
def test_every_line_is_legal_in_wild_positions(starter, threads):
    searcher = Searcher(starter, 1, threads)
    boards = [
        b.copy()
        for n in range(6)
        for b in list(map(chess.Board.copy, random_game(n, chess.Board.from_chess960_pos(n * 99))))[::25]
    ]
    for board in [*boards, chess.Board(MOST_MOVES), chess.Board("qqqqkqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQKQQQ w - -")]:
        clock = Clock(Limits(nodes=4000, move_time=0.3))
        line = searcher.search(board, clock).best.moves
        assert bool(line) == any(board.legal_moves)
        board.variation_san(line)


@pytest.mark.parametrize("depth", [0, 8])
def test_a_search_stops_at_the_end_of_its_stack(starter, depth):
    """No position reaches the last ply in a test's time, so this starts three plies short of it."""
    thread, position = SearchThread(starter), to_position(chess.Board(MELEE))
    thread.begin(position, [position.key], False, new_table(1), Signal())
    frames, first = thread.worker.frames, ROOT + MAX_PLY - 3
    frames[first].position = position
    search(thread.worker, frames[first], -INFINITE, INFINITE, depth, False)
    assert frames[first].evaluation != NO_SCORE and frames[ROOT + MAX_PLY].evaluation == NO_SCORE
    assert frames[ROOT + MAX_PLY].position.key and not frames[ROOT + MAX_PLY + 1].position.key


@pytest.mark.parametrize("men", ["3Q4", "3R4", "2BB4", "2BN4", "3BN3"])
def test_a_bare_king_is_mated_against_best_defence(data, handcrafted, men):
    board, tables, searcher = (
        chess.Board(f"8/8/8/4k3/8/8/8/{men[:-1]}{int(men[-1]) - 1}K w - -"),
        Tablebases(str(data / "syzygy")),
        Searcher(handcrafted),
    )
    while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition()):
        board.push(searcher.search(board, Limits(nodes=100_000)).move if board.turn else tables.best_moves(board)[0][0])
    assert board.is_checkmate()


def test_a_case_can_ask_for_a_deeper_look(tmp_path, handcrafted):
    hinted = case_text(when=["us.king"], body='[search]\nextend = ["checks", "recaptures", "passed_pawns"]')
    plain, deeper = (
        Searcher(each).search(chess.Board(ISOLANI), Limits(depth=8)).nodes
        for each in (handcrafted, evaluator_for(tmp_path, hinted=hinted))
    )
    assert plain != deeper < 20 * plain


def test_the_clock_gives_more_time_to_an_unstable_move(monkeypatch):
    clock = Clock(Limits(remaining=100, increment=1))
    monkeypatch.setattr(Clock, "elapsed", 4.0)
    assert 60 < clock.left < 67
    assert clock.has_time_for_more(Doubt(0, 0, 0.5, 30).time_factor, False)
    assert 50 < clock.left < 67
    assert not clock.has_time_for_more(Doubt(6, 6, 0.9, 0).time_factor, False)
    assert 5 < clock.left < 12
    clock.stop()


def test_an_endless_iteration_of_a_settled_search_is_cut_off():
    clock = Clock(Limits(remaining=30, increment=0.01))
    clock.has_time_for_more(0.001, False)
    assert clock._ended.wait(10) and clock.stopped


def test_a_forced_move_that_was_pondered_on_is_played_at_once():
    clock = Clock(Limits(remaining=3000, increment=1), pondering=True)
    assert clock.has_time_for_more(1, True) and not clock.stopped
    clock.run()
    assert clock._ended.wait(10)


@pytest.mark.parametrize("threads", [1, 2])
def test_with_no_time_at_all_it_still_looks_one_ply_ahead(starter, threads):
    def move_in(board):
        clock = Clock(Limits())
        clock.stop()
        return board.san(Searcher(starter, threads=threads).search(board, clock).move)

    assert move_in(played(chess.STARTING_FEN, "e4 e5 Qh5 Nc6 Bc4 Nf6")) == "Qxf7#"
    assert not move_in(played(chess.STARTING_FEN, "e4 e5 Qh5 Nc6")).startswith("Qx")


@pytest.mark.parametrize(
    ("seconds", "increment", "period"), [(1, 0, None), (60, 0, None), (2, 0.02, None), (0.5, 0.5, None), (10, 0, 40)]
)
def test_a_long_game_fits_the_clock(seconds, increment, period):
    """Every move takes a millisecond more than it means to, and each twentieth takes all that it may."""
    left = seconds
    for number in range(1, 161):
        to_go = period and period - (number - 1) % period
        limits = Limits(remaining=left, increment=increment, moves_to_go=to_go, move_number=number)
        target, most = _allowances(limits, DEFAULT_OVERHEAD)
        left -= 0.001 + (target if number % 20 else most)
        assert left > 0 and target <= most
        left += increment + seconds * (to_go == 1)


@pytest.mark.parametrize(
    ("fen", "mate", "least", "most"),
    [
        ("7k/8/8/8/3r3P/2K5/3B4/8 w", None, DECIDED, INFINITE),  # Kxd4, and the bishop covers the queening square
        ("k7/8/8/P7/3r4/2K5/3B4/8 w", None, 0, 0),  # it does not
        ("k6r/8/1K6/8/8/8/7R/1n6 w", 1, DECIDED, INFINITE),  # the tables' win does not hide the mate
    ],
)
def test_the_search_asks_the_tables_about_the_endings_that_it_reaches(data, handcrafted, fen, mate, least, most):
    tables, searcher = Tablebases(str(data / "syzygy")), Searcher(handcrafted)
    searcher.set_tablebases(tables.outcome, tables.most_men)
    result = searcher.search(chess.Board(fen), Limits(depth=6))
    assert result.tablebase_hits and result.best.mate == mate and least <= result.best.score <= most


def test_the_stopgap_sees_a_mate_and_a_hanging_queen():
    for fen, move in ((MATE_IN_ONE, "a1a8"), ("4k3/8/8/3q4/8/2N5/8/4K3 w - -", "c3d5")):
        assert fallback_search(chess.Board(fen), Clock(Limits(depth=2)), 30, lambda _: None, bool).move.uci() == move


def test_a_search_for_a_mate_that_is_not_there_still_gives_the_best_move(searcher):
    board = chess.Board("4k3/8/8/3q4/4P3/8/8/4K3 w")
    assert searcher.search(board, Limits(mate=2, nodes=20_000)).move.uci() == "e4d5"


def test_a_line_that_has_been_refuted_does_not_stay_among_the_best(frozen):
    board = chess.Board("rnbqkbnr/ppp1p2p/6p1/4Np1Q/2B1p3/8/PPPP1PPP/RNB1K2R b KQkq - 1 5")
    lines = Searcher(frozen, 1).search(board, Limits(depth=8), 4).variations
    assert {line.depth for line in lines} == {8} and "gxh5" not in [board.san(line.moves[0]) for line in lines]
