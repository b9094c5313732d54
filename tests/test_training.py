import shutil
from dataclasses import replace

import numpy as np
import pytest
from precedent.casebase.formats import datasets
from precedent.casebase.loading import load_base
from precedent.cbr.analysis.explanation import explain
from precedent.cbr.board.samples import NO_LABEL, NO_RESULT, to_board, to_fens
from precedent.cbr.components import TERM_NUMBERS, TERMS
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.index.measuring import count_terms, split_entries
from precedent.cbr.learning import losses, tuning
from precedent.cbr.learning.centring import centred
from precedent.engine.wdl import fit_wdl
from precedent.tools.training import pipeline
from support import mock_engine, program, refusal, run, run_json, white_scores


def test_self_play_gives_quiet_positions_and_resumes(played, tmp_path):
    samples = datasets.read_samples([played])
    assert set(samples["result"]) == {0, 1, 2}
    assert to_fens(samples[::50]) == [to_board(sample).fen() for sample in samples[::50]]
    assert not any(to_board(sample).is_check() for sample in samples[::10])
    copy = shutil.copytree(played, tmp_path / "copy")
    datasets.shard_path(copy, 2).unlink()
    kept = datasets.shard_path(copy, 0).stat().st_mtime_ns
    run("label", "--self-play", 220, "--play-depth", 1, "--out", copy)
    assert np.array_equal(datasets.read_samples([copy]), samples)
    assert datasets.shard_path(copy, 0).stat().st_mtime_ns == kept
    assert "other settings" in refusal("label", "--self-play", 220, "--out", copy)


def test_labels_from_results_a_teacher_and_tablebases(tmp_path, data):
    (tmp_path / "g.pgn").write_text("1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. c3 Nf6 5. d3 d6 0-1\n\n1. e5 1-0")
    assert run_json("label", tmp_path / "g.pgn", "--out", tmp_path / "a") == {"positions": 2, "skipped": 1}
    assert datasets.read_samples([tmp_path / "a"])[["result", "score"]].tolist() == [(0, NO_LABEL)] * 2

    (tmp_path / "p.epd").write_text(
        "8/8/8/4k3/8/8/8/KR6 b - -\n8/8/8/4k3/8/8/8/KN6 w - -\nq3k3/pp6/8/8/8/8/6PP/6K1 b - -"
    )
    run(
        "label",
        tmp_path / "p.epd",
        "--out",
        tmp_path / "b",
        "--teacher",
        program("stockfish"),
        "--syzygy",
        data / "syzygy",
    )
    samples = datasets.read_samples([tmp_path / "b"])
    assert samples["score"][:2].tolist() == [3000, 0]
    assert samples["score"][2] < -300
    assert set(samples["result"]) == {NO_RESULT}


def test_a_teacher_that_fails_is_named(tmp_path):
    common = ("label", "--self-play", 2, "--out", tmp_path / "d", "--teacher")
    assert "no program" in refusal(*common, "no-such-engine")
    assert "stopped answering" in refusal(*common, mock_engine("mute"))
    assert "no option 'Hash'" in refusal(*common, mock_engine("plain"), "--option", "Hash=1")


def test_the_tuner_sees_the_evaluation_that_plays(played, handcrafted):
    samples = datasets.read_samples([played], 3000)
    samples["score"] = white_scores(handcrafted, samples)
    errors = next(losses.blocks_of(samples, 0)).gradients(handcrafted.base.root)[0]
    assert np.abs(errors).max() < 1.1 / (4 * losses.CENTIPAWNS_PER_LOGIT)


def test_centring_takes_out_a_constant_and_changes_no_score(played, handcrafted):
    samples = datasets.read_samples([played], 2000)
    skewed = handcrafted.base.root + np.random.default_rng(0).integers(30, 40, handcrafted.base.root.shape)
    before, after = (Evaluator(replace(handcrafted.base, root=root)) for root in (skewed, centred(skewed, samples)))
    assert np.array_equal(white_scores(before, samples), white_scores(after, samples))
    for name in ("mobility", "placement", "king_attack"):
        shares = [
            np.mean(
                [line.white for s in samples[::20] for line in explain(each, to_board(s)).lines if line.name == name]
            )
            for each in (before, after, handcrafted)
        ]
        assert abs(shares[1]) < abs(shares[0]) / 5 and abs(shares[2]) < 30


