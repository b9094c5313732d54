"""Files as people save and type them give the result of a clean file, or a message that names the cause."""

import io
import os
import time
import zipfile

import chess
import pytest
import zstandard
from precedent.casebase.games import pgn
from precedent.casebase.games.epd import parse_record, read_records
from precedent.casebase.games.streams import ENCODING_VARIABLE
from precedent.casebase.loading import load_base
from precedent.cbr.board.legality import read_fen, read_move, read_position
from precedent.cbr.errors import InputError
from precedent.tools.cli.group import precedent
from support import case_text, refusal, run, run_json, write_base

GAME = '[Event "x"]\n[White "{}"]\n[Black "Hale, Tom"]\n[Result "1-0"]\n\n1. e4 e5 2. Nf3 Nc6 1-0\n\n'
PLAIN = GAME.format("Reed, Ann")
ENDING = "4k3/4p3/8/8/8/8/4P3/4K3 w - - 0 1"
NAMES = [
    ("M\u00fcller, J\u00f6rg", "utf-8"),
    ("Pe\u00f1a, In\u00e9s", "cp1252"),
    ("S\u00f8rby, \u00c5se", "utf-8-sig"),
    ("\u0417\u0430\u0439\u0446\u0435\u0432\u0430, \u041c\u0430\u0440\u0438\u044f", "cp1251"),
    ("W\u0142odek, Pawe\u0142", "utf-8"),
    ("Y\u0131ld\u0131z, I\u015f\u0131k", "cp1254"),
    ("\u03a0\u03b1\u03c0\u03b1\u03ca\u03c9\u03ac\u03bd\u03bd\u03bf\u03c5", "cp1253"),
]


@pytest.fixture
def read(tmp_path):
    def games(content):
        (tmp_path / "g.pgn").write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(pgn.read_games(tmp_path / "g.pgn"))

    return games


@pytest.fixture
def notices(monkeypatch):
    said = []
    monkeypatch.setattr(pgn.NOTICES, "warning", said.append)
    return said


def moves_of(games):
    return [
        " ".join(w for w in g.board.root().variation_san(g.board.move_stack).split() if "." not in w) for g in games
    ]


@pytest.mark.parametrize("end", ["\n\n", "\r\n", ""])
def test_one_games_bytes_spoil_no_others(read, notices, end):
    # The padding puts games on both sides of the ends of the blocks in which a file is read.
    padding = (PLAIN.replace("e5", f"e5 {{{'x ' * 2000}}}").strip() + end).encode()
    games = [(GAME.format(name).strip() + end).encode(encoding) + padding for name, encoding in NAMES]
    assert [game.tags["White"] for game in read(b"".join(games) * 10)[::2]] == [name for name, _ in NAMES] * 10
    assert len(notices) == 4 and "Windows-1251" in notices[1] and "--encoding" in notices[1]


def test_the_notes_quote_samples_with_different_letters(read, notices):
    western = ["R\u00e9dei, Ren\u00e9", "M\u00fcller", "Pe\u00f1a", "Andr\u00e9", "G\u00f6tz", "L\u00e4mmle"]
    czech = GAME.format("Dvo\u0159\u00e1k, Ji\u0159\u00ed").encode("cp1250")
    read("".join(map(GAME.format, western)).encode("cp1252") + czech)
    said = " ".join(notices)
    assert "R\u00e9dei" in said and "Dvo\u00f8\u00e1k, Ji\u00f8\u00ed" in said and "Andr" not in said
    assert all(notice.count("[White") <= 3 for notice in notices)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (f"My best game\n\n{PLAIN}Lesson: castle early", [{0: ["{My best game}"], 4: ["{Lesson: castle early}"]}]),
        (f"{PLAIN.strip()} on time\nSad\n\nNext one\n{PLAIN}", [{4: ["{on time}", "{Sad}"]}, {0: ["{Next one}"]}]),
        (f"{PLAIN.strip()} (time) {PLAIN}", [{4: ["{(time)}"]}, {}]),
        ("1. e4\n% checked\ne5 * d4 d5", [{1: ["{checked}"]}, {}]),
        ("Two lines\ne4 e5\n\nd4 d5", [{0: ["{Two lines}"]}, {}]),
    ],
    ids=range(5),
)
def test_text_outside_a_game_is_kept_but_describes_no_position(read, text, kept):
    games = read(text)
    assert [game.notes for game in games] == kept
    assert not any(game.comment(ply) for game in games for ply in game.notes)


