"""A base as a value that can travel, and that later edits to its folder do not change."""

from dataclasses import dataclass
from pathlib import Path

from ..formats import manifest
from ..formats.document import MAX_FILE_BYTES
from ..formats.folders import HANDCRAFTED_FILE, PINNED_ROOT, Layer
from ..formats.locations import PACK_FORMAT, PACK_NOTE, SHIPPED_PREFIX, digest_of, unpack
from ..formats.text import read_text
from ..formats.zips import zip_bytes
from .drafting import Draft, changed_text, name_from, without_function


@dataclass(frozen=True)
class Bundle:
    top: str  # a shipped base's name, or the folder among `files` to load
    files: tuple[tuple[str, bytes], ...]

    @property
    def digest(self) -> str:
        return digest_of(((self.top, b""), *self.files))

    def unpack(self, store: Path) -> str:
        """Write the files under `store`, unless they are there already. Returns what to load."""
        if not self.files:
            return SHIPPED_PREFIX + self.top
        unpack(self.files, store / self.digest)
        return str(store / self.digest / self.top)


def bundle(top: Layer, with_shipped: bool = False) -> Bundle:
    files: dict[str, bytes] = {}
    below = ""
    for number, layer in enumerate(top.lineage()):
        if layer.is_shipped and not with_shipped:
            below = layer.name
            continue
        place, extends = f"{number}/{name_from(layer.name) or 'base'}", f"../../{below}" if files else below
        if with_shipped and not number:
            files[f"{place}/{PINNED_ROOT}"] = HANDCRAFTED_FILE.read_bytes()
        files |= {f"{place}/{path.relative_to(layer.folder).as_posix()}": path.read_bytes() for path in layer.files()}
        # Once it is in a pack, a base no longer counts as shipped, so an orphan would be taken for an ordinary case.
        for path in (Path(case.source) for case in layer.cases if with_shipped and top.is_orphan(case)):
            files[f"{place}/cases/{path.name}"] = without_function(read_text(path, MAX_FILE_BYTES)).encode()
        if extends:
            text = changed_text(read_text(layer.folder / manifest.FILE, MAX_FILE_BYTES), Draft({"extends": extends}))
            files[f"{place}/{manifest.FILE}"] = text.encode()
        below = place
    return Bundle(below, tuple(files.items()))


def pack_bytes(top: Layer) -> bytes:
    """One file that plays the same whatever becomes of the shipped bases."""
    return zip_bytes({PACK_NOTE: f"format = {PACK_FORMAT}\n".encode(), **dict(bundle(top, True).files)})
