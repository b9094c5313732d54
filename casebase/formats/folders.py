"""Reading a base with all that it extends. Nothing here needs the kernel."""

import contextlib
import functools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...cbr.cases.case import Case, Induction, is_off
from ...cbr.cases.functions import Function, changed_root
from ...cbr.cases.learned import LearnedCases
from ...cbr.components import TERMS
from ...cbr.errors import NOTICES, InputError, unknown
from . import learned, manifest
from .case_files import read_cases
from .document import MAX_FILE_BYTES, TomlTable
from .functions import FunctionKeys, function_of
from .locations import HANDCRAFTED, SHIPPED, digest_of, find_base, shipped_names, unpacked_store
from .safe_text import for_shell
from .text import describe, read_text
from .transactions import finish_edit

MAX_CASES = 20_000
MAX_LAYERS = 16
SCOPES_FILE = "scopes.toml"
PINNED_ROOT = "root.toml"  # in a pack's bottom base, in the place of the shipped `handcrafted`
HANDCRAFTED_FILE = SHIPPED / HANDCRAFTED / "functions" / f"{HANDCRAFTED}.toml"

_BESIDE = re.compile(r"\.\./\.\./[0-9]{1,2}/[^/\\:.][^/\\:]*")  # another layer of the same pack

Drafts = Mapping[str, str | None]
"""By case name: the text to read in the place of its file, or None to read on as if it had none."""


@dataclass
class Layer:
    """One folder of a base."""

    folder: Path
    title: str
    parent: "Layer | None"
    root: NDArray[np.float64]
    root_file: Path  # the function that the root already includes
    learned: LearnedCases | None = None  # its own, or else the nearest beneath
    converted: tuple[Case, ...] = ()  # in their place, if those are of learned format 1 to 3
    induction: Induction = field(default_factory=Induction)
    style: Case | None = None
    built_on: str = ""  # the revision of the shipped parent that the author last saw
    cases: list[Case] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def is_shipped(self) -> bool:
        return self.folder.parent == SHIPPED

    def lineage(self) -> list["Layer"]:
        """List the layers from the bottom base to this one."""
        return [*(self.parent.lineage() if self.parent else ()), self]

    @property
    def learner(self) -> "Layer":
        """The layer whose learned cases this one has."""
        return next(layer for layer in self.lineage() if layer.learned is self.learned)

    def is_orphan(self, case: Case) -> bool:
        """Whether a case stands in for one that was lost when the cases beneath it were learned again. Today's cases
        say again what it says, so on top of them it would count twice."""
        if not (case.replaces and self.learned):
            return False
        # A copy that was brought to a user's own learned cases never had an original there, and simply adds to them.
        may_be_lost = self.learner.is_shipped or is_off(case)
        return bool(case.man) or (may_be_lost and self.learned.named(case.replaces) is None)

    @property
    def case_count(self) -> int:
        authored = {case.name for layer in self.lineage() for case in layer.cases}
        return len(authored) + len(self.learned or self.converted)

    def files(self) -> list[Path]:
        """All that this folder's part of the base is read from."""
        loose = (self.folder / name for name in (manifest.FILE, SCOPES_FILE, PINNED_ROOT, learned.FILE))
        inner = (path for name in ("functions", "cases") for path in toml_files(self.folder / name).values())
        return [*(path for path in loose if path.exists()), *inner]

    @property
    def revision(self) -> str:
        """Changes with any file of this base or those beneath, but not with their line ends."""
        paths = [HANDCRAFTED_FILE, *(path for layer in self.lineage() for path in layer.files())]
        return digest_of((path.name, path.read_bytes().replace(b"\r\n", b"\n")) for path in paths)[:12]

    def notices(self) -> list[str]:
        return [
            f"{layer.parent.name} has changed since {layer.name} was built on it, so the same cases may play "
            f"differently. `precedent index --accept --base {for_shell(layer.folder)}` records the new revision."
            for layer in self.lineage()
            if layer.built_on and layer.parent and layer.parent.is_shipped and layer.built_on != layer.parent.revision
        ]