def test_one_positions_bytes_spoil_no_others(tmp_path):
    names = [each for each in NAMES if each[1] != "utf-8-sig"]
    (tmp_path / "p.epd").write_bytes(b"".join(f'{ENDING} id "{name}";\n'.encode(e) for name, e in names))
    assert [record.operations["id"] for record in read_records(tmp_path / "p.epd")] == [name for name, _ in names]


@pytest.mark.parametrize("encoding", ["cp1250", "iso-8859-2", "cp852"])
def test_a_named_code_page_is_for_what_is_not_unicode(tmp_path, encoding):
    names = ["W\u0142odek, Pawe\u0142", "Dvo\u0159\u00e1k, Ji\u0159\u00ed"]
    (tmp_path / "g.pgn").write_bytes(GAME.format(names[0]).encode(encoding) + GAME.format(names[1]).encode())
    assert not run("archive", "add", tmp_path / "g.pgn", "--archive", tmp_path / "a", "--encoding", encoding).stderr
    found = run_json("precedents", "1. e4", "--archive", tmp_path / "a")["precedents"]
    assert [each["white"] for each in found] == names and not os.environ[ENCODING_VARIABLE]
    assert "unknown encoding 'rot13'" in refusal("review", tmp_path / "g.pgn", "--encoding", "rot13")


@pytest.mark.parametrize("words", ["review", "report", "case import", "case add", "suite", "match", "label", "learn"])
def test_commands_that_read_games_take_an_encoding(words):
    command = precedent
    for word in words.split():
        command = command.get_command(None, word)
    assert [each.name for each in command.params].count("encoding") == 1


@pytest.mark.parametrize(
    "tags",
    [
        "[Event \u201cx\u201d]\n[FEN \u201c{}\u201d]",
        "[FEN \u201e{}\u201c]",
        "[FEN '{}']",
        "[fen {}]",
        '[FEN "{}]',
        '[FEN "{}"',
        '[FEN"{}"]',
        '[Time-Control "900+10"]\n[White Elo "2000"]\n[Round 1]\n[FEN "{}"]',
        '[FEN "{0}"]\n[SetUp "1"]\n[FEN "{0}"]',
        '[Event "x"]\n[FEN "{0}"]\n[Result "*"]\n[FEN "{0}"]\n[Result "*"]',
        '[White to move]\n[Event "x"]\n[White "Ann"]\n[FEN "{}"]',
        "A pawn ending\n{}",
    ],
)
def test_a_set_position_is_never_lost(read, tags):
    (game,) = read(f"{tags.format(ENDING)}\n\n1. e4 e5 2. Ke2 Ke7 *")
    assert (game.board.root().fen(), len(game.board.move_stack)) == (ENDING, 4)


