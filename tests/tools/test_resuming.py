"""Work resumes only with the same files, and no setting is dropped on the way in."""

import errno
import json
import os
import shutil
import subprocess
from itertools import repeat

import pytest
from precedent.casebase.editing.bundles import Bundle
from precedent.casebase.formats import datasets
from precedent.cbr.errors import InputError
from precedent.tools.matches.games import Opening
from precedent.tools.matches.journal import Journal
from precedent.tools.matches.players import Allowance, Player
from precedent.tools.matches.spsa import Spsa
from precedent.tools.system.parallel import Pool
from precedent.tools.system.processes import OWN_COMMAND
from support import ISOLANI, ROOK_ENDING, STORED, mock_engine, refusal, run, run_json

MOCKS = (f"{mock_engine('plain')},name=a", f"{mock_engine('plain')},name=b", "--depth", 1)


def test_label_knows_a_source_by_its_content(tmp_path):
    (source := tmp_path / "p.epd").write_text(f"{ROOK_ENDING} [1.0]")
    run("label", source, "--out", tmp_path / "d")
    assert run_json("label", shutil.copy(source, tmp_path / "renamed.epd"), "--out", tmp_path / "d")["positions"] == 1
    source.write_text(f"{ROOK_ENDING} [0.0]")
    assert "another version of the source file p.epd;" in refusal("label", source, "--out", tmp_path / "d")


def test_label_knows_openings_by_their_content(tmp_path):
    (openings := tmp_path / "o.epd").write_text(ISOLANI)
    command = ("label", "--self-play", 1, "--play-depth", 1, "--openings", openings, "--out", tmp_path / "d")
    run(*command)
    openings.write_text(ISOLANI.replace(" w ", " b "))
    assert "another version of the openings o.epd;" in refusal(*command)


def test_tables_are_known_by_their_content(tmp_path, data):
    (tables := tmp_path / "tables").mkdir()
    shutil.copy(data / "syzygy" / "KQvK.rtbw", tables)
    (tmp_path / "p.epd").write_text("8/8/8/4k3/8/8/8/KQ6 w - -")
    games = ("--openings", tmp_path / "p.epd", "--games", 2, "--pgn", tmp_path / "g.pgn")
    commands = [("label", tmp_path / "p.epd", "--out", tmp_path / "d"), ("match", *MOCKS, *games)]
    for command in commands * 2:
        run(*command, "--syzygy", tables)
    shutil.copy(data / "syzygy" / "KRvK.rtbw", tables)
    assert all("the tables" in refusal(*command, "--syzygy", tables) for command in commands)


def test_tuning_by_games_resumes_only_with_the_same_openings(tmp_path):
    def tune(fen, pairs):
        tuner = Spsa(Bundle("0/a", ()), {}, 1, 1.0, 1)
        tuner.run(repeat(Opening(fen)), pairs, Pool(1), tmp_path, int, lambda trial: (trial.number, 0))

    tune(ISOLANI, 2)
    tune(ISOLANI, 3)
    with pytest.raises(InputError, match="other openings"):
        tune(ROOK_ENDING, 3)


def test_data_of_the_first_format_takes_todays_files_and_then_knows_them(tmp_path):
    (source := tmp_path / "r.epd").write_text(ROOK_ENDING.ljust(48))
    out = shutil.copytree(STORED / "data", tmp_path / "d")
    assert f"does not say which source file {source.name}" in run("label", source, "--out", out).stderr
    source.write_text(ROOK_ENDING.rjust(48))
    assert "another version" in refusal("label", source, "--out", out)


def test_data_of_the_third_format_resumes(tmp_path):
    (tmp_path / "r.epd").write_text(f"{ROOK_ENDING} [1.0]")
    out = shutil.copytree(STORED / "data-3", tmp_path / "d")
    assert run_json("label", tmp_path / "r.epd", "--out", out)["positions"] == 1
    assert datasets.read_samples([out])["result"].tolist() == [2]


def stored_journal(pgn, tables):
    players = [Player(name, (), Allowance()) for name in ("handcrafted", "atlas")]
    return Journal("frozen", players, {"handcrafted": "one", "atlas": "two"}, pgn, {"the tables": tables})


def test_a_journal_of_the_third_format_opens(tmp_path):
    shutil.copy(STORED / "match-3.journal", tmp_path / "g.pgn.journal")
    with stored_journal(tmp_path / "g.pgn", "three") as journal:
        assert journal.games[0].final_board().is_checkmate()
    with pytest.raises(InputError, match="the tables changed"), stored_journal(tmp_path / "g.pgn", "others"):
        pass


def test_a_pgn_with_the_former_word_for_an_illegal_move_is_still_the_journals(tmp_path):
    header, game = (STORED / "match-2.journal").read_text().splitlines()
    forfeit = json.dumps(json.loads(game) | {"termination": "illegal move"})
    (tmp_path / "g.pgn.journal").write_text(f"{header}\n{forfeit}\n")
    with stored_journal(pgn := tmp_path / "g.pgn", "any"):
        today = pgn.read_text()
    pgn.write_text(today.replace("rules infraction", "illegal move"))
    with stored_journal(pgn, "any"):
        assert pgn.read_text() == today and "rules infraction" in today


def test_a_shard_that_cannot_be_written_gives_the_file_and_the_cause(tmp_path):
    resource = pytest.importorskip("resource")
    command = [*OWN_COMMAND, "label", "--self-play", "20", "--play-depth", "1", "--out", tmp_path / "d"]
    said = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000,) * 2),
    ).stderr
    assert f"000000.npy: {os.strerror(errno.EFBIG)}" in said


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("match", *MOCKS, "--games", 2, "--games=4"), "--games is given 2 times"),
        (("match", *MOCKS, "--sprt", "--time", 1, "--movetime", 2), "--time or --movetime is given 2 times"),
        (("case", "list", "--base", "starter", "--base", "compact"), "--base is given 2 times"),
        (("match", "starter,Hash=1,hash=2", "starter"), "hash is given twice"),
        (("tournament", *MOCKS, "--anchor", "a=1", "--anchor", "a=2"), "two ratings"),
        (("label", "--self-play", 1, "--out", "d", "--option", "Hash=1"), "needs a --teacher"),
    ],
)
def test_a_value_that_would_be_dropped_is_refused(command, cause):
    assert cause in refusal(*command)


def test_a_tournament_keeps_every_anchor(tmp_path):
    (tmp_path / "o.epd").write_text(ISOLANI)
    flags = ("--games", 2, "--openings", tmp_path / "o.epd", "--anchor", "a=1400", "--anchor", "b=1600")
    rated = run_json("tournament", *MOCKS, mock_engine("plain"), *flags)["ratings"]
    assert [entry["rating"] for entry in rated] == [1600, pytest.approx(1500), 1400]
