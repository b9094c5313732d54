"""The search's margins, and tuning them by games."""

import subprocess
import sys
import tomllib
from itertools import repeat

import chess
import numpy as np
import pytest
from precedent.casebase.editing.bundles import bundle
from precedent.casebase.formats.folders import read_layer
from precedent.casebase.formats.locations import find_base
from precedent.casebase.loading import load_base
from precedent.cbr.errors import InputError
from precedent.engine.clock import Limits
from precedent.engine.margin_values import Parameter, margins_with, shipped_margins
from precedent.engine.searcher import Searcher
from precedent.tools.matches.games import Opening
from precedent.tools.matches.spsa import Spsa
from precedent.tools.system.parallel import Pool
from support import ISOLANI, MELEE, ROOT, write_base

LONG_ENDING = "8/5pk1/r5p1/P6p/7P/6P1/5PK1/R7 w - - 30 60"
PARAMETERS = {"low": Parameter(0, 10, -100, 100), "high": Parameter(0, 10, -100, 100), "held": Parameter(0, 10, 0, 15)}
BEST = {"low": -40, "high": 30, "held": 50}


def nodes_with(searcher, changes, depth):
    searcher.set_margins(changes)
    for fen in (ISOLANI, MELEE, LONG_ENDING):
        searcher.new_game()
        yield searcher.search(chess.Board(fen), Limits(depth=depth, nodes=200_000)).nodes


def test_every_margin_reaches_the_search_and_is_safe_at_its_limits(handcrafted):
    searcher = Searcher(handcrafted, 1)
    for name, each in shipped_margins().items():
        # A few margins matter only at some depth.
        trials = (
            [list(nodes_with(searcher, {name: end}, depth)) for end in (each.least, each.most)] for depth in (9, 14)
        )
        assert any(least != most for least, most in trials), name


@pytest.mark.parametrize(("changes", "cause"), [({"nonsense": 1}, "no margin called"), ({"null_lead": 0}, "from 50")])
def test_a_wrong_margin_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        margins_with(changes)


def nearer_copy_mostly_wins(trial):
    plus, minus = (sum((values[name] - best) ** 2 for name, best in BEST.items()) for values in trial.copies)
    luck = np.random.default_rng(trial.number).normal(0, 1000)
    return trial.number, int(np.sign(minus - plus + luck))


def tuned(folder, pairs, play=nearer_copy_mostly_wins, seed=1):
    tuner = Spsa(bundle(read_layer(find_base("handcrafted"))), PARAMETERS, 100, 0.02, seed)
    return tuner.run(repeat(Opening(ISOLANI)), pairs, Pool(1), folder, lambda _: None, play)


def test_spsa_finds_the_best_values_within_their_limits(tmp_path):
    assert tuned(tmp_path, 2000) == pytest.approx(BEST | {"held": 15}, abs=7)


def test_spsa_resumes_without_playing_a_pair_twice(tmp_path):
    numbers = []

    def noted(trial):
        numbers.append(trial.number)
        return nearer_copy_mostly_wins(trial)

    tuned(tmp_path / "halves", 70, noted)
    assert tuned(tmp_path / "halves", 200, noted) == tuned(tmp_path / "whole", 200)
    assert numbers == list(range(200))
    with pytest.raises(InputError, match="other data or settings"):
        tuned(tmp_path / "halves", 200, seed=2)


def test_the_script_writes_margins_and_a_function_that_load(tmp_path):
    (tmp_path / "starts.epd").write_text(ISOLANI)
    words = [ROOT / "scripts" / "spsa.py", tmp_path / "starts.epd", "--out", tmp_path / "out", "--components"]
    subprocess.run([sys.executable, *words, "--pairs", "4", "--nodes", "200", "--rate", "1"], check=True)
    written = tomllib.loads((tmp_path / "out" / "margins.toml").read_text())
    assert {name: Parameter(**row) for name, row in written.items()} != shipped_margins()
    margins_with({name: row["value"] for name, row in written.items()})
    (write_base(tmp_path / "base") / "functions").mkdir()
    (tmp_path / "out" / "function.toml").rename(tmp_path / "base" / "functions" / "own.toml")
    (tmp_path / "base" / "base.toml").write_text('format = 1\nextends = "standard"\nfunction = "own"\n')
    assert not np.array_equal(load_base(tmp_path / "base").root, load_base("standard").root)