@pytest.mark.parametrize(
    ("text", "moves", "results"),
    [
        (PLAIN.strip() * 3, ["e4 e5 Nf3 Nc6"] * 3, [1] * 3),
        (PLAIN.replace("\n", " ") * 2, ["e4 e5 Nf3 Nc6"] * 2, [1] * 2),
        (f"{PLAIN}The end{PLAIN}", ["e4 e5 Nf3 Nc6"] * 2, [1] * 2),
        (f"2024.03.05\n1. Reed - Hale\n{PLAIN}", ["e4 e5 Nf3 Nc6"], [1]),
        (PLAIN.replace("e5", 'e5 {see\n[Event organisers] [White "x"]}'), ["e4 e5 Nf3 Nc6"], [1]),
        ("1. e4 e5 2. Nf3 Nc6\n\n1. d4 d5 2. c4 Nf6", ["e4 e5 Nf3 Nc6", "d4 d5 c4 Nf6"], [None] * 2),
        ("1.e4 e5 1.d4 d5\n1. c4\n1. Nf3", ["e4 e5", "d4 d5", "c4", "Nf3"], [None] * 4),
        ("1. e4 1/2 - 1/2\n1. d4 1 \u2013 0", ["e4", "d4"], [0.5, 1]),
        ("e4 e5\n\nd4 d5", ["e4 e5", "d4 d5"], [None] * 2),
        ("1. e4 {x}\n1. ... e5 (\n1... c5) 2. Nf3\n\n2... Nc6", ["e4 e5 Nf3 Nc6"], [None]),
        ('[White "A"]\n[Black "bye"]\n\n[Event "x"]\n[White "B"]\n\n1. e4 *', ["", "e4"], [None] * 2),
        ('[Result "0-0"]\n\n0-0\n\n[Result "1-0"]\n\n1. d4 1-0', ["", "d4"], [None, 1]),
        ('[Result "0-0"]\n\n1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 0-0', ["e4 e5 Nf3 Nf6 Bc4 Bc5"], [None]),
        ('[Result "0-0"]\n\n1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. 0-0 0-0', ["e4 e5 Nf3 Nf6 Bc4 Bc5 O-O"], [None]),
        ("1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 0\u20130", ["e4 e5 Nf3 Nf6 Bc4 Bc5"], [None]),
        ("1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4.0-0 0-0", ["e4 e5 Nf3 Nf6 Bc4 Bc5 O-O O-O"], [None]),
        ("1. e4 e5 1:0\n1. d4 0.5-0.5\n1. c4 0\u20141\n1. f4 0-1/2", ["e4 e5", "d4", "c4", "f4"], [1, 0.5, 0, None]),
    ],
    ids=range(17),
)
def test_where_games_begin_and_end(read, capsys, text, moves, results):
    games = read(text)
    assert (moves_of(games), [game.result for game in games]) == (moves, results)
    assert "skipped" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f'[Event "x"]\n[FEN "{ENDING}"]\n[FEN "{chess.STARTING_FEN}"]\n\n1. e4 *', "FEN tag is given twice"),
        ('[Event "x 1. e4 e5 *', "Event tag on line 1 is never closed"),
        ("1. e4 e5 2. Nf3 Nc6\n\n2. Bc4 Bc5", "line 3 its move numbers go back"),
        ("".join(f'[T{n} "{"x" * 50_000}"]\n' for n in range(3)) + "1. e4 *", "limit of 100,000 bytes"),
        ("1. e4 e5 2. Ke4 Nc6 1-0", "'Ke4' is illegal"),
        ("1. e4 e5 2. Ke4 *", "'Ke4' is illegal"),
        ("1. e4 \u04355 *", "cyrillic small letter ie"),
    ],
    ids=range(7),
)
def test_what_is_ambiguous_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("unit", ['[a "x] 1 ', "[Event x]", '[a"x]', "1. ", " "])
def test_a_long_line_of_broken_tags_takes_linear_time(tmp_path, unit):
    (tmp_path / "g.pgn").write_text(f"\u00e9{unit * 15_000}", encoding="utf-8")
    (tmp_path / "h.pgn").write_text(unit * 15_000)
    start = time.process_time()
    assert all(pgn.count_games(tmp_path / name, 10**6) <= 15_000 for name in ("g.pgn", "h.pgn"))
    assert time.process_time() - start < 3


def test_an_electronic_boards_signal_is_no_move(read, notices):
    (game,) = read("1. e4 e5 2. Nf3 Nc6 3. Ke4 {agreed} Ke5 1/2-1/2")
    assert (moves_of([game]), game.result) == (["e4 e5 Nf3 Nc6"], 0.5)
    assert game.comment(4) == "agreed The board also recorded Ke4 Ke5"
    assert "g.pgn, game 1 (line 1): the illegal Ke4 Ke5" in notices[0]


