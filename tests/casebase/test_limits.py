"""Input past a limit is refused in little memory, and large input within the limits streams."""

import bz2
import gzip
import lzma
import tracemalloc
import zipfile

import pytest
import zstandard
from precedent.casebase.formats.zips import zip_bytes
from precedent.casebase.games.pgn import read_games, split_games
from precedent.casebase.loading import load_base
from precedent.cbr.errors import InputError
from support import ISOLANI, case_text, write_base

MEGABYTE = 1 << 20


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def refused(work, cause):
    def attempt():
        with pytest.raises(InputError, match=cause):
            work()

    assert peak_of(attempt) < 100 * MEGABYTE


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstandard.compress])
def test_a_compressed_line_without_end(tmp_path, compress):
    (tmp_path / "g.pgn").write_bytes(compress(b"a" * 2 * MEGABYTE) * 1000)
    refused(lambda: list(read_games(tmp_path / "g.pgn")), "longer than the limit")


@pytest.mark.parametrize("name", ["learned.npz", "x.precedent"])
def test_an_archive_that_unpacks_to_too_much(tmp_path, name):
    with zipfile.ZipFile(write_base(tmp_path) / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(7):
            archive.writestr(f"{number}.npy", bytes(10 * MEGABYTE))
    refused(lambda: load_base(tmp_path if name == "learned.npz" else tmp_path / name), "more than the limit")


@pytest.mark.parametrize("name", ["../escape.toml", "/escape.toml", "0/x/../../../escape.toml", "0/x/run.py"])
def test_a_pack_writes_nothing_but_a_base(tmp_path, name):
    (tmp_path / "x.precedent").write_bytes(
        zip_bytes({"pack.toml": b"format = 1\n", "0/x/base.toml": b"format = 1", name: b""})
    )
    refused(lambda: load_base(tmp_path / "x.precedent"), "not a packed base")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (case_text(when=["us.king"] * 201), "at most 200"),
        (case_text([ISOLANI] * 1001), "at most 1,000"),
        (case_text(when=["(" * 30 + "us.king" + ")" * 30]), "nested more than 20"),
        (case_text(when=["us.king or " * 2000 + "us.king"]), "longer than 20000"),
    ],
    ids=["tests", "positions", "nesting", "length"],
)
def test_a_case_past_a_limit(tmp_path, text, cause):
    refused(lambda: load_base(write_base(tmp_path, case=text)), cause)


def test_a_long_pgn_streams(tmp_path):
    game = b'[Event "' + b"x" * 20_000 + b'"]\n\n1. e4 {' + b"y" * 20_000 + b"} e5 *\n\n"
    (tmp_path / "g.pgn.gz").write_bytes(gzip.compress(game * 100) * 5)
    counts = []
    assert peak_of(lambda: counts.append(sum(1 for _ in split_games(tmp_path / "g.pgn.gz")))) < 2 * MEGABYTE
    assert counts == [500]
