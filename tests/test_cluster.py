import shutil

import pytest
from precedent.casebase.editing.bundles import bundle
from precedent.casebase.formats.folders import read_layer
from precedent.engine.margin_values import shipped_margins
from precedent.tools.commands import game_options as games
from precedent.tools.matches.openings import from_file
from precedent.tools.matches.spsa import Spsa
from precedent.tools.parallel import Pool
from support import ISOLANI, case_text, refusal, run_json, write_base

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield cluster.scheduler_address


def test_workers_play_a_base_that_is_not_on_their_disk(tmp_path, address, monkeypatch):
    base = write_base(tmp_path / "mine", bold=case_text(when=["us.queens"], body='[us]\nmobility = "300%"'))
    arguments = ("match", base, "handcrafted", "--nodes", 300, "--games", 6, "--resign-score", 400)
    local, play = run_json(*arguments), games.play_event
    monkeypatch.setattr(games, "play_event", lambda *given: shutil.rmtree(base) or play(*given))
    remote = run_json(*arguments, "--cluster", address)
    assert not base.exists()
    assert remote | {"runner_share": 0} == local | {"runner_share": 0}
    assert remote["forfeits"] == []


def test_suites_and_labelling_run_there_too(tmp_path, address):
    (tmp_path / "s.epd").write_text(f"{ISOLANI} am Kh1;")
    assert run_json("suite", tmp_path / "s.epd", "--depth", 6, "--cluster", address)["solved"] == 1
    local = run_json("label", "--self-play", 3, "--out", tmp_path / "a")
    assert run_json("label", "--self-play", 3, "--out", tmp_path / "b", "--cluster", address) == local


def test_margins_are_tuned_there_too(tmp_path, address):
    (tmp_path / "s.epd").write_text(ISOLANI)
    tuner = Spsa(bundle(read_layer(write_base(tmp_path / "mine"))), shipped_margins(), 200, 1.0, 1)
    # With one pair, the order in which results come back cannot matter.
    local, remote = (
        tuner.run(from_file(tmp_path / "s.epd", 1, 1)[0], 1, pool, tmp_path / name, lambda _: None)
        for name, pool in (("a", Pool(1)), ("b", Pool(1, address)))
    )
    assert local == remote
    assert (tmp_path / "a" / ".checkpoint").read_bytes() == (tmp_path / "b" / ".checkpoint").read_bytes()


def test_an_address_that_means_nothing_is_refused():
    assert "no Dask scheduler" in refusal("match", "starter", "starter", "--cluster", "nonsense://127.0.0.1")
