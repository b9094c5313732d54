"""A base as a value that can travel to another machine, and that later edits to its folder do not change."""

import contextlib
import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .document import FORMAT, Table, quoted
from .folders import Layer


@dataclass(frozen=True)
class Bundle:
    top: str  # a shipped base's name, or the folder among `files` to load
    files: tuple[tuple[str, bytes], ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:20]

    def unpack(self, store: Path) -> str:
        """Write the files under `store`, unless they are there already. Returns what to load."""
        if not self.files:
            return self.top
        folder = store / self.digest
        if not folder.exists():
            store.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=store) as scratch:
                draft = Path(scratch) / "draft"
                for name, content in self.files:
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(content)
                with contextlib.suppress(OSError):  # another process got there first
                    draft.rename(folder)
        return str(folder / self.top)


def bundle(top: Layer) -> Bundle:
    files: list[tuple[str, bytes]] = []
    below = ""
    for number, layer in enumerate(top.lineage()):
        if layer.is_shipped:
            below = layer.name
            continue
        place, function = f"layer-{number}", Table.read(layer.folder / "base.toml").get("function", str, "")
        extends = f"../{below}" if files else below
        manifest = f"format = {FORMAT}\nextends = {quoted(extends)}\nfunction = {quoted(function)}\n"
        files.append((f"{place}/base.toml", manifest.encode()))
        for pattern in ("scopes.toml", "cases/[!.#~]*.[tT][oO][mM][lL]", "functions/[!.#~]*.[tT][oO][mM][lL]"):
            for path in sorted(layer.folder.glob(pattern)):
                files.append((f"{place}/{path.relative_to(layer.folder).as_posix()}", path.read_bytes()))
        below = place
    return Bundle(below, tuple(files))