@pytest.mark.parametrize(
    ("ranks", "written", "held", "chess960"),
    [
        (("r3k2r", "R5K1"), "HQkq", "kq", False),
        (("r3k2r", "R5K1"), "HAha", "kq", False),
        (("r3k2r", "R5K1"), "Akq", "kq", False),
        (("r5k1", "R5K1"), "HQkq", "-", False),
        (("r3k2r", "R3K2R"), "HAha", "KQkq", False),
        (("r5k1", "R5K1"), "Aa", "Qq", True),
        (("1r2k1r1", "1R2K3"), "GBgb", "Qkq", True),
        (("rr2k3", "RR2K3"), "Bq", "Bq", True),
    ],
)
def test_a_stale_castling_right_does_not_make_chess960(ranks, written, held, chess960):
    board = read_fen(f"{ranks[0]}/pppppppp/8/8/8/8/PPPPPPPP/{ranks[1]} w {written} - 0 1")
    assert (board.castling_xfen(), board.chess960) == (held, chess960)


def test_zstandard_with_a_long_window(read):
    packer = zstandard.ZstdCompressor(
        compression_params=zstandard.ZstdCompressionParameters(window_log=28, hash_log=10)
    )
    stream = packer.compressobj()
    content = stream.compress(PLAIN.encode()) + stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK) + stream.flush()
    assert zstandard.get_frame_parameters(content).window_size == 1 << 28
    assert moves_of(read(content)) == ["e4 e5 Nf3 Nc6"]


def test_a_zip_with_a_picture_beside_its_games(read, notices):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in (("cover.png", b"\x89PNG\0\0\1"), ("a/ONE.PGN", PLAIN), ("two.txt", PLAIN)):
            archive.writestr(name, member)
    assert len(read(content.getvalue())) == 2 and "passed over cover.png" in notices[0]


def test_dashes_and_spaces_that_can_mean_only_one_thing_are_read():
    typed = ENDING.replace("-", "\u2013").replace(" ", "\u00a0")
    record = parse_record(f"{typed} ce \u221235; id \u201ca \u2013 b; c\u201d; c9 \u201c1\u20130\u201d;", 1)
    assert read_position(typed).fen() == record.board.fen() == ENDING
    assert (record.operations["ce"], record.operations["id"], record.result) == ("-35", "a \u2013 b; c", 1)
    assert read_position("1.\u00a0e2\u2013e4 1\u2026e5 1/2\u20131/2").ply() == 2


@pytest.mark.parametrize(
    ("work", "name"),
    [
        (lambda: read_fen(ENDING.replace("w", "w\u200b")), "zero width space"),
        (lambda: read_move(chess.Board(), "\u2013nodes"), "en dash"),
        (lambda: parse_record(ENDING.replace("w", "w\u200b"), 1), "zero width space"),
    ],
)
def test_a_character_that_spoils_a_position_is_named(work, name):
    with pytest.raises(InputError, match=name):
        work()


@pytest.mark.parametrize(
    ("parts", "name"),
    [
        ({"head": "bonus\u00a0= 20"}, "no-break space"),
        ({"head": "bonus = \u201320"}, "en dash"),
        ({"head": 'bonus = "\u201320"'}, "en dash"),
        ({"head": "title = \u201cx\u201d"}, "left double quotation mark"),
        ({"when": ["us.pawns@a\u2013d"]}, "en dash"),
        ({"when": ["us.pawns \u2013 them.pawns > 0"]}, "en dash"),
        ({"body": '[us]\n"king\u2013attack" = "120%"'}, "en dash"),
    ],
)
def test_a_character_that_spoils_a_case_is_named(tmp_path, parts, name):
    (write_base(tmp_path) / "cases" / "case.toml").write_text(case_text(**parts), encoding="utf-8")
    with pytest.raises(InputError, match=rf"case\.toml.*line \d.*{name} \(U\+"):
        load_base(tmp_path)
