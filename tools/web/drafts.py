"""Reading the draft of a case. Only the draft is parsed, so a change to it is quick however large the base is."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

from ...casebase.editing.drafting import Draft, changed_text
from ...casebase.editing.editor import Editor
from ...casebase.editing.squares import in_terms_of
from ...casebase.formats.folders import Layer, with_cases
from ...casebase.induced import scope_cases
from ...casebase.ordinary import ordinary_samples
from ...cbr.cases.case import Base, Case
from ...cbr.errors import InputError
from ...cbr.index.induced_scopes import as_seen, single_out
from ...cbr.index.own_positions import require_own_men, require_own_positions
from ...cbr.scopes.grammar import parse_test
from ..reports.explanations import tests_for
from .layers import LayerEditor


def version_of(editor: Editor, name: str) -> str:
    """A digest of the case's file, or an empty text if the base has no such case of its own."""
    return hashlib.sha256(editor.text_of(name).encode(errors="replace")).hexdigest() if name in editor.paths else ""


def free_name(editor: Editor, stem: str) -> str:
    taken = {name.casefold() for name in editor.paths}
    return next(name for n in range(1, 10**6) if (name := stem + f"-{n}" * (n > 1)).casefold() not in taken)


@dataclass(frozen=True)
class Drafting:
    """A draft's text, the base in which it would be saved, and its place there."""

    layer: Layer
    name: str
    text: str
    opened: str = ""  # the case that the draft was opened from. Saving under another name renames that case

    @property
    def _others(self) -> list[Case]:
        return [case for case in self.layer.cases if case.name not in (self.name, self.opened)]

    @cached_property
    def _as_written(self) -> Case:
        """The text is read as the only case of the folder. It may name any function that the base has."""
        texts = dict.fromkeys(case.name for case in self.layer.cases) | {self.name: self.text}
        return next(case for case in with_cases(self.layer, texts).cases if case.name == self.name)

    @cached_property
    def _needs_own_scope(self) -> bool:
        """A base cannot induce the scopes of two cases that have the same position."""
        draft = self._as_written
        own = {as_seen(epd, draft.side) for epd in draft.epds}
        theirs = (as_seen(epd, case.side) for case in self._others if case.when is None for epd in case.epds)
        return draft.when is None and not own.isdisjoint(theirs)

    def _scoped(self) -> Case:
        draft = self._as_written
        if draft.when is not None:
            return draft
        if self._needs_own_scope:
            (tests,) = single_out([draft], ordinary_samples(), self.layer.induction)
            return replace(draft, when=tuple(map(parse_test, tests)))
        scoped = scope_cases(replace(self.layer, cases=[*self._others, draft]))
        return next(case for case in scoped.cases if case.name == self.name)

    @cached_property
    def case(self) -> Case:
        """The draft as a case with its scope, checked against its own positions."""
        try:
            case = self._scoped()
            require_own_positions([case])
            require_own_men([case])
        except InputError as error:
            raise InputError(
                str(error).replace(f"{self.layer.folder / 'cases' / self.name}.toml", "the draft")
            ) from None
        return case

    def text_to_save(self) -> str:
        """Where the base could not induce the draft's scope, the scope that the draft shows is written into it."""
        scope = Draft({"when": tests_for(self.case, self.case.side)})
        return changed_text(self.text, in_terms_of(self.text, scope)) if self._needs_own_scope else self.text

    def base_with(self, text: str | None) -> Base:
        """The base with that text in the place of the case that was opened, or with nothing in its place."""
        return LayerEditor(self.layer).check(dict.fromkeys(filter(None, [self.opened])) | {self.name: text})[0]
