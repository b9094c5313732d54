"""Editing a base's own cases, while the rest of the base stays in memory.

The learned cases of `standard` are slow to read and take over 100 MB, and an edit never changes them.
"""

from ...casebase.editing.editor import Editor
from ...casebase.formats.folders import Drafts, Layer, with_cases
from ...casebase.induced import Scoped, scope_cases
from ...casebase.loading import complete
from ...cbr.cases.case import Base


class LayerEditor(Editor):
    """An editor for a base that has been read already."""

    def __init__(self, layer: Layer) -> None:
        super().__init__(layer.folder)
        self._layer = layer

    def check(self, drafts: Drafts, afresh: bool = False) -> tuple[Base, Scoped]:
        scoped = scope_cases(layer := with_cases(self._layer, drafts), afresh)
        return complete(layer, scoped), scoped
