"""Making a base and changing its cases. An edit is tried in memory, and reaches the disk only if the base is sound."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from os.path import relpath
from pathlib import Path

from ...cbr.cases.case import Base
from ...cbr.errors import InputError
from ..formats import manifest
from ..formats.cases import case_schema
from ..formats.document import FORMAT, MAX_FILE_BYTES, quoted
from ..formats.files import write_folder
from ..formats.folders import SCOPES_FILE, Drafts, read_layer, toml_files
from ..formats.locations import SHIPPED, find_base, is_shipped_name, unpacked_store
from ..formats.safe_text import for_shell
from ..formats.text import encode, read_text, rewritten
from ..formats.transactions import locked
from ..induced import Scoped, scope_cases
from ..loading import complete
from .drafting import SCHEMA_FILE, Draft, changed_text, new_text, require_name
from .history import record
from .squares import in_terms_of, new_values


def manifest_text(folder: Path, title: str, extends: str | None, **more: str) -> str:
    """`extends` is as the user wrote it, from the current folder."""
    values = {"title": title, **more}
    if extends:
        parent = read_layer(find_base(extends))
        try:
            place = relpath(Path(extends).expanduser().resolve(), folder.resolve())
        except ValueError:  # another drive
            place = str(Path(extends).resolve())
        place = f"./{place}" if is_shipped_name(place) else Path(place).as_posix()
        values["extends"] = parent.name if parent.is_shipped else place
        values |= {"revision": parent.revision} if parent.is_shipped else {}
    return f"format = {FORMAT}\n" + "".join(f"{key} = {quoted(value)}\n" for key, value in values.items())


def create_base(folder: Path, extends: str | None, title: str = "") -> None:
    if is_shipped_name(name := folder.resolve().name.casefold()):
        raise InputError(f"{folder}: {name} is the name of a shipped base; choose another, such as my-{name}")
    text = manifest_text(folder, title or folder.resolve().name, extends)
    write_folder(folder, {SCHEMA_FILE: json.dumps(case_schema(), indent=1).encode(), manifest.FILE: encode(text)})
    (folder / "cases").mkdir(exist_ok=True)


def own_folder(name: str) -> Path:
    """The folder of a base that may be edited."""
    folder = find_base(name)
    if folder.parent == SHIPPED or unpacked_store() in folder.parents:
        kind = "shipped" if folder.parent == SHIPPED else "packed"
        remedy = f"precedent init mine --extends {for_shell(name)}"
        raise InputError(f"{name} is a {kind} base, which cannot be edited; run `{remedy}`")
    return folder


class Editor:
    """Made by `editing`, which holds the lock. Each method returns the base as it then is."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.paths = toml_files(folder / "cases")

    def text_of(self, name: str) -> str:
        return read_text(self.paths[name], MAX_FILE_BYTES)

    def text_for(self, draft: Draft) -> str:
        return new_text(replace(draft, values=new_values(draft.values)), (self.folder / SCHEMA_FILE).exists())

    def require_free(self, *names: str) -> None:
        # Some systems hold two names that differ only in case to be the same file.
        taken = {name.casefold(): name for name in self.paths}
        for name in map(require_name, names):
            if name.casefold() in taken:
                raise InputError(f"{self.folder}: already has a case {taken[name.casefold()]}; `case edit` changes it")

    def add(self, texts: Mapping[str, str], description: str) -> Base:
        self.require_free(*texts)
        return self.apply(texts, description)

    def change(self, name: str, text: str, draft: Draft) -> Base:
        try:
            changed = changed_text(text, in_terms_of(text, draft))
        except InputError as error:
            raise InputError(f"{self.paths.get(name, name)}: {error}") from None
        return self.apply({name: changed}, f"edit {name}")

    def _file(self, name: str, text: str | None) -> tuple[str, bytes | None]:
        path = self.paths.get(name)
        if text is not None and path and b"\r\n" in path.read_bytes():
            text = text.replace("\n", "\r\n")
        content = None if text is None else rewritten(path, text) if path else encode(text)
        if len(content or b"") > MAX_FILE_BYTES:
            raise InputError(f"the case {name} would be larger than the limit of {MAX_FILE_BYTES:,} bytes")
        return f"cases/{path.name if path else f'{require_name(name)}.toml'}", content

    def check(self, drafts: Drafts, afresh: bool = False) -> tuple[Base, Scoped]:
        """The base as it would be. Nothing is written."""
        layer = read_layer(self.folder, drafts)
        scoped = scope_cases(layer, afresh)
        return complete(layer, scoped), scoped

    def with_draft(self, name: str, draft: Draft) -> Base:
        """The base as it would be with this case added."""
        return self.check({name: self.text_for(draft)})[0]

    def apply(
        self, drafts: Drafts, description: str, others: Mapping[str, bytes] | None = None, afresh: bool = False
    ) -> Base:
        changes = dict(self._file(name, text) for name, text in drafts.items()) | dict(others or {})
        base, scoped = self.check(drafts, afresh)
        # Last, because a scope that is missing is simply induced again.
        if scoped.text is not None:
            changes[SCOPES_FILE] = encode(scoped.text)
        if changes:
            record(self.folder, changes, description)
        return base

    def accept_revision(self) -> Base:
        layer, text = read_layer(self.folder), read_text(self.folder / manifest.FILE, MAX_FILE_BYTES)
        if layer.parent is None or not layer.parent.is_shipped:
            raise InputError(f"{self.folder}: does not itself extend a shipped base, so it records no revision")
        layer.built_on = layer.parent.revision
        base, changed = complete(layer, scope_cases(layer)), changed_text(text, Draft({"revision": layer.built_on}))
        record(self.folder, {manifest.FILE: rewritten(self.folder / manifest.FILE, changed)}, "accept the revision")
        return base


@contextmanager
def editing(name: str) -> Iterator[Editor]:
    folder = own_folder(name)
    with locked(folder):
        yield Editor(folder)
