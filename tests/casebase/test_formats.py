import bz2
import gzip
import io
import lzma
import zipfile
from functools import partial

import chess
import chess.pgn
import pytest
import zstandard
from precedent.casebase.games.epd import parse_record, read_records
from precedent.casebase.games.pgn import read_games
from precedent.casebase.games.positions import read_openings
from precedent.cbr.errors import InputError
from precedent.tools.matches.suites import read_suite

GAME = '[Event "x"]\n[White "R\u00e9ti"]\n[Result "1-0"]\n\n1. e4 e5 2. Nf3 Nc6 1-0\n\n'
MOVES = ["e2e4", "e7e5", "g1f3", "b8c6"]


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("games.pgn", content)
        file.writestr("__MACOSX/._games.pgn", b"\0\5")
    return archive.getvalue()


PACKERS = [gzip.compress, lzma.compress, bz2.compress, zstandard.compress, zipped]


def read(tmp_path, content):
    (tmp_path / "games.pgn").write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_games(tmp_path / "games.pgn"))


@pytest.mark.parametrize(
    "content",
    [
        *(pack((GAME * 2).encode()) for pack in PACKERS),
        zstandard.compress(GAME.encode()) * 2,
        *((GAME * 2).encode(encoding) for encoding in ("latin-1", "utf-16", "utf-16-le")),
        GAME.encode("utf-8-sig") * 2,
        *((GAME * 2).replace("\n", end) for end in ("\r\n", "\r", "\n\n", " \n")),
        "My best games\n\n" + GAME + "Round 2\n" + GAME,
        (GAME * 2).replace("\n\n", "\n").replace(" 1-0", ""),
        (GAME * 2).replace("e5", "{a note\n\n[%clk 1] (} 1...e5!? $1 (1... c5 {)} (1... e6)) ; rest\n"),
        (GAME * 2).replace("Nf3 Nc6", "\u2658f3 +/= \u265ec6"),
    ],
    ids=range(18),
)
def test_pgn_as_people_save_it(tmp_path, content):
    games = read(tmp_path, content)
    assert [([move.uci() for move in game.board.move_stack], game.result) for game in games] == [(MOVES, 1)] * 2
    assert games[0].tags["White"] == "R\u00e9ti"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Nf3 Nc6", "Sf3 Sc6", "'Sf3' is not a move"),
        ("Nf3", "Nf4", "'Nf4' is illegal"),
        ("Nf3", "--", "null move"),
        ("Nf3", "{ Nf3", "comment is never closed"),
        ('[Result "1-0"]', '[Variant "Atomic"]', "variant 'Atomic'"),
    ],
)
def test_a_bad_game_is_reported_and_the_rest_are_read(tmp_path, capsys, old, new, cause):
    assert len(read(tmp_path, GAME + GAME.replace(old, new) + GAME)) == 2
    report = capsys.readouterr().err
    assert "game 2 (line 7)" in report and cause in report and "skipped 1 of 3" in report


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *((pack((GAME * 2).encode())[:-9], "damaged") for pack in PACKERS),
        ("", "no readable games"),
        ("Dear Ann,\nthe games follow.\n", "no readable games"),
        (gzip.compress(b"x" * 20_000_000), "longer than the limit"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\x02IHDR", "not a text file"),
    ],
    ids=range(9),
)
def test_a_file_that_is_no_pgn_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


WILD_REFUSALS = {
    "anastasian-lewis": "null move",
    "antichess-programfox": "variant 'Antichess'",
    "backslash-in-tag": "null move",
    "pgn-extract-allownullmoves": "null move",
    "pgn-extract-nested-comment": "cannot be nested",
    "saturs-jannlee-zh-lichess": "variant 'Crazyhouse'",
}


def test_every_wild_file_is_read_or_refused_with_its_cause(data):
    for path in (data / "wild").glob("*.pgn"):
        if path.stem in WILD_REFUSALS:
            with pytest.raises(InputError, match=WILD_REFUSALS[path.stem]):
                list(read_games(path))
            continue
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            theirs = [game.end().board().fen() for game in iter(partial(chess.pgn.read_game, file), None)]
        if path.stem == "lichess-broadcast":  # python-chess runs its games together, since they have no moves
            theirs *= 45
        assert [game.board.fen() for game in read_games(path)] == theirs, path.name
    counts = {path.stem: len(list(read_records(path))) for path in (data / "wild").glob("*.epd")}
    assert counts == {"mixed": 262, "fortresses": 166}  # three more have too many men


def test_epd_with_counters_results_and_awkward_operands():
    record = parse_record('4k3/8/8/8/8/8/8/R3K3 w - - 7 30 bm Ra8 + Kd2; id "a; b"; c9 "1/2-1/2"', 1)
    assert (record.board.halfmove_clock, record.operations["id"], record.result) == (7, "a; b", 0.5)
    assert [move.uci() for move in record.moves("bm")] == ["a1a8", "e1d2"]
    assert parse_record("4k3/8/8/8/8/8/8/R3K3 w - - 0 1 [1.0]", 1).result == 1


@pytest.mark.parametrize(("name", "count", "themes"), [("wac", 300, 1), ("sts-v3", 1500, 15), ("bratko-kopec", 24, 1)])
def test_the_public_suites_are_read_whole(data, name, count, themes):
    problems, skipped = read_suite(data / "suites" / f"{name}.epd")
    assert (len(problems), skipped, len({problem.theme for problem in problems})) == (count, 0, themes)


@pytest.mark.parametrize("name", ["openings/UHO_4060_v4.epd.xz", "openings/performance.bin", "games/Morphy.pgn"])
def test_openings_are_different_seeded_and_extend_one_another(data, name):
    few, more, other = ([b.epd() for b in read_openings(data / name, n, seed)] for n, seed in ((5, 1), (9, 1), (5, 2)))
    assert few == more[:5] != other
    assert len(set(more)) == 9


def test_a_compressed_book_and_a_false_one(tmp_path, data):
    book = data / "openings" / "performance.bin"
    (tmp_path / "book.bin.gz").write_bytes(gzip.compress(book.read_bytes()))
    assert read_openings(tmp_path / "book.bin.gz", 1, 1) == read_openings(book, 1, 1)
    (tmp_path / "false.bin").write_bytes(b"this is no book at all, only 32.")
    with pytest.raises(InputError, match="not a Polyglot book"):
        read_openings(tmp_path / "false.bin", 1, 1)
