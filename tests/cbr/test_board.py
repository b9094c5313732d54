import chess
import pytest
from precedent.cbr.board.convert import from_move, legal_moves, perft, to_move, to_position
from precedent.cbr.board.exchange import see_at_least
from precedent.cbr.board.legality import read_fen, read_position
from precedent.cbr.board.moves import is_legal, is_possible, make_move
from precedent.cbr.board.position import Position
from precedent.cbr.errors import InputError
from support import MOST_MOVES, random_game


@pytest.mark.parametrize(("file", "count"), [("standard.epd", 128), ("chess960.epd", 960)])
def test_perft_to_depth_four(data, file, count):
    lines = (data / "perft" / file).read_text().strip().splitlines()
    for line in lines:
        fen, *answers = line.split(";")
        for depth, leaves in (map(int, answer.strip("D ").split()) for answer in answers):
            if depth <= 4:
                assert perft(read_fen(fen), depth) == leaves, line
    assert len(lines) == count


@pytest.mark.parametrize("seed", range(30))
def test_moves_and_keys_agree_with_python_chess(seed):
    position, former = None, None
    for board in random_game(seed, chess.Board.from_chess960_pos(seed * 31) if seed % 2 else None):
        fresh = to_position(board)
        if former:
            child = Position()
            make_move(position, from_move(former, board.peek()), child)
            assert bytes(child) == bytes(fresh), board.fen()
        found = [to_move(move, board.chess960).uci() for move in legal_moves(fresh)]
        assert sorted(found) == sorted(move.uci() for move in board.legal_moves), board.fen()
        position, former = fresh, board.copy(stack=False)


@pytest.mark.parametrize(
    "fen",
    [
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -",
        "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -",
        "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ -",
        "8/8/8/2k5/3Pp3/8/8/4K3 b - d3",
    ],
)
def test_no_stray_number_passes_for_a_move(fen):
    position = to_position(chess.Board(fen))
    accepted = [move for move in range(1 << 16) if is_possible(position, move) and is_legal(position, move)]
    assert accepted == sorted(legal_moves(position))


def test_the_position_with_most_moves():
    assert perft(chess.Board(MOST_MOVES), 1) == 218


def test_en_passant_is_hashed_only_when_the_capture_is_legal():
    def keys(placement):
        return [to_position(chess.Board(f"{placement} w - {square}")).key for square in ("d6", "-")]

    assert len(set(keys("4k3/8/8/K2pP2r/8/8/8/8"))) == 1
    assert len(set(keys("4k3/8/8/K2pP3/8/8/8/8"))) == 2


@pytest.mark.parametrize(
    ("fen", "move", "gain"),
    [
        ("4k3/8/8/3p4/8/8/3R4/4K3 w", "d2d5", 100),
        ("4k3/8/4p3/3p4/8/8/3R4/4K3 w", "d2d5", -400),
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w", "d2d5", 100),
        ("8/8/4k3/3p4/8/8/3R4/3RK3 w", "d2d5", 100),
        ("4k3/8/4p3/8/8/2N5/8/4K3 w", "c3d5", -320),
    ],
)
def test_static_exchange(fen, move, gain):
    board = chess.Board(fen)
    position, number = to_position(board), from_move(board, chess.Move.from_uci(move))
    assert see_at_least(position, number, gain)
    assert not see_at_least(position, number, gain + 1)


@pytest.mark.parametrize(
    ("text", "fen"),
    [
        ("4k3/8/8/8/8/8/8/4K2R w KQkq e6", "4k3/8/8/8/8/8/8/4K2R w K - 0 1"),
        (' "4k3/8/8/8/8/8/8/4K3  b  -  -  3  9" ', "4k3/8/8/8/8/8/8/4K3 b - - 3 9"),
        ("startpos", chess.STARTING_FEN),
        ("1. e4 c5 2.\u2658f3", "rnbqkbnr/pp1ppppp/8/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 1 2"),
    ],
)
def test_positions_as_people_write_them(text, fen):
    assert read_position(text).fen() == fen


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("8/8/8/8/8/8/8/4K3 w - -", "Black has no king"),
        ("4k3/8/8/8/8/8/8/K3R3 w - -", "not to move is in check"),
        ("P3k3/8/8/8/8/8/8/4K3 w - -", "first or last rank"),
        ("4k3/8/8/8/8/P7/PPPPPPPP/4K3 w - -", "more than 8 pawns"),
        ("4k3/8/8/8/8/8/8/4K3", "side to move"),
        ("1. e4 e5 2. Sf3", "'Sf3' is not a move"),
        ("1. e5", "'e5' is illegal"),
        ("1. e4 --", "null move"),
    ],
)
def test_impossible_positions_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_position(text)
