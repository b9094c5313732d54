"""Tuning data with its scores and results in columns."""

import pytest
from precedent.casebase.formats import datasets
from precedent.cbr.board.samples import NO_LABEL, NO_RESULT
from support import refusal, run, run_json

FENS = (
    "4k3/pp6/8/8/8/8/PPP5/4K3 w - - 0 30",
    "4k3/ppp5/8/8/8/8/PP6/4K3 b - - 0 30",
    "4k3/pp6/8/8/8/8/PP6/4K3 w - - 0 30",
)
SCORES, RESULTS = (140, -150, 0), ("1.0", "0.0", "0.5")


def label(tmp_path, lines, *flags):
    (tmp_path / "p.epd").write_text("\n".join(lines))
    return "label", tmp_path / "p.epd", "--out", tmp_path / "d", *flags


def rows(form, scores=SCORES, results=RESULTS):
    return [form.format(*each) for each in zip(FENS, scores, results, strict=True)]


def labels(tmp_path):
    return datasets.read_samples([tmp_path / "d"])[["score", "result"]].tolist()


@pytest.mark.parametrize(
    "form",
    [
        "{} | {} | {}",
        "{},{},{}",
        '"{}","{}","{}"',
        '" {} "|" {} "|" {}"',
        "{};{};{};",
        "{}\t{}\t{}",
        "{0}|{2}|{1}",
        "17,{},{},{}",
        "{},{:.2E},{}00",
        "{} | {} | e1e2 | {}",
    ],
)
def test_scores_and_results_are_read_from_their_columns(tmp_path, form):
    run(*label(tmp_path, rows(form)))
    assert labels(tmp_path) == [(140, 2), (-150, 0), (0, 1)]


def test_a_score_of_zero_or_one_is_not_taken_for_a_result(tmp_path):
    run(*label(tmp_path, rows("{},{}", ("#+3", 0, 1))))
    assert labels(tmp_path) == [(3000, NO_RESULT), (0, NO_RESULT), (1, NO_RESULT)]


def test_a_result_alone_is_a_result(tmp_path):
    run(*label(tmp_path, rows("{0} | {2}")))
    assert labels(tmp_path) == [(NO_LABEL, 2), (NO_LABEL, 0), (NO_LABEL, 1)]


@pytest.mark.parametrize(
    "lines",
    [
        rows("{} | {} | {}", (1, 0, 0), (1, 0, 1)),
        rows("{} | {} | {}", (1.4, -1.5, 0)),
        rows("{} | {} | {}", results=(1, -1, 0)),
        rows("{} | {} | 58 | {}"),
        rows("{} | {} | {}", (57, 58, 59)) * 40,
    ],
)
def test_ambiguous_columns_are_refused(tmp_path, lines):
    assert "p.epd, line 1: the columns" in refusal(*label(tmp_path, lines))
    assert not (tmp_path / "d").exists()


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (rows("{},{},{}", results=(1, -1, 0)), "line 2: a result must be 1, 0.5 or 0, and not '-1'"),
        (rows("{},{},{}", (5.0, -1.5, 0)), "line 2: a score must be whole centipawns, and not '-1.5'"),
    ],
)
def test_naming_the_columns_does_not_let_other_units_be_misread(tmp_path, lines, cause):
    assert cause in refusal(*label(tmp_path, lines, "--columns", "score,result"))


def test_a_run_that_labels_nothing_leaves_its_folder_free(tmp_path):
    command = label(tmp_path, rows("{} | {} | {}"))
    assert "no position could be labelled" in refusal(*command, "--columns", "score")
    assert run_json(*command)["positions"] == 3


def test_columns_for_the_side_to_move_must_be_named(tmp_path):
    command = label(tmp_path, [f"{FENS[1]} | 150 | 1.0"] * 9)
    assert "for the side to move" in refusal(*command)
    assert "--columns names" in refusal(*command, "--columns", "score,mover-score")
    run(*command, "--columns", "mover-score,mover-result")
    assert labels(tmp_path) == [(-150, 0)]
    assert "other settings" in refusal(*command, "--columns", "score,result")


def test_a_row_that_does_not_fit_is_reported(tmp_path):
    lines = [*rows("{} | {} | {}", (140, "n/a", 0)), f"{FENS[0]} | 5"]
    assert run_json(*label(tmp_path, lines)) == {"positions": 2, "skipped": 2}


def test_a_score_does_not_label_the_position_after_a_capture(tmp_path):
    run(*label(tmp_path, [*rows("{} | {} | {}"), "4k3/8/8/3q4/4P3/8/8/4K3 w - - 0 1 | 200 | 1.0"]))
    assert len(labels(tmp_path)) == 3


@pytest.mark.parametrize(
    ("first", "form", "skipped"),
    [
        ("fen,score,result", "{},{},{}", 0),
        ('"FEN";"Eval";"Result"', "{};{};{}", 0),
        (",position,cp,wdl", "17,{},{},{}", 0),
        ("4k3/pp6 w,140,1.0", "{},{},{}", 1),
        ("lost,140,1.0", "{},{},{}", 1),
    ],
)
def test_a_header_is_no_skipped_line_but_a_broken_row_is(tmp_path, first, form, skipped):
    assert run_json(*label(tmp_path, [first, *rows(form)])) == {"positions": 3, "skipped": skipped}
