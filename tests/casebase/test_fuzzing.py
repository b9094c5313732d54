"""Mangled input may be refused, but only with `InputError`; what is accepted must be safe to search."""

import contextlib
import shutil
from dataclasses import replace

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st
from precedent.casebase.editing.drafting import Draft, changed_text
from precedent.casebase.formats.zips import read_zip, zip_bytes
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.cases.case import Case
from precedent.cbr.errors import InputError
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.explanation import explain
from precedent.cbr.index.own_positions import failed_tests
from precedent.cbr.scopes.features import BROAD_FEATURES, FILE_FEATURES
from precedent.cbr.scopes.grammar import parse_test
from precedent.engine.clock import Limits
from precedent.engine.searcher import Searcher
from precedent.tools.authoring.importing import read_finds
from precedent.tools.reports.bases import case_report
from support import ISOLANI, STORED, Client

PIECES = [
    b"",
    b"\n",
    b'"',
    b"[",
    b"]",
    b"{",
    b"}",
    b"(",
    b"=",
    b".",
    b"-",
    b"0",
    b"99999999999999999999",
    b"1e999",
    b"nan",
    b"true",
]
PIECES += [b"[]", b"{}", b"[[1]]", b"%", b"@", b" or ", b"not ", b"\0", b"\xff", b"\\u0000", b"../", b"us", b"them."]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES) | st.binary(max_size=3)),
    min_size=1,
    max_size=3,
)
TEXTS = ["base.toml", "scopes.toml", "cases/full.toml", "functions/brisk.toml"]


def mangled(content, edits, keep_length=False):
    for share, length, piece in edits:
        place = int(share * len(content))
        content = content[:place] + piece + content[place + (len(piece) if keep_length else length) :]
    return content


def use(place):
    with contextlib.suppress(InputError):
        base, board = load_base(place), chess.Board(ISOLANI)
        for retrieval in ("tree", "nearest"):
            evaluator = Evaluator(base, retrieval)
            assert abs(explain(evaluator, board).score) <= 20_000
            assert Searcher(evaluator, 0.1).search(board, Limits(nodes=200)).move in board.legal_moves
        assert all(case_report(base, case).summary for case in base.cases)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return shutil.copytree(STORED, tmp_path_factory.mktemp("fuzz") / "stored")


@given(name=st.sampled_from(TEXTS), edits=EDITS)
def test_the_text_of_a_base(scratch, name, edits):
    for each in TEXTS:
        content = (STORED / "authored" / each).read_bytes()
        (scratch / "authored" / each).write_bytes(mangled(content, edits) if each == name else content)
    use(scratch / "authored")


@pytest.mark.parametrize("sample", [path.parent.name for path in sorted(STORED.glob("*/learned.npz"))])
@given(data=st.data(), edits=EDITS)
def test_the_arrays_of_a_learned_base(scratch, sample, data, edits):
    original = STORED / sample / "learned.npz"
    files = read_zip(original)
    name = data.draw(st.sampled_from([*files, ""]))
    changed = zip_bytes(files | {name: mangled(files[name], edits, True)}, False) if name else None
    (scratch / sample / "learned.npz").write_bytes(changed or mangled(original.read_bytes(), edits, True))
    use(scratch / sample)


@given(edits=EDITS)
def test_a_pack(scratch, edits):
    (scratch / "x.precedent").write_bytes(mangled((STORED / "packed.precedent").read_bytes(), edits, True))
    use(scratch / "x.precedent")


@given(edits=EDITS, key=st.sampled_from(["us.mobility", "us.material.pawn", "us.knight@e5", "them.knight@d5", "scale"]))
def test_editing_a_mangled_case(edits, key):
    text = mangled((STORED / "authored" / "cases" / "full.toml").read_bytes(), edits).decode(errors="replace")
    with contextlib.suppress(InputError):
        assert "77" in changed_text(text, Draft({"title": "x"}, {key: "77"}, {"extend": []}, (), ["startpos"]))


@given(name=st.sampled_from(["game.pgn", "positions.epd"]), edits=EDITS)
def test_games_and_positions(scratch, name, edits):
    (scratch / name).write_bytes(mangled((STORED / name).read_bytes(), edits))
    with contextlib.suppress(InputError):
        assert all(find.board.king(chess.WHITE) is not None for find in read_finds(scratch / name))


FEATURES = st.sampled_from([*BROAD_FEATURES, *FILE_FEATURES, "us.to_move", "them.pieces@1-4", "king_distance"])
COMPARISONS = st.builds(
    "{} {} {}".format, FEATURES, st.sampled_from(["=", "!=", "<", ">="]), st.integers(-1, 4) | FEATURES
)
TESTS = COMPARISONS | st.builds("not ({} or {})".format, COMPARISONS, COMPARISONS)
BOARDS = ordinary_positions()[:6]


@given(scopes=st.lists(st.lists(TESTS, min_size=1, max_size=3), min_size=1, max_size=20))
def test_the_index_of_any_scopes_agrees_with_scanning_them(handcrafted, scopes):
    cases = [Case(str(n), (BOARDS[0],), when=tuple(map(parse_test, tests))) for n, tests in enumerate(scopes)]
    evaluator = Evaluator(replace(handcrafted.base, cases=tuple(cases)))
    for board in BOARDS:
        failures = failed_tests(cases, [(board, chess.WHITE)] * len(cases))
        expected = [case.name for case, (failed,) in zip(cases, failures, strict=True) if not failed]
        assert [match.case.name for match in evaluator.matches(board) if match.us] == expected


@pytest.fixture(scope="module")
def engine():
    client = Client()
    yield client
    client.close()


STARTS = [
    "go",
    "position",
    "position startpos moves",
    f"position fen {ISOLANI}",
    "position fen",
    "setoption name",
    "ponderhit",
    "",
]
WORDS = (
    "depth nodes movetime wtime btime movestogo mate searchmoves ponder infinite moves value MultiPV Contempt UCI_Elo"
)
WORDS += (
    " UCI_Chess960 true e2e4 e1g1 e7e8q 0000 0 1 3 -1 1e9 99999999999999999999999 nan w KQkq 8/8/8/8/8/8/8/8 \u0663"
)
LINES = st.builds(
    lambda start, words: " ".join([start, *words]),
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(WORDS.split()), max_size=6),
)


@given(lines=st.lists(LINES | st.binary(max_size=20), max_size=4))
def test_the_engine_answers_after_any_lines(engine, lines):
    engine.send(*lines, "stop", "setoption name UCI_Chess960 value false", "position fen 7k/8/8/8/8/8/7P/K7 w - - 0 1")
    engine.send("go depth 1 searchmoves h2h3")
    said = engine.until("bestmove h2h3")
    assert engine.errors == [] and not any("internal error" in line for line in said)