def test_terms_count_what_their_names_say(tmp_path):
    (tmp_path / "p.epd").write_text("6k1/5ppp/8/1P1N4/4P3/8/5PPP/2R3K1 w - - [1.0]")
    run("label", tmp_path / "p.epd", "--out", tmp_path / "d")
    both = next(count_terms(datasets.read_samples([tmp_path / "d"])))
    white, black = (np.bincount(*split_entries(own), len(TERMS)) for own in np.split(both.entries, both.starts[1:2]))
    counted = {TERMS[term].name: white[term] for term in np.flatnonzero(white)}
    expected = ["placement.knight_d5", "mobility.knight_7", "outposts.knight_supported", "open_files.rook_open"]
    expected += [
        "passed_pawns.rank_5",
        "pawn_structure.isolated_on_open_file",
        "king_attack.without_queen_safe_rook_check",
    ]
    assert counted.items() >= (dict.fromkeys(expected, 1) | {"material.pawn": 5, "pawn_structure.island": 2}).items()
    assert (
        black[TERM_NUMBERS["placement.king_g1"]]
        == black[TERM_NUMBERS["king_shelter.king_file_1_from_edge_pawn_rank_2"]]
        == 1
    )
    assert len(TERMS) == len(TERM_NUMBERS) >= 300


def test_tuning_recovers_the_function_that_made_the_labels(played, handcrafted, tmp_path):
    samples = datasets.read_samples([played])
    samples["score"] = white_scores(handcrafted, samples)
    datasets.open_dataset(tmp_path / "d", {})
    datasets.write_shard(tmp_path / "d", 0, samples)
    assert run_json("tune", tmp_path / "d", "--out", tmp_path / "tuned", "--steps", 30)["held_out_loss"] < 0.003
    unseen = samples[(samples["game"] % 20 == 19) & (abs(samples["score"]) < 500)]
    assert np.corrcoef(white_scores(Evaluator(load_base(tmp_path / "tuned")), unseen), unseen["score"])[0, 1] > 0.97
    assert "already exists" in refusal("tune", tmp_path / "d", "--out", tmp_path / "tuned")


def test_tuning_streams_what_memory_cannot_hold_and_resumes(played, handcrafted, tmp_path, monkeypatch):
    samples = datasets.read_samples([played])
    samples["score"] = white_scores(handcrafted, samples)
    datasets.open_dataset(tmp_path / "d", {})
    for number, part in enumerate(np.array_split(samples, 3)):
        datasets.write_shard(tmp_path / "d", number, part)
    monkeypatch.setattr(pipeline, "MOST_IN_MEMORY", len(samples) // 3)
    command, passes, real = ("tune", tmp_path / "d", "--steps", 20, "--out"), [], tuning.loss_and_gradient

    def counted(blocks, weights):
        passes.extend([] if isinstance(blocks, list) else [weights])
        if len(passes) == 3:
            raise KeyboardInterrupt
        return real(blocks, weights)

    whole = run_json(*command, tmp_path / "whole")
    assert whole["positions"] == len(samples)
    monkeypatch.setattr(tuning, "loss_and_gradient", counted)
    refusal(*command, tmp_path / "broken")
    fitted_in_memory = losses.squared_error(losses.blocks_of(samples, 0), passes[0]) / len(samples)
    assert whole["loss"] < 0.8 * fitted_in_memory
    assert "other data or settings" in refusal(*command, tmp_path / "broken", "--result-share", 0.5)
    assert run_json(*command, tmp_path / "broken") == whole
    assert np.array_equal(passes[2], passes[3])
    assert {path.name for path in (tmp_path / "broken").iterdir()} == {"base.toml", "functions"}


def test_bad_data_is_refused(played, tmp_path):
    def cause(*extra):
        return refusal("tune", tmp_path / "d", "--out", tmp_path / "out", *extra)

    assert "not labelled data" in cause()
    shard = datasets.shard_path(shutil.copytree(played, tmp_path / "d"), 0)
    assert "too few" in cause("--positions", 50)
    whole = shard.read_bytes()
    shard.write_bytes(whole[:-100])
    assert "truncated" in cause()
    shard.write_bytes(whole[:-42] + b"\x66" * 42)
    assert "impossible position" in cause()
    np.save(shard, np.array([print], object))
    assert "damaged" in cause()
    (tmp_path / "d" / "dataset.json").write_text('{"format": 2, "recipe": {}}')
    assert "format 2" in cause()


def test_the_model_of_chances_is_recovered_from_results():
    chance = np.random.default_rng(0)
    scores, materials, luck = chance.normal(0, 150, 40_000), chance.random(40_000), chance.logistic(0, 70, 40_000)
    points = (np.sign(scores + luck) * (np.abs(scores + luck) > 150 - 50 * materials) + 1) / 2
    assert fit_wdl(scores, materials, points) == pytest.approx([150, 100, 70, 70], abs=6)
