import ast
import subprocess
import sys
import tomllib

import pytest
from precedent.cbr.native.cache import ABOVE_THE_KERNEL
from support import ROOT

FOLDERS = ("cbr", "casebase", "engine", "tools")


def imported_folders(path):
    depth = len(path.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level == depth:
            yield node.module.split(".")[0]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            assert node.module.split(".")[0] not in ("precedent", *FOLDERS), f"{path}: imports here are relative"


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [("cbr", set()), ("engine", {"cbr"}), ("casebase", {"cbr"}), ("tools", {"cbr", "engine", "casebase"})],
)
def test_folders_import_only_those_beneath_them(folder, allowed):
    assert {name for path in (ROOT / folder).rglob("*.py") for name in imported_folders(path)} == allowed


@pytest.mark.parametrize(
    ("script", "absent"),
    [
        ("import precedent.tools.main, precedent.tools.uci.loop", {"numba", "numpy", "chess"}),
        ("from precedent.casebase.folders import *; read_layer(find_base('classics'))", {"numba"}),
        (
            "from precedent.tools.uci.session import *; from precedent.engine.clock import Limits\n"
            "Player().get_ready(60).search(chess.Board(), Limits(depth=3))",
            {"sklearn", "joblib", "tomlkit", "rich"},
        ),
    ],
    ids=["handshake", "case model", "playing"],
)
def test_heavy_libraries_stay_out(script, absent):
    loaded = subprocess.check_output([sys.executable, "-c", f"{script}\nimport sys; print(*sys.modules)"], text=True)
    assert not absent & set(loaded.split())


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = [path.parent.relative_to(ROOT).parts for folder in FOLDERS for path in (ROOT / folder).rglob("__init__.py")]
    assert sorted(listed) == sorted(["precedent", *(".".join(("precedent", *parts)) for parts in found)])


def test_no_kernel_rests_on_the_packages_that_its_cache_ignores():
    for path in (path for folder in ("cbr", "engine") for path in (ROOT / folder).rglob("*.py")):
        imports = [n.module or "" for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.ImportFrom)]
        if path.parent.name not in ABOVE_THE_KERNEL:
            assert not {part for name in imports for part in name.split(".")} & set(ABOVE_THE_KERNEL), path
