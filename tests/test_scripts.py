"""The scripts that measure what the manual reports. Nothing else imports them, so they could break unseen."""

import ast
import subprocess
import sys

import pytest
from precedent.casebase.loading import load_base
from precedent.engine.levels import LADDER
from support import FROZEN, ISOLANI, ROOT, program

SCRIPTS = ROOT / "scripts"


@pytest.mark.parametrize("script", sorted(SCRIPTS.glob("*.py")), ids=lambda path: path.stem)
def test_a_script_imports_only_what_exists(script, monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    imports = [each for each in ast.parse(script.read_text()).body if isinstance(each, ast.Import | ast.ImportFrom)]
    assert imports
    exec(compile(ast.Module(imports, []), script, "exec"), {})


def test_the_levels_are_rated_against_an_outside_engine(tmp_path):
    (tmp_path / "starts.epd").write_text(ISOLANI)
    words = [SCRIPTS / "rate_levels.py", program("stockfish"), "2", tmp_path / "starts.epd"]
    printed = subprocess.check_output([sys.executable, *words], text=True)
    assert printed.count(" Stockfish") == 4 and printed.count("Level(") == len(LADDER)


def test_the_named_patterns_are_kept_without_their_settings(tmp_path):
    subprocess.run([sys.executable, SCRIPTS / "named_cases.py", FROZEN, tmp_path / "named"], check=True)
    named = load_base(tmp_path / "named").learned
    assert 0 < len(named) < 500 and not len(named.settings) and named.named("our-king_e1")
