import ast
import graphlib
import re
import subprocess
import sys
import tomllib
from collections import Counter

import pytest
from precedent.cbr.native.cache import kernel_sources
from support import ROOT

FOLDERS = ("cbr", "casebase", "engine", "tools")
SOURCES = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")]
# Within each folder, a part imports only from those before it.
ORDER = {
    "cbr": "errors codes spelling native board components scopes questions cases kernel index evaluator explain "
    "learning revision",
    "casebase": "formats games ordinary induced loading editing",
    "tools": "system matches training coach authoring reports web uci cli interface main",
}


def file_of(module):
    return next((path for path in (module.with_suffix(".py"), module / "__init__.py") if path.exists()), None)


def imported_files(path):
    """Imports inside functions count too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            yield from (file_of(module / alias.name) or file_of(module) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.module.split(".")[0] not in ("precedent", *FOLDERS), f"{path}: imports here are relative"


IMPORTS = {path: set(imported_files(path)) for path in SOURCES}


def parts_of(path):
    return path.relative_to(ROOT).with_suffix("").parts


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [("cbr", set()), ("engine", {"cbr"}), ("casebase", {"cbr"}), ("tools", {"cbr", "engine", "casebase"})],
)
def test_folders_import_only_those_beneath_them(folder, allowed):
    found = {parts_of(target)[0] for path in SOURCES if parts_of(path)[0] == folder for target in IMPORTS[path]}
    assert found - {folder} == allowed


@pytest.mark.parametrize("folder", ORDER)
def test_the_parts_of_a_folder_keep_their_order(folder):
    order = ["__init__", *ORDER[folder].split()]
    assert {parts_of(path)[1] for path in SOURCES if parts_of(path)[0] == folder} == set(order)
    for path in (path for path in SOURCES if parts_of(path)[0] == folder):
        for target in (target for target in IMPORTS[path] if parts_of(target)[0] == folder):
            assert order.index(parts_of(target)[1]) <= order.index(parts_of(path)[1]), f"{path} imports {target}"


def test_no_files_import_each_other():
    assert len(list(graphlib.TopologicalSorter(IMPORTS).static_order())) == len(SOURCES)


@pytest.mark.parametrize(
    ("script", "absent"),
    [
        ("import precedent.tools.main, precedent.tools.uci.loop", {"numba", "numpy", "chess"}),
        ("from precedent.casebase.formats.folders import *; read_layer(find_base('classics'))", {"numba"}),
        (
            "from precedent.tools.uci.session import *; from precedent.engine.clock import Limits\n"
            "UciPlayer().get_ready(60).search(chess.Board(), Limits(depth=3))",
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


def is_partly_python(path):
    return path.stem in ("convert", "legality", "samples") or path.parent.name == "questions"


def test_the_cache_is_keyed_on_all_that_kernels_rest_on_and_not_on_wording():
    keyed = set(kernel_sources())
    assert all(IMPORTS[path] <= keyed for path in keyed if not is_partly_python(path))
    # Numba itself notices an edit to an entry's own file, so a kernel may lie outside if no other file's calls it.
    outside = {path for path in SOURCES if re.search(r"(?m)^@(kernel|inline|entry)", path.read_text("utf-8"))} - keyed
    assert not any(IMPORTS[path] & outside for path in outside)
    assert not {"explain", "scopes", "errors"} & {parts_of(path)[1] for path in keyed}


def test_a_class_name_has_one_meaning():
    classes = Counter(
        name for path in SOURCES for name in re.findall(r"(?m)^class ([A-Z]\w*)", path.read_text("utf-8"))
    )
    assert [name for name, count in classes.items() if count > 1] == []
