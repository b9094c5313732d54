import contextlib
import itertools
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from precedent.casebase.editing.bundles import bundle
from precedent.casebase.formats.folders import read_layer
from precedent.cbr.errors import InputError
from precedent.engine.margin_values import shipped_margins
from precedent.tools.cli import game_options as games
from precedent.tools.matches.openings import from_file
from precedent.tools.matches.spsa import Spsa
from precedent.tools.system.cluster import _is_exposed
from precedent.tools.system.parallel import Pool
from support import ISOLANI, ROOT, case_text, program, refusal, run_json, wait_until, write_base

distributed = pytest.importorskip("distributed")
dask, yaml = pytest.importorskip("dask"), pytest.importorskip("yaml")
# Even with no dashboard, Dask serves a few pages.
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
}
MANUAL = (ROOT / "docs" / "comparing.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def address():
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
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


def test_a_worker_of_another_version_is_refused_even_if_it_joins_late(tmp_path, address):
    for part in ("", "casebase", "cbr", "engine", "tools"):
        (tmp_path / "precedent" / part).mkdir(exist_ok=True)
        (tmp_path / "precedent" / part / "__init__.py").write_text('VERSION = "0.1.0"')
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command = [sys.executable, "-m", "dask", "worker", address, *local, "--no-nanny", "--nthreads", "1"]
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        with Pool(1, address).run(abs, itertools.count()) as results:
            assert next(results) >= 0
            stranger = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.callback(wait_until, lambda: len(client.nthreads()) == 2)
            stack.callback(stranger.wait)
            stack.callback(stranger.terminate)
            client.wait_for_workers(3, timeout=60)
            with pytest.raises(InputError, match=r"worker at tcp://127.0.0.1:\d+ has another version of Precedent"):
                list(itertools.islice(results, 1000))
        assert "another version" in refusal("label", "--self-play", 1, "--out", tmp_path / "d", "--cluster", address)


def test_the_manuals_tls_admits_only_those_who_hold_its_key(tmp_path):
    def configuration(folder):
        folder.mkdir()
        words = shlex.split(re.search(r"(?ms)^openssl (.*?[^\\])$", MANUAL)[1].replace("\\\n", ""))
        subprocess.run([program("openssl"), *words], cwd=folder, check=True, capture_output=True)
        return yaml.safe_load(
            re.search(r"(?s)```yaml\n(.*?)```", MANUAL)[1].replace("/home/me/.config/dask", str(folder))
        )

    def results_at(address):
        with Pool(1, address).run(abs, [-1]) as results:
            return list(results)

    ours, theirs = (
        dask.config.merge(dask.config.config, configuration(tmp_path / name)) for name in ("ours", "theirs")
    )
    local = LOOPBACK | {"processes": False, "protocol": "tls://"}
    with (
        dask.config.set(ours),
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, security=distributed.Security(), **local
        ) as cluster,
    ):
        assert results_at(cluster.scheduler_address) == [1]
        # This one trusts the scheduler, so it is the scheduler that must turn it away.
        stranger = {"distributed.comm.tls.client": theirs["distributed"]["comm"]["tls"]["client"]}
        with dask.config.set(stranger), pytest.raises(InputError, match="no Dask scheduler"):
            results_at(cluster.scheduler_address)
    with pytest.raises(InputError, match="configuration lacks"):
        results_at("tls://127.0.0.1:1")


def test_the_manual_opens_no_port_to_others_without_tls():
    commands = re.findall(r"(?m)^dask (?:scheduler|worker) .*", MANUAL.replace("\\\n", ""))
    assert len(commands) == 4
    for command in commands:
        assert "--dashboard-address 127.0.0.1:" in command and re.search("--host 127.0.0.1|tls", command)
    addresses = ("tcp://127.0.0.1:1", "tcp://localhost:1", "tcp://[::1]:1", "tls://192.0.2.1:1", "tcp://192.0.2.1:1")
    assert list(filter(_is_exposed, addresses)) == ["tcp://192.0.2.1:1"]