def stamp(layer: Layer) -> list[tuple[str, int, int]]:
    """Something that changes whenever one of the base's files does."""
    patterns = ("*.toml", "*.npz", "*/*.[tT][oO][mM][lL]")
    paths = (path for each in layer.lineage() for pattern in patterns for path in each.folder.glob(pattern))
    return sorted((str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.exists())


def toml_files(folder: Path) -> dict[str, Path]:
    """Return the folder's TOML files by name. Hidden files and editors' backups are passed over; a case saved as
    `x.toml.txt` is not."""
    try:
        with os.scandir(folder) if folder.is_dir() else contextlib.nullcontext(()) as entries:
            is_folder = {entry.name: entry.is_dir() for entry in entries if entry.name[0] not in ".#~"}
    except OSError as error:
        raise InputError(f"{folder}: {describe(error)}") from None
    if len(is_folder) > 2 * MAX_CASES:
        raise InputError(f"{folder}: more than {MAX_CASES:,} files")
    for name in sorted(is_folder):
        if name.lower().endswith(".toml.txt") or is_folder[name]:
            raise InputError(
                f"{folder / name}: only files that end in .toml, straight inside {folder.name}/, can be read"
            )
    return {name[:-5]: folder / name for name in sorted(is_folder) if name.lower().endswith(".toml")}


def _read_named(path: Path) -> Function:
    table = TomlTable.read(path)
    return function_of(table, table.keys(FunctionKeys))


@functools.cache
def _root_in(path: Path) -> NDArray[np.float64]:
    below = np.zeros((len(TERMS), 2)) if path == HANDCRAFTED_FILE else _root_in(HANDCRAFTED_FILE)
    return changed_root(below, _read_named(path).settings)


def _read_parent(table: TomlTable, extends: str, folder: Path, children: tuple[Path, ...]) -> Layer | None:
    if not extends:
        return None
    with table.located("extends"):
        if unpacked_store() in folder.parents and extends not in shipped_names() and not _BESIDE.fullmatch(extends):
            raise InputError(f"a pack may extend only what it holds, not {extends[:100]!r}")
        below, chain = find_base(extends, folder), (*children, folder.resolve())
        if below.resolve() in chain:
            raise InputError(f"extends goes in a circle: {' -> '.join(p.name for p in (*chain, below.resolve()))}")
        if len(chain) >= MAX_LAYERS:
            raise InputError(f"more than {MAX_LAYERS} bases extend one another")
    return read_layer(below, children=chain)


def read_layer(folder: Path, drafts: Drafts | None = None, children: tuple[Path, ...] = ()) -> Layer:
    finish_edit(folder)
    table = TomlTable.read(folder / manifest.FILE)
    table.require_format()
    keys = table.keys(manifest.Manifest)
    if parent := _read_parent(table, keys.extends, folder, children):
        layer = Layer(folder, keys.title, parent, parent.root, parent.root_file, parent.learned, parent.converted)
    else:
        root_file = folder / PINNED_ROOT if (folder / PINNED_ROOT).exists() else HANDCRAFTED_FILE
        layer = Layer(folder, keys.title, None, _root_in(root_file), root_file)
    if (folder / learned.FILE).exists():
        layer.root_file = folder / learned.FILE
        found = learned.read_learned(layer.root_file, layer.root)
        layer.learned, layer.converted, layer.root = found.cases, found.converted, found.root
    layer.induction, layer.style = manifest.read_induction(table), manifest.read_style(table, folder)
    layer.built_on = keys.revision
    _read_contents(layer, table, drafts or {})
    return layer


def with_cases(layer: Layer, drafts: Drafts) -> Layer:
    """The layer with the cases that its folder now holds, changed as the drafts say. Its learned cases, which are slow
    to read and which no edit changes, are not read again."""
    _read_contents(fresh := replace(layer), TomlTable.parse(layer.folder, ""), drafts)
    return fresh


def _tell_of_strays(folder: Path) -> None:
    """Give notice of cases that lie where none is read."""
    own, loose = folder / "cases", (path for path in folder.glob("*.toml") if path.name != manifest.FILE)
    with contextlib.suppress(OSError, InputError):
        for path in folder.glob("[Cc][Aa][Ss][Ee]*"):
            if path.name.lower() in ("case", "cases") and not (own.exists() and own.samefile(path)):
                NOTICES.warning(f"{path} is not read; cases belong in {own}")
        for path in loose:
            if path.name != SCOPES_FILE and re.search(r"(?mi)^\s*positions\s*=", read_text(path, MAX_FILE_BYTES)):
                NOTICES.warning(f"{path} is not read; cases belong in {own}")


def _read_contents(layer: Layer, table: TomlTable, drafts: Drafts) -> None:
    _tell_of_strays(layer.folder)
    pinned = layer.lineage()[0].folder / PINNED_ROOT
    files: dict[str, Path] = {HANDCRAFTED: pinned if pinned.exists() else HANDCRAFTED_FILE}
    for each in layer.lineage():
        files |= toml_files(each.folder / "functions")
    read_named = functools.cache(_read_named)

    def named_function(name: str) -> Function:
        if name not in files:
            raise InputError(unknown("function", name, files))
        return Function() if files[name] == layer.root_file else read_named(files[name])

    if name := table.values.get("function"):
        with table.located("function"):
            function = named_function(name)
            if function.scale != 1 or function.bonus or any(setting.whose != "both" for setting in function.settings):
                raise InputError(f"{name} serves the whole base, so it may hold only [both]")
        layer.root, layer.root_file = changed_root(layer.root, function.settings), files[name]
    paths = {name: layer.folder / "cases" / f"{name}.toml" for name in drafts} | toml_files(layer.folder / "cases")
    kept = [(paths[name], drafts.get(name)) for name in sorted(paths) if drafts.get(name, "") is not None]
    if len(kept) > MAX_CASES:
        raise InputError(f"{layer.folder}: more than {MAX_CASES:,} case files")
    layer.cases = read_cases(layer.folder, kept, named_function)
