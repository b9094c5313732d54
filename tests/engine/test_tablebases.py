import random

import chess
import pytest
from precedent.engine.tablebases import Tablebases
from support import run

ROOK = "8/8/8/4k3/8/8/8/K6R w"
PROMOTING = "8/6P1/8/3k4/8/8/1B6/K7 w"


@pytest.fixture
def tables(data):
    return Tablebases(str(data / "syzygy"))


def linked(data, folder, pattern="*", without="none"):
    for path in (data / "syzygy").glob(pattern):
        if not path.name.startswith(without):
            (folder / path.name).symlink_to(path)
    return folder


def test_results_without_distances_are_used_where_they_are_sure(data, tmp_path):
    tables = Tablebases(str(linked(data, tmp_path, "*.rtbw")))
    verdict = tables.verdict(chess.Board("8/4p3/8/8/8/8/6PK/2k5 w"))
    assert (verdict.safe, verdict.outcome) == ([chess.Move.from_uci("h2g3")], 1)
    assert [tables.outcome(chess.Board(f"{ROOK} - - {clock} 80")) for clock in (0, 90)] == [1, None]


def test_a_move_to_a_missing_table_is_left_to_the_search(data, tmp_path):
    tables, board = Tablebases(str(linked(data, tmp_path, without="KQBvK."))), chess.Board(PROMOTING)
    verdict = tables.verdict(board)
    assert verdict.outcome == 1 and verdict.unknown == [board.parse_san("g8=Q+")]
    assert board.parse_san("g8=Q+") in verdict.safe
    assert tables.best_moves(board) is None


def test_tables_in_a_hurry_keep_the_win_and_give_no_distances(tables):
    board = chess.Board("8/8/3rk3/8/8/4K3/8/5Q2 w")
    hasty = tables.verdict(board, hurried=lambda: True)
    assert hasty.outcome == 1 and board.parse_san("Qf5+") not in hasty.safe
    assert not any(merit.plies for merit in hasty.merits.values())
    assert set(tables.verdict(board).safe) <= set(hasty.safe)


def test_no_table_move_lets_the_loser_claim_a_draw(tables):
    board = chess.Board(ROOK)
    for move in ["Rh2", "Kd5", "Rh1", "Ke5", "Rh2", "Kd5", "Rh1", "Ke5"]:
        board.push_san(move)
    verdict = tables.verdict(board)
    assert verdict.outcome == 1 and board.parse_san("Rh2") not in verdict.safe
    assert len(tables.verdict(board.root()).safe) > len(verdict.safe)


@pytest.mark.parametrize(("clock", "outcome"), [(0, 1), (60, 1), (90, 0)])
def test_a_win_that_takes_past_the_fiftieth_move_is_a_draw(tables, clock, outcome):
    assert tables.outcome(chess.Board(f"{ROOK} - - {clock} 80")) == outcome


@pytest.mark.parametrize(("clock", "sure", "verdict"), [(66, -1, -1), (67, None, 0)])
def test_a_distance_may_be_one_ply_short(tables, clock, sure, verdict):
    board = chess.Board(f"5B2/8/6k1/8/8/7K/4B3/8 b - - {clock} 1")
    assert (tables.outcome(board), tables.verdict(board).outcome) == (sure, verdict)
    while not (board.is_checkmate() or board.is_fifty_moves()):
        board.push(tables.verdict(board).perfect[0])
    assert board.is_checkmate() == (verdict == -1)


@pytest.mark.parametrize("name", ["KQvK.rtbw", "KQvK.rtbz", "KPvK.rtbw"])
def test_no_damage_raises_hangs_or_gives_an_impossible_outcome(data, tmp_path, name):
    linked(data, tmp_path, "K?vK.*", without=name)
    sound, chance = (data / "syzygy" / name).read_bytes(), random.Random(1)
    board = chess.Board(f"8/8/8/4k3/8/8/1{name[1]}6/K7 w - - 3 9")
    for place in range(4, 64):
        (tmp_path / name).write_bytes(sound[:place] + chance.randbytes(1) + sound[place + 1 :])
        assert Tablebases(str(tmp_path)).outcome(board) in (1, 0, -1, None)


def test_a_table_that_disagrees_with_itself_is_not_used_again(data, tmp_path):
    sound = (data / "syzygy" / "KQvK.rtbw").read_bytes()
    linked(data, tmp_path, "K?vK.*", without="KQvK.rtbw")
    (tmp_path / "KQvK.rtbw").write_bytes(sound[:11] + bytes([2]) + sound[12:])  # White to move always draws
    tables, board = Tablebases(str(tmp_path)), chess.Board("8/8/8/4k3/8/8/1Q6/K7 b")
    assert tables.verdict(board) is None and tables.outcome(board) is None
    assert tables.outcome(chess.Board(ROOK)) == 1


def test_a_damaged_table_is_reported(data, tmp_path):
    (linked(data, tmp_path, without="KRvK.rtbw") / "KRvK.rtbw").write_bytes(bytes(80))
    (tmp_path / "g.pgn").write_text(f'[FEN "{ROOK}"]\n\n1. Rh4 *')
    assert "KRvK" in run("review", tmp_path / "g.pgn", "--syzygy", tmp_path, "--nodes", 10).stderr
