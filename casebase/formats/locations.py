"""Where a base is: among the shipped ones, in a folder, or in a packed file."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from ...cbr.errors import InputError, unknown
from ...cbr.native.cache import cache_root
from .files import write_folder
from .records import require_format
from .text import describe
from .zips import read_zip

SHIPPED = Path(__file__).parents[1] / "bases"
HANDCRAFTED = "handcrafted"
PACK_SUFFIX = ".precedent"
PACK_NOTE = "pack.toml"
PACK_FORMAT = 1
_NAME = r"[^/\\:\0.][^/\\:\0]{0,150}"
_PACKED_FILE = re.compile(rf"[0-9]{{1,2}}/{_NAME}/(?:(?:cases|functions)/)?{_NAME}\.(?i:toml|npz)")
_OWN_FILE = re.compile(r"(?is)(base|scopes|root)\.toml|learned\.npz|(cases|functions)/.*\.toml(\.txt)?|\.edits/.*")


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob("*/base.toml"))


def base_holding(path: Path) -> Path | None:
    """The base that reads a file at this absolute path, or would if there were one."""
    bases = (folder for folder in path.parents[:2] if (folder / "base.toml").exists())
    return next((base for base in bases if _OWN_FILE.fullmatch(path.relative_to(base).as_posix())), None)


def digest_of(files: Iterable[tuple[str, bytes]]) -> str:
    digest = hashlib.sha256()
    for name, content in files:
        digest.update(f"{name}\0{len(content)}\0".encode(errors="replace") + content)
    return digest.hexdigest()[:20]


def unpack(files: Iterable[tuple[str, bytes]], folder: Path) -> None:
    """Make the folder, whole or not at all, unless it is there already."""
    try:
        if not folder.exists():
            write_folder(folder, dict(files))
    except (InputError, OSError):
        if not folder.exists():  # otherwise another process got there first
            raise


def unpacked_store() -> Path:
    return cache_root() / "bases"


def _open_pack(path: Path) -> Path:
    """Unpack a pack, whose layers are folders `0/name`, `1/name` and so on. The last is the base."""
    files = read_zip(path)
    version = re.fullmatch(rb"format = ([0-9]{1,9})\s*", files.pop(PACK_NOTE, b""))
    if version:
        require_format(path, int(version[1]), [PACK_FORMAT])
    if strange := next((name for name in files if not _PACKED_FILE.fullmatch(name)), None):
        raise InputError(f"{path}: not a packed base, because it holds {strange[:100]!r}")
    tops = [name for name in files if name.split("/")[2] == "base.toml"]
    if not version or not tops:
        raise InputError(f"{path}: not a packed base; `precedent pack` makes one")
    folder = unpacked_store() / digest_of(files.items())
    unpack(files.items(), folder)
    return (folder / max(tops, key=lambda name: int(name.split("/")[0]))).parent


def find_base(name: str, beside: Path = Path()) -> Path:
    """A shipped name, or else the path of a folder, of its `base.toml`, or of a pack. `./starter` is always a path."""
    if name in shipped_names():
        return SHIPPED / name
    try:
        path = beside / Path(name).expanduser()
        folder = path.parent if path.name == "base.toml" else path
        if (folder / "base.toml").exists():
            return folder
        if folder.is_dir():
            raise InputError(f"{folder}: not a base, because it holds no base.toml")
        if path.is_file():
            return _open_pack(path)
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{name[:200]}: {describe(error) if isinstance(error, OSError) else error}") from None
    raise InputError(f"{unknown('base', name, shipped_names())} (and there is no {path.resolve()})")
