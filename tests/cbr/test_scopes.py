import contextlib

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st
from precedent.cbr.errors import InputError
from precedent.cbr.index.measuring import measure_boards
from precedent.cbr.scopes.features import FEATURE_NAMES, parse_feature
from precedent.cbr.scopes.grammar import holds, parse_test
from support import ISOLANI, random_game

ENDING = "7k/8/6KP/8/4B3/8/8/8 w - - 0 1"


def value(fen, name, us=chess.WHITE):
    return measure_boards([(chess.Board(fen), us)], [parse_feature(name)])[0, 0]


def passes(fen, text, us=chess.WHITE):
    return holds(parse_test(text).formula, lambda feature: measure_boards([(chess.Board(fen), us)], [feature]).item())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("us.pawns@d4", 1),
        ("us.pawns@c,e", 0),
        ("them.pawns@a-b,e6", 3),
        ("them.pawns@7@light", 3),
        ("us.isolated_pawns", 1),
        ("us.half_open_files", 1),
        ("open_files@c", 1),
        ("pawns", 12),
        ("pieces", 14),
        ("us.material", 37),
        ("phase", 24),
        ("king_distance", 7),
        ("us.king_distance@d4,a8", 3),
        ("us.king_distance@us.isolated_pawns", 3),
        ("us.pawns@us.king_zone", 3),
        ("us.to_move", 1),
        ("opposite_bishops", 0),
    ],
)
def test_feature_values(name, expected):
    assert value(ISOLANI, name) == expected


@pytest.mark.parametrize(
    ("fen", "name", "squares"),
    [
        ("7k/8/8/8/4P3/8/8/K7 w", "us.key_squares", "d6 e6 f6"),
        ("7k/8/8/4P3/8/8/8/K7 w", "us.key_squares", "d6 e6 f6 d7 e7 f7"),
        ("7k/8/8/8/P7/8/8/K7 w", "us.key_squares", "b7 b8"),
        ("7k/8/8/3p4/3P4/8/8/K7 w", "us.key_squares", "a5 b5 c5 e5 f5 g5"),
        ("7k/8/8/4p3/8/8/8/K7 w", "them.key_squares", "d3 e3 f3"),
        ("7k/8/8/5P2/8/8/8/K7 w", "us.short_side@1", "g1 h1"),
        ("7k/8/8/2P5/8/8/8/K7 w", "us.long_side@1", "d1 e1 f1 g1 h1"),
        ("7k/8/8/2P5/8/8/8/K7 w", "us.file_of_passed_pawns@1,8", "c1 c8"),
        ("7k/8/5R2/4K3/8/8/8/8 w", "them.king_box", "g7 h7 g8 h8"),
        ("7k/8/6R1/8/8/8/8/K7 w", "them.king_moves", "h7"),
    ],
)
def test_the_squares_that_endgame_books_speak_of(fen, name, squares):
    name, _, places = name.partition("@")
    features = [parse_feature(f"{name}@{square}" + f"@{places}" * bool(places)) for square in chess.SQUARE_NAMES]
    found = measure_boards([(chess.Board(fen), chess.WHITE)], features)[0]
    assert [square for square, count in zip(chess.SQUARE_NAMES, found, strict=True) if count] == squares.split()


def test_a_race_is_counted_with_the_move():
    names = ("us.queening_time", "them.king_time@us.queening_squares", "them.queening_time")
    assert [value("8/8/8/6k1/P7/8/8/7K w", name) for name in names] == [8, 13, 17]
    assert [value("8/8/8/6k1/8/8/P7/7K b", name) for name in names] == [11, 12, 16]


def test_black_is_measured_on_a_board_where_it_is_white():
    assert value(ISOLANI, "us.pawns@e3", chess.BLACK) == value(ISOLANI, "them.pawns@d5", chess.BLACK) == 1


def test_a_slow_feature_never_changes_when_a_piece_merely_moves():
    names = [f"{name}{place}" for name in FEATURE_NAMES for place in ("", "@light", "@a-d", "@them.attacks")]
    features = []
    for name in names:
        with contextlib.suppress(InputError):
            features += [parse_feature(name)] * parse_feature(name).slow
    boards = [board.copy(stack=1) for board in random_game(3)]
    values = measure_boards([(board, chess.WHITE) for board in boards], features)
    quiet = [n for n in range(1, len(boards)) if boards[n].halfmove_clock and boards[n].kings == boards[n - 1].kings]
    assert len(quiet) > 30
    assert all((values[n] == values[n - 1]).all() for n in quiet)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("KBP+ v K", True),
        ("KBPP+ v K", False),
        ("KBP*N* v KP*", True),
        ("KB v K", False),
        ("us.pawns > them.pawns", True),
        ("us.material - them.material >= 5", False),
        ("us.material = them.material + 4", True),
        ("0 < us.bishops@light", True),
        ("us.queens or us.rooks", False),
        ("not us.queens and (us.rooks or us.pawns@h6)", True),
        ("us.pawns@us.bishop_colour != 0", False),
        ("Us.Pawns @ g, h \u2265 1", True),
    ],
)
def test_the_grammar(text, expected):
    assert passes(ENDING, text) is expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("us.queen >= 1", "did you mean us.queens"),
        ("us.pawns@i9 = 1", "not a square"),
        ("us.pawns >=", "expected a feature or a number"),
        ("(us.pawns", r"expected '\)'"),
        ("us.pawns + us.rooks > 1", "not added"),
        ("1 = 1", "no feature"),
        ("phase@a = 1", "is a number"),
        ("us.pawns = 1.5", "cannot read"),
        ("us.pawns = 99999999999", "larger than"),
        ("(" * 500 + "phase" + ")" * 500, "nested"),
    ],
)
def test_mistakes_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_test(text)


@given(st.lists(st.sampled_from([*FEATURE_NAMES[:4], *"@()-+=<>,1 ", "not", "or", "and", "d4", "K v K"]), max_size=9))
def test_any_text_is_read_or_refused(words):
    try:
        assert parse_test(" ".join(words)).text == " ".join(words)
    except InputError as error:
        assert "in the test" in str(error)
