"""The text of a case that is not the base's own, from which a copy is made."""

from pathlib import Path

from ...casebase.editing.copying import text_of_learned
from ...casebase.editing.drafting import SCHEMA_LINE, Draft, changed_text
from ...casebase.formats.document import MAX_FILE_BYTES, TomlTable
from ...casebase.formats.text import read_text
from ...cbr.cases.case import Case
from ...cbr.errors import InputError
from ...cbr.scopes.mirroring import squares_for


def copy_of(found: Case) -> str:
    """A scope that was induced is written out, so that the copy has the same."""
    if found.learned:
        return text_of_learned(found)
    if not found.positions:
        raise InputError(f"{found.name} is a style; copy the [style] tables of {found.source} by hand")
    text = read_text(Path(found.source), MAX_FILE_BYTES)
    tests = [squares_for(not found.board_squares, test.text) for test in found.tests]
    has_when = TomlTable.parse(Path(found.source), text).values.get("when")
    draft = Draft() if has_when or found.man else Draft({"when": tests or ["us.king"]})
    return changed_text(text.removeprefix(SCHEMA_LINE), draft)
