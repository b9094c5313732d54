import shutil

import pytest
from precedent.tools.commands import game_options as games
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


def test_an_address_that_means_nothing_is_refused():
    assert "no Dask scheduler" in refusal("match", "starter", "starter", "--cluster", "nonsense://127.0.0.1")
