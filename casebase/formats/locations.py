"""Where a base is: among the shipped ones, in a folder, or in a packed file."""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from ...cbr.errors import NOTICES, InputError, unknown
from ...cbr.native.cache import cache_root
from .. import SHIPPED, ShippedName, shipped_names
from .files import write_bytes, write_folder
from .records import require_format
from .text import describe
from .zips import read_zip

SHIPPED_PREFIX = "shipped:"
HANDCRAFTED: str = ShippedName("handcrafted")
PACK_SUFFIX = ".precedent"
PACK_NOTE = "pack.toml"
PACK_FORMAT = 1
_NAME = r"[^/\\:\0.][^/\\:\0]{0,150}"
_PACKED_FILE = re.compile(rf"[0-9]{{1,2}}/{_NAME}/(?:(?:cases|functions)/)?{_NAME}\.(?i:toml|npz)")
_OWN_FILE = re.compile(r"(?is)(base|scopes|root)\.toml|learned\.npz|(cases|functions)/.*\.toml(\.txt)?|\.edits/.*")


def is_shipped_name(name: str) -> bool:
    return name.removeprefix(SHIPPED_PREFIX) in shipped_names()


def lasting_name(name: str) -> str:
    """A name that finds the same base from another folder."""
    return name if is_shipped_name(name) else str(Path(name).expanduser().resolve())


def base_holding(path: Path) -> Path | None:
    """The base that reads a file at this absolute path, or would if there were one."""
    bases = (folder for folder in path.parents[:2] if (folder / "base.toml").exists())
    return next((base for base in bases if _OWN_FILE.fullmatch(path.relative_to(base).as_posix())), None)


def digest_of(files: Iterable[tuple[str, bytes]]) -> str:
    digest = hashlib.sha256()
    for name, content in files:
        digest.update(f"{name}\0{len(content)}\0".encode(errors="replace") + content)
    return digest.hexdigest()[:20]


def _mend(files: dict[str, bytes], folder: Path) -> None:
    """Make the folder hold just these files. It is done file by file, since another process may be reading them."""
    for path in list(folder.rglob("*")):
        is_wanted, is_draft = path.relative_to(folder).as_posix() in files, path.suffix == ".tmp"
        if path.is_symlink() or not (is_wanted or is_draft or path.is_dir()):
            path.unlink(missing_ok=True)
    for name, content in files.items():
        if not (path := folder / name).is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_bytes(path, content)


def unpack(files: Iterable[tuple[str, bytes]], folder: Path) -> None:
    """Make the folder, whole or not at all. One that is there already is checked, since caches get half cleaned."""
    contents = dict(files)
    if not folder.exists():
        try:
            return write_folder(folder, contents)
        except (InputError, OSError):
            if not folder.exists():  # otherwise another process got there first
                raise
    _mend(contents, folder)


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


def _shipped_base(name: str, beside: Path | None) -> Path:
    shipped, own = SHIPPED / name.removeprefix(SHIPPED_PREFIX), (beside or Path()) / name
    is_base = os.path.exists(own / "base.toml") or (os.path.isfile(own) and zipfile.is_zipfile(own))  # noqa: PTH110, PTH113
    if is_base and not isinstance(name, ShippedName) and not own.samefile(shipped):
        choice = f"write ./{name} for your own, or {SHIPPED_PREFIX}{name} for the shipped one"
        if beside is None:
            raise InputError(f"{name} could mean two bases, since {own.absolute()} has a shipped base's name; {choice}")
        # A stored base must go on scoring as it did.
        NOTICES.warning(f"{beside}: extends the shipped base {name}, and not {own}; {choice}")
    return shipped


def find_base(name: str, beside: Path | None = None) -> Path:
    """A shipped name, or else the path of a folder, of its `base.toml`, or of a pack.

    `./starter` is always a path, and `shipped:starter` never is. `beside` is the base whose `extends` has the name.
    """
    if is_shipped_name(name):
        return _shipped_base(name, beside)
    try:
        path = (beside or Path()) / Path(name).expanduser()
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
