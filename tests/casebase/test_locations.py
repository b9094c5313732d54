"""A name finds the base that was meant, and a pack plays the same whatever becomes of its copy in the cache."""

import shutil
from pathlib import Path

import chess
import pytest
from precedent.casebase import DEFAULT_BASE
from precedent.casebase.editing.bundles import bundle, pack_bytes
from precedent.casebase.formats import locations
from precedent.casebase.formats.cached import keep, recall
from precedent.casebase.formats.folders import read_layer
from precedent.casebase.formats.locations import SHIPPED, find_base
from precedent.casebase.loading import load_base
from precedent.cbr.errors import InputError
from precedent.cbr.evaluator import Evaluator
from support import ISOLANI, case_text, refusal, run, write_base


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(locations, "cache_root", lambda: tmp_path / "cache")


@pytest.mark.parametrize("folder", ["aggressive", "./Levy", "bases/standard"])
def test_init_refuses_a_shipped_name(folder):
    assert "is the name of a shipped base" in refusal("init", folder) and not Path(folder).exists()


@pytest.mark.parametrize(
    "words",
    [
        ("pack", "levy"),
        ("gui-setup", "levy"),
        ("explain", "startpos", "--base", "levy"),
        ("init", "mine", "--extends", "levy"),
        ("match", "levy", "handcrafted", "--games", 2, "--nodes", 10),
    ],
    ids=lambda words: words[0],
)
def test_a_name_that_could_mean_two_bases_is_refused(words):
    write_base(Path("levy"))
    assert "write ./levy for your own, or shipped:levy" in refusal(*words)


def test_either_of_two_bases_can_be_named():
    for name in ("levy", "standard"):
        write_base(Path(name))
    Path("atlas").mkdir()
    found = [find_base(name) for name in ("./levy", "shipped:levy", "atlas", DEFAULT_BASE)]
    assert found == [Path("levy"), SHIPPED / "levy", SHIPPED / "atlas", SHIPPED / "standard"]
    assert find_base(bundle(read_layer(SHIPPED / "levy")).unpack(Path("store"))) == SHIPPED / "levy"
    Path("master").write_bytes(pack_bytes(read_layer(Path("levy"))))
    with pytest.raises(InputError, match="two bases"):
        find_base("master")


def test_a_stored_base_extends_what_it_did_and_says_so(monkeypatch):
    said = []
    monkeypatch.setattr(locations.NOTICES, "warning", said.append)
    write_base(Path("mine/levy"))
    assert read_layer(write_base(Path("mine"), "levy")).parent.folder == SHIPPED / "levy"
    assert "extends the shipped base levy" in said[0]
    run("init", "other", "--extends", "./mine/levy")
    assert not read_layer(Path("other")).parent.is_shipped


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "cases/iqp.toml").unlink(),
        lambda folder: (folder / "cases/iqp.toml").write_text(case_text(when=["us.pawns@d4"], body="bonus = 9")),
        lambda folder: shutil.copy(folder / "cases/iqp.toml", folder / "cases/again.toml"),
        lambda folder: [path.unlink() for path in folder.parents[1].rglob("*") if path.is_file()],
    ],
    ids=["one gone", "changed", "added", "all gone"],
)
def test_a_packs_damaged_copy_is_mended(damage):
    def score(name):
        return Evaluator(load_base(name)).score(chess.Board(ISOLANI))

    mine = write_base(Path("mine"), iqp=case_text(when=["us.pawns@d4"], body="bonus = 70"))
    Path("mine.precedent").write_bytes(pack_bytes(read_layer(mine)))
    damage(find_base("mine.precedent"))
    assert score("mine.precedent") == score("mine") == score("handcrafted") + 70


def test_a_cached_result_that_was_changed_or_renamed_is_not_believed():
    keep(path := Path("cache/a.json"), {"bonus": 70})
    assert recall(path) == {"bonus": 70} and recall(Path(shutil.copy(path, "b.json"))) is None
    path.write_bytes(path.read_bytes().replace(b": 70", b": 90"))
    assert recall(path) is None
