"""Labelling the leaves of our own search with Stockfish's network."""

import subprocess

import chess
import numpy as np
import pytest
from precedent.casebase.formats.datasets import read_samples
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.board.samples import (
    NO_RESULT,
    from_boards,
    from_positions,
    to_board,
    to_fens,
    unpack_boards,
)
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.exchanges import best_capture
from precedent.cbr.revision.scoring import to_positions
from precedent.tools.training.leaves import leaves_from
from precedent.tools.training.teacher import Teacher, TeacherProcess
from support import ISOLANI, program, refusal, run, run_json


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    path = tmp_path_factory.mktemp("teacher") / "teacher.nnue"
    said = subprocess.run([program("stockfish")], input=f"export_net {path}\nquit\n", text=True, capture_output=True)
    if "Stockfish 15.1" not in said.stdout:
        pytest.skip("this Stockfish is not 15.1")
    return path


def test_leaves_are_quiet_positions_that_the_search_evaluated():
    evaluator, mated = Evaluator(load_base("handcrafted")), chess.Board("R5k1/5ppp/8/8/8/8/8/4K3 b")
    leaves, origins = leaves_from(evaluator, to_positions(from_boards([mated, *ordinary_positions()[:20]])), 16)
    counts = np.bincount(origins)
    assert counts[0] == 0 and 8 < counts.max() <= 16 and len(leaves) > 100
    boards = list(map(to_board, from_positions(leaves["position"])))
    assert all(board.is_valid() and not board.is_check() for board in boards)
    assert np.mean([best_capture(board) >= 3 for board in boards]) < 0.03
    assert [evaluator.score(board) for board in boards] == leaves["evaluation"].tolist()
    assert len(set(leaves["position"]["key"].tolist())) > 0.98 * len(leaves)


def test_a_network_labels_as_stockfish_evaluates(network, tmp_path):
    run("label", "--self-play", 4, "--play-depth", 1, "--per-game", 24, "--teacher", network, "--out", tmp_path)
    samples = read_samples([tmp_path])
    assert len(samples) > 500 and set(samples["game"]) == {0, 1, 2, 3} and set(samples["result"]) == {NO_RESULT}
    # Stockfish itself leaves its network aside where one side is far ahead in material.
    leads = np.array([0, 1, 3, 3, 5, 9, 0, 0, 0, -1, -3, -3, -5, -9, 0])[unpack_boards(samples)].sum(axis=1)
    close = samples[abs(leads) <= 4][::5]
    with TeacherProcess(Teacher((program("stockfish"),), "depth 1")) as stockfish:
        own = np.array(list(map(stockfish.static_score, to_fens(close))))
    assert len(close) > 50 and (abs(own - close["score"]) <= 2).all()


def test_a_network_labels_files_of_positions_and_repeats_itself(network, tmp_path):
    (tmp_path / "one.epd").write_text(ISOLANI + "\n")
    for name in ("a", "b"):
        said = run_json("label", tmp_path / "one.epd", "--teacher", network, "--lines", 8, "--out", tmp_path / name)
        assert 0 < said["positions"] <= 8
    assert (read_samples([tmp_path / "a"]) == read_samples([tmp_path / "b"])).all()
    assert "other settings" in refusal("label", tmp_path / "one.epd", "--teacher", network, "--out", tmp_path / "a")


def test_games_too_short_to_give_a_leaf_get_a_clear_message(network, tmp_path):
    (tmp_path / "short.pgn").write_text("1. e4 e5 1/2-1/2\n")
    assert "no position could be" in refusal(
        "label", tmp_path / "short.pgn", "--teacher", network, "--out", tmp_path / "d"
    )


@pytest.mark.parametrize("content", [b"", b"text", b"\x20\x2f\xf3\x7a" + bytes(1000)])
def test_what_is_not_a_whole_network_is_refused(content, tmp_path):
    (tmp_path / "n.nnue").write_bytes(content)
    words = ("label", "--self-play", 1, "--teacher", tmp_path / "n.nnue", "--out", tmp_path / "d")
    assert f"n.nnue: not the whole network of Stockfish 15.1, since it has {len(content):,} bytes" in refusal(*words)
    assert "does not search" in refusal(*words, "--depth", 3)
    assert not (tmp_path / "d").exists()


def test_a_download_that_reserved_its_space_is_refused(network, tmp_path):
    whole = network.read_bytes()
    (tmp_path / "n.nnue").write_bytes(whole[:1_000_000] + bytes(1_000_000) + whole[2_000_000:])
    words = ("label", "--self-play", 1, "--out", tmp_path / "d", "--teacher")
    assert "its checksum differs" in refusal(*words, tmp_path / "n.nnue")
    assert "must end in .nnue" in refusal(*words, (tmp_path / "n.nnue").rename(tmp_path / "n.nnue.part"))
