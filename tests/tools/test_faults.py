"""Faults that were once met, each with its right value."""

import json
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import chess
import chess.polyglot
import pytest
import zstandard
from precedent.casebase.formats.text import decode
from precedent.casebase.formats.zips import zip_bytes
from precedent.casebase.games import epd, pgn
from precedent.casebase.loading import load_base
from precedent.cbr.board.convert import to_position
from precedent.cbr.board.legality import read_move, read_position
from precedent.cbr.board.moves import make_null_move
from precedent.cbr.board.position import Position
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.native import entry
from precedent.engine.clock import Limits
from precedent.engine.levels import reply
from precedent.engine.results import Variation
from precedent.engine.searcher import Searcher
from precedent.tools.matches.openings import from_file
from precedent.tools.system.processes import OWN_COMMAND
from support import (
    ISOLANI,
    Client,
    case_text,
    evaluator_for,
    mock_engine,
    refusal,
    run,
    run_json,
    wait_until,
    write_base,
)

SHUFFLED = "nrbbqkrn/pppppppp/8/8/8/8/PPPPPPPP/NRBBQKRN w KQkq -"


@pytest.fixture
def searcher():
    return Searcher(Evaluator(load_base("standard")))


@pytest.fixture
def client():
    own = Client()
    yield own
    own.process.kill()


def test_quiescence_never_drops_a_free_promotion(searcher):
    searcher.search(chess.Board("6k1/5ppp/8/8/8/8/p4PPP/2R3K1 b"), Limits(nodes=200_000))
    assert str(searcher.search(chess.Board("6k1/5p1p/6p1/2n5/8/7P/p4KP1/2R5 w"), Limits(depth=1)).move) != "c1c5"


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_an_attacked_queen_may_retreat(searcher, depth):
    assert abs(searcher.search(read_position("1. e4 e5 2. Bc4 Nc6 3. Qh5"), Limits(depth=depth)).best.score) < 150


def test_no_case_can_win_a_dead_draw(tmp_path):
    board = chess.Board("8/8/4k3/8/8/2B5/4K3/8 w")
    evaluator = evaluator_for(tmp_path, keen=case_text(board.fen(), ["us.bishops"], head="bonus = 50"))
    assert evaluator.score(board) == 0 and abs(Searcher(evaluator).search(board, Limits(depth=5)).best.score) <= 1


@pytest.mark.parametrize("nodes", range(3000, 30_000, 3100))
def test_the_last_lines_come_sorted(searcher, nodes):
    scores = [line.score for line in searcher.search(chess.Board(), Limits(nodes=nodes), 6).variations]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(("fen", "elo"), [("8/8/8/4k3/8/8/8/K6Q w", 800), ("8/8/8/4k3/8/8/8/K6R w", 1200)])
def test_a_weak_level_still_gives_the_elementary_mates(searcher, fen, elo):
    board = chess.Board(fen)
    while not board.is_game_over(claim_draw=True):
        board.push(reply(board, searcher, Limits(nodes=20_000), elo if board.turn else None))
    assert board.is_checkmate()


def test_with_tables_the_search_still_mates_and_review_agrees(client, data, tmp_path):
    client.ask(f"setoption name SyzygyPath value {data / 'syzygy'}")
    board = chess.Board("7k/8/8/4R1Q1/K7/8/8/8 w")
    for _ in range(3):
        board.push_uci(client.go(f"fen {board.fen()}", "nodes 20000")[-1].split()[1])
    assert board.is_checkmate()
    (tmp_path / "g.pgn").write_text(
        f'[FEN "{board.root().fen()}"]\n\n{board.root().variation_san(board.move_stack)} 1-0'
    )
    assert (
        run_json("review", tmp_path / "g.pgn", "--syzygy", data / "syzygy", "--nodes", 5000)["white"]["suboptimal"] == 0
    )


@entry
def pass_the_move(position: Position, child: Position) -> None:
    make_null_move(position, child)


def test_a_null_move_keeps_the_fifty_move_count():
    child = Position()
    pass_the_move(to_position(chess.Board(ISOLANI.replace("0 10", "40 60"))), child)
    assert (child.side, child.fifty) == (1, 40)


def test_a_helpers_line_is_played_if_it_is_deeper_and_better(searcher, monkeypatch):
    move = chess.Move.from_uci("a2a3")
    searcher.set_threads(2)
    for depth, score, taken in ((9, 300, True), (9, -300, False), (1, 300, False)):
        lines = [(0, Variation((move,), score, depth))]
        monkeypatch.setattr("precedent.engine.searcher._help", lambda *_, lines=lines: lines)
        assert (searcher.search(chess.Board(), Limits(depth=3)).move == move) == taken


def test_a_book_move_never_makes_a_threefold_repetition(client, tmp_path):
    board = read_position("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1")
    record = chess.polyglot.ENTRY_STRUCT.pack(chess.polyglot.zobrist_hash(board), chess.F6 << 6 | chess.G8, 1, 0)
    (tmp_path / "b.bin").write_bytes(record)
    client.ask("setoption name OwnBook value true", f"setoption name BookFile value {tmp_path / 'b.bin'}")
    assert client.go("startpos moves g1f3 g8f6 f3g1", "depth 1")[-1] == "bestmove f6g8"
    assert any(
        " depth " in line for line in client.go(f"startpos moves {' '.join(map(str, board.move_stack))}", "depth 2")
    )


def test_a_zstandard_file_may_start_with_a_skippable_frame(tmp_path):
    (tmp_path / "g.pgn.zst").write_bytes(b"\x50\x2a\x4d\x18\x04\0\0\0abcd" + zstandard.compress(b"1. e4 e5 *\n"))
    assert pgn.read_game(tmp_path / "g.pgn.zst", 1).board.ply() == 2


