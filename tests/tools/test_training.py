import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import chess
import numpy as np
import pytest
from precedent.casebase.formats import datasets
from precedent.casebase.loading import load_base
from precedent.cbr.board.samples import NO_LABEL, NO_RESULT, to_board, to_fens
from precedent.cbr.components import TERM_NUMBERS, TERMS
from precedent.cbr.errors import InputError
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.explanation import explain
from precedent.cbr.index.measuring import count_terms, split_entries
from precedent.cbr.learning import losses, tuning
from precedent.cbr.learning.centring import centred
from precedent.engine.wdl import fit_wdl
from precedent.tools.system.processes import find_command
from precedent.tools.training import pipeline
from precedent.tools.training import teacher as teachers
from support import (
    ISOLANI,
    ROOK_ENDING,
    ROOT,
    STORED,
    case_text,
    mock_engine,
    program,
    refusal,
    run,
    run_json,
    white_scores,
    write_base,
)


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
    assert run_json("label", tmp_path / "g.pgn", "--out", tmp_path / "a") == {"positions": 3, "skipped": 1}
    assert datasets.read_samples([tmp_path / "a"])[["result", "score"]].tolist() == [(0, NO_LABEL)] * 3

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
    assert "refuses an option" in refusal(*common, mock_engine("plain"), "--option", "Net=/no/such/net")
    assert "from 1 to" in refusal(*common, program("stockfish"), "--option", "Hash=0")
    assert not (tmp_path / "d").exists()


def manifest_in(folder):
    return json.loads((folder / "dataset.json").read_text())


def test_stockfish_15_is_on_our_scale_and_labels_by_lines(tmp_path):
    run("label", "--self-play", 1, "--play-depth", 1, "--out", tmp_path, "--teacher", program("stockfish"))
    manifest = manifest_in(tmp_path)
    assert manifest["programs"]["teacher"].startswith("Stockfish 15.1 ")
    assert (manifest["recipe"]["scale"], manifest["recipe"]["lines"]) == (1, 16)


def test_lines_are_refused_where_their_scores_are_not_static_ones(tmp_path):
    command = ("label", "--self-play", 1, "--out", tmp_path / "d", "--teacher", program("stockfish"))
    assert "within 3 centipawns of its static ones" in refusal(*command, "--depth", 4, "--lines", 4)


def test_a_teacher_is_brought_to_our_scale_and_only_the_same_one_resumes(tmp_path):
    script, out = shutil.copy(ROOT / "tests" / "mock_engine.py", tmp_path), tmp_path / "d"
    (tmp_path / "g.pgn").write_text('[FEN "4k3/8/8/8/8/8/8/R3K3 b - - 0 1"]\n\n1... Ke7 *')
    command = ("label", tmp_path / "g.pgn", "--out", out, "--teacher", f'"{sys.executable}" "{script}" pawns')
    assert "its lines cannot be checked" in run(*command).stderr
    manifest = manifest_in(out)
    assert 1.5 < manifest["recipe"]["scale"] < 4 and "lines" not in manifest["recipe"]
    assert set(datasets.read_samples([out])["score"]) == {round(250 * manifest["recipe"]["scale"])}

    manifest["recipe"]["scale"] = 2
    (out / "dataset.json").write_text(json.dumps(manifest))
    datasets.shard_path(out, 0).unlink()
    run(*command)
    assert set(datasets.read_samples([out])["score"]) == {500}
    Path(script).write_text(Path(script).read_text() + "# rebuilt")
    assert "another version of the teacher" in refusal(*command)


def test_a_teacher_that_scores_for_white_is_refused(tmp_path):
    assert "for the side to move" in refusal(
        "label", "--self-play", 1, "--out", tmp_path, "--teacher", mock_engine("partial")
    )


def test_games_that_label_themselves_resume_only_with_the_same_base(tmp_path):
    base = write_base(tmp_path / "mine")
    command = ("label", "--self-play", 1, "--play-depth", 1, "--base", base, "--out", tmp_path / "d")
    run(*command)
    write_base(base, more=case_text(when=["us.queens"]))
    assert "another version of the base" in refusal(*command)


def test_interrupted_data_is_called_unfinished_until_it_is_resumed(tmp_path, monkeypatch, caplog):
    command, write = ("label", "--self-play", 1, "--play-depth", 1, "--out", tmp_path), datasets.write_shard

    def write_and_stop(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(datasets, "write_shard", write_and_stop)
        assert "Aborted" in refusal(*command)
    assert len(datasets.read_samples([tmp_path])) and "is unfinished" in caplog.text
    run(*command)
    caplog.clear()
    assert len(datasets.read_samples([tmp_path])) and not caplog.text


def test_data_of_the_first_format_goes_on_as_it_was_begun(tmp_path):
    (tmp_path / "r.epd").write_text(ROOK_ENDING.ljust(48))
    out, teacher = shutil.copytree(STORED / "data", tmp_path / "d"), mock_engine("pawns")
    begun = manifest_in(out)
    begun["recipe"]["teacher"] = {"program": Path(sys.executable).name, "limit": "depth 1", "options": []}
    (out / "dataset.json").write_text(json.dumps(begun))
    assert run_json("label", tmp_path / "r.epd", "--out", out, "--teacher", teacher)["positions"] == 1
    assert (manifest_in(out)["recipe"]["scale"], *manifest_in(out)["programs"]) == (1, "teacher")


def test_data_of_the_second_format_opens():
    assert len(datasets.read_samples([STORED / "data-2"])) == 1
    assert datasets.recipe_in(STORED / "data-2")["scale"] == 0.894


def test_the_watchdog_spares_a_teacher_that_is_idle_or_talking_and_ends_a_silent_one(monkeypatch):
    ponderous, hanging = (teachers.Teacher(find_command(mock_engine(how)), "depth 1") for how in ("ponderous", "hang"))
    with teachers.TeacherProcess(ponderous) as patient, teachers.TeacherProcess(hanging) as silent:
        monkeypatch.setattr(teachers, "_PATIENCE", 1)
        with pytest.raises(InputError, match="stopped answering"):
            silent.score(ISOLANI)
        assert chess.Move.from_uci(patient.score(ISOLANI)[1]) in chess.Board(ISOLANI).legal_moves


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
    (tmp_path / "d" / "dataset.json").write_text('{"format": 4, "recipe": {}}')
    assert "format 4" in cause()


def test_the_model_of_chances_is_recovered_from_results():
    chance = np.random.default_rng(0)
    scores, materials, luck = chance.normal(0, 150, 40_000), chance.random(40_000), chance.logistic(0, 70, 40_000)
    points = (np.sign(scores + luck) * (np.abs(scores + luck) > 150 - 50 * materials) + 1) / 2
    assert fit_wdl(scores, materials, points) == pytest.approx([150, 100, 70, 70], abs=6)
