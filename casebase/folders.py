"""Finding a base, and reading it with all that it extends. Nothing here needs the kernel."""

import functools
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..cbr.cases import Case, Function, changed_root
from ..cbr.components import TERMS
from ..cbr.errors import InputError, unknown
from .cases import read_case
from .document import Table
from .files import describe
from .functions import FUNCTION_KEYS, read_function

SHIPPED = Path(__file__).parent / "bases"
HANDCRAFTED = "handcrafted"
MAX_CASES = 20_000
MAX_LAYERS = 16
_HANDCRAFTED_FILE = SHIPPED / HANDCRAFTED / "functions" / f"{HANDCRAFTED}.toml"


@dataclass
class Layer:
    """One folder of a base."""

    folder: Path
    title: str
    parent: "Layer | None"
    root: NDArray[np.float64]
    root_file: Path  # the function that the root already includes
    cases: list[Case] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def is_shipped(self) -> bool:
        return self.folder.parent == SHIPPED

    def lineage(self) -> list["Layer"]:
        """From the bottom base to this one."""
        return [*(self.parent.lineage() if self.parent else ()), self]

    @property
    def case_count(self) -> int:
        return len({case.name for layer in self.lineage() for case in layer.cases})


def stamp(layer: Layer) -> list[tuple[str, int, int]]:
    """Something that changes whenever one of the base's files does."""
    paths = (path for each in layer.lineage() for path in (*each.folder.glob("*.toml"), *each.folder.glob("*/*.toml")))
    return sorted((str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.exists())


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob("*/base.toml"))


def find_base(name: str, beside: Path = Path()) -> Path:
    """A shipped name, or else the path of a base's folder or of its `base.toml`. `./starter` is always a path."""
    if name in shipped_names():
        return SHIPPED / name
    try:
        path = beside / Path(name).expanduser()
        folder = path.parent if path.name == "base.toml" else path
        if (folder / "base.toml").exists():
            return folder
        if folder.is_dir():
            raise InputError(f"{folder}: not a base, because it holds no base.toml")
    except (OSError, RuntimeError) as error:
        raise InputError(f"{name[:200]}: {describe(error) if isinstance(error, OSError) else error}") from None
    raise InputError(f"{unknown('base', name, shipped_names())} (and there is no such folder)")


def _toml_files(folder: Path) -> dict[str, Path]:
    """By name. Hidden files and editors' backups are passed over; a case saved as `x.toml.txt` is not."""
    try:
        paths = sorted(path for path in folder.iterdir() if path.name[0] not in ".#~") if folder.is_dir() else []
    except OSError as error:
        raise InputError(f"{folder}: {describe(error)}") from None
    for path in paths:
        if path.name.lower().endswith(".toml.txt") or path.is_dir():
            raise InputError(f"{path}: only files that end in .toml, straight inside {folder.name}/, can be read")
    return {path.stem: path for path in paths if path.suffix.lower() == ".toml"}


def _read_named(path: Path) -> Function:
    table = Table.read(path)
    table.allow(("title", "note", *FUNCTION_KEYS))
    return read_function(table)


@functools.cache
def _handcrafted_root() -> NDArray[np.float64]:
    return changed_root(np.zeros((len(TERMS), 2)), _read_named(_HANDCRAFTED_FILE).settings)


def read_layer(folder: Path, children: tuple[Path, ...] = ()) -> Layer:
    table = Table.read(folder / "base.toml")
    table.require_format()
    table.allow(("format", "title", "note", "extends", "function"))
    parent = None
    if extends := table.get("extends", str, ""):
        with table.blame("extends"):
            below, chain = find_base(extends, folder), (*children, folder.resolve())
            if below.resolve() in chain:
                raise InputError(f"extends goes in a circle: {' -> '.join(p.name for p in (*chain, below.resolve()))}")
            if len(chain) >= MAX_LAYERS:
                raise InputError(f"more than {MAX_LAYERS} bases extend one another")
        parent = read_layer(below, chain)
    root, root_file = (parent.root, parent.root_file) if parent else (_handcrafted_root(), _HANDCRAFTED_FILE)
    layer = Layer(folder, table.get("title", str, ""), parent, root, root_file)
    _read_contents(layer, table)
    return layer


def _read_contents(layer: Layer, table: Table) -> None:
    files = {HANDCRAFTED: _HANDCRAFTED_FILE}
    for each in layer.lineage():
        files |= _toml_files(each.folder / "functions")
    read_named = functools.cache(_read_named)

    def named_function(name: str) -> Function:
        if name not in files:
            raise InputError(unknown("function", name, files))
        return Function() if files[name] == layer.root_file else read_named(files[name])

    if name := table.get("function", str, ""):
        with table.blame("function"):
            function = named_function(name)
            if function.scale != 1 or function.bonus or any(setting.whose != "both" for setting in function.settings):
                raise InputError(f"{name} serves the whole base, so it may hold only [both]")
        layer.root, layer.root_file = changed_root(layer.root, function.settings), files[name]
    paths = _toml_files(layer.folder / "cases")
    if len(paths) > MAX_CASES:
        raise InputError(f"{layer.folder}: more than {MAX_CASES:,} case files")
    layer.cases = [read_case(path, named_function) for path in paths.values()]
