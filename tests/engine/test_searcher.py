import gc
import weakref

import chess
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.clock import Clock, Limits
from precedent.engine.fallback import fallback_search
from precedent.engine.searcher import Searcher


def test_a_forced_move_gets_a_short_search_and_so_a_true_score(handcrafted, monkeypatch):
    searcher, board = Searcher(handcrafted), chess.Board("6k1/6p1/8/7Q/8/8/qr4PP/7K w - - 0 1")
    board.push_san("Qe8+")
    # Time is counted in nodes, so that a busy machine changes nothing.
    monkeypatch.setattr(Clock, "elapsed", property(lambda _: searcher.nodes / 500_000))
    monkeypatch.setattr(Clock, "_watch", lambda _: None)
    result = searcher.search(board, Limits(remaining=600))
    assert result.best.score == 0 and result.nodes < 500_000


def test_the_python_search_looks_before_it_moves_even_with_no_time():
    board, clock = chess.Board("4k3/8/4p3/3p4/8/8/8/3QK3 w"), Clock(Limits())
    clock.stop()
    result = fallback_search(board, clock, 0, lambda _: None, bool)
    assert board.san(result.move) != "Qxd5" and result.best.depth == 1


def test_a_base_that_has_been_replaced_is_freed_without_the_collector(handcrafted):
    searcher = Searcher(Evaluator(load_base("starter")), threads=2)
    searcher.search(chess.Board(), Limits(depth=3))
    former = [weakref.ref(part) for part in (searcher.evaluator.compiled, searcher.evaluator.state)]
    gc.disable()
    try:
        searcher.set_evaluator(handcrafted)
        assert [part() for part in former] == [None, None]
    finally:
        gc.enable()