def test_no_comment_is_dropped_wherever_it_stands(tmp_path):
    (tmp_path / "g.pgn").write_text(
        '; a\n[Event "x"] ; b\n\n{c} 1. {d} e4 ; e\n(1. d4 {f} ; g\n) e5 {h}{i} 1-0 {j}\n\n{k}'
    )
    notes = pgn.read_game(tmp_path / "g.pgn", 1).notes.values()
    assert "".join(token[1:-1] for tokens in notes for token in tokens if token[0] == "{") == "abcdefghijk"


@pytest.mark.parametrize("text", ["Nf3", "Ng1-f3", "Ng1f3", "g1f3", "g1-f3", "\u2658f3", "Nf3!?"])
def test_the_usual_ways_of_writing_a_move(text):
    assert read_move(chess.Board(), text).uci() == "g1f3"


def test_a_dash_before_the_operations_hides_none():
    assert epd.parse_record("6k1/5ppp/8/8/8/8/8/R3K3 w - - - bm Ra8#;", 1).moves("bm")[0].uci() == "a1a8"


def test_chess960_is_known_without_a_tag_and_needs_an_engine_that_plays_it(tmp_path):
    (tmp_path / "b.epd").write_text(SHUFFLED)
    (tmp_path / "g.pgn").write_text(f'[FEN "{SHUFFLED} 0 1"]\n\n1. O-O *')
    openings, shuffled = from_file(tmp_path / "b.epd", 1, 1)
    assert shuffled and next(openings).board().castling_rights.bit_count() == 4
    assert pgn.read_game(tmp_path / "g.pgn", 1).board.king(chess.WHITE) == chess.G1
    flags = ("--openings", tmp_path / "b.epd", "--games", 2, "--nodes", 10)
    assert "Chess960" in refusal("match", "handcrafted", mock_engine("first"), *flags)


def test_castling_rights_that_are_dropped_are_said_to_be():
    assert "castl" in run("explain", "4k3/8/8/8/8/8/P7/4K3 w KQ - 0 1", "--nodes", 1).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_the_documented_encodings_read_rightly(encoding):
    text = '[White "R\u00e9ti"]\n[Black "H\u00fcbner"]\n\n1. e4 { \u201cbest\u201d \u2013 \u00bd } *\n'
    assert decode(text.encode(encoding)) == text


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_DEFLATED])
def test_a_zip_bomb_is_refused_under_a_hard_cap_on_memory(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "g.pgn.zip", "w", method) as archive, archive.open("g.pgn", "w") as member:
        for _ in range(100):
            member.write(b"a" * 1_000_000)
    script = (
        "import pathlib, resource, psutil, chardet, sys; from precedent.casebase.games.pgn import read_game\n"
        "chardet.detect(b'a')\n"
        "resource.setrlimit(resource.RLIMIT_AS, [psutil.Process().memory_info().vms + 60_000_000] * 2)\n"
        "read_game(pathlib.Path(sys.argv[1]), 1)"
    )
    said = subprocess.run([sys.executable, "-c", script, tmp_path / "g.pgn.zip"], capture_output=True, text=True).stderr
    assert "InputError" in said.splitlines()[-1] and "limit" in said.splitlines()[-1]


def test_a_pack_cannot_extend_an_outside_folder(tmp_path):
    manifest = f"format = 1\nextends = {json.dumps(str(write_base(tmp_path / 'outside')))}\n"
    (tmp_path / "p.precedent").write_bytes(
        zip_bytes({"pack.toml": b"format = 1\n", "0/p/base.toml": manifest.encode()})
    )
    assert "may extend only what it holds" in refusal("explain", "startpos", "--base", tmp_path / "p.precedent")


@pytest.mark.parametrize("option", ["BookFile value a\0b", "CaseBase value a\0b", "SyzygyPath value a\0b"])
def test_no_option_leaves_a_gui_waiting(client, option):
    client.ask("setoption name OwnBook value true", f"setoption name {option}")
    assert client.go("startpos", "depth 2")[-1].split()[1] in map(str, chess.Board().legal_moves)


def test_a_missing_default_base_gives_its_full_path_and_a_move_still_comes():
    client = Client(PRECEDENT_BASE="nowhere")
    said = "\n".join([client.ask("uci"), *client.go("startpos", "depth 2")])
    client.process.kill()
    assert str(Path("nowhere").resolve()) in said and "bestmove (none)" not in said


def test_with_both_pipes_closed_the_search_ends():
    with subprocess.Popen(OWN_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"position startpos\ngo depth 60\n")
        process.stdin.close()
        process.stdout.close()
        try:
            wait_until(lambda: process.poll() is not None)
        finally:
            process.kill()


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="there is no SIGKILL here")
def test_an_import_killed_half_way_is_completed_and_can_be_undone(tmp_path):
    folder = write_base(tmp_path / "mine")
    (tmp_path / "p.epd").write_text("\n".join(read_position(f"1. {file}4").fen() for file in "abcdef"))
    script = (
        "import os, pathlib; from precedent.tools.main import main; real = pathlib.Path.replace\n"
        "pathlib.Path.replace = lambda a, b: os.kill(os.getpid(), 9) if 'p-4.toml' in str(b) else real(a, b)\n"
        "main()"
    )
    words = ["case", "import", tmp_path / "p.epd", "--base", folder]
    assert subprocess.run([sys.executable, "-c", script, *words]).returncode == -signal.SIGKILL
    assert len(list(folder.glob("cases/*.toml"))) == 3 and len(load_base(folder).cases) == 6
    run("case", "undo", "--base", folder)
    assert not load_base(folder).cases
