"""`case`: adding, changing and reading cases."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from ...casebase.editing.copying import text_of_learned
from ...casebase.editing.drafting import position_text, require_name
from ...casebase.editing.editor import editing, own_folder
from ...casebase.editing.history import take_step
from ...casebase.formats.folders import read_layer
from ...casebase.formats.safe_text import harmless, plural
from ...casebase.loading import load_base
from ...cbr.board.legality import read_position
from ...cbr.cases.case import Base, is_off, switched_off
from ...cbr.errors import InputError
from ...cbr.explain.impact import upset_share
from ...cbr.explain.learned_cases import find_case, stand_ins
from ...cbr.explain.words.material import colour_name
from ..authoring.copies import copy_of
from ..authoring.importing import drafts_from
from ..reports.bases import idle_words
from ..reports.explanations import effect_words, holds_words
from . import case_options
from .case_fit import fit
from .case_reading import case_argument, list_cases, show
from .case_suggest import suggest
from .case_test import test
from .common import PATH, json_option, own_base_option, print_result, warn

_overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace even a file changed by hand since. The opposite command brings it back."
)


@click.group(commands=[fit, list_cases, show, suggest, test])
def case() -> None:
    """Add, change, fit, read and test cases. Every edit is checked and rebuilds the index, and can be undone."""


def _announce(verb: str, base: Base, name: str) -> None:
    found = find_case(base, name)
    moves = [words for words in effect_words(found) if found.prefers and words.startswith("We play")]
    print(harmless(" ".join([f"{verb} {name}. {holds_words(found)}.", *moves])))
    if share := upset_share(base, found):
        warn(
            f"it moves {share:.1%} of ordinary positions by a pawn or more. If you did not mean that, narrow it with "
            "--when, or let `case fit` find its numbers"
        )
    for words in idle_words(base, found):
        warn(f"{words} Set terms in centipawns")
    # A copy's position and side are the original's, so its author cannot have mistaken them.
    if found.prefers and not found.replaces and all(board.turn != found.side for board in found.positions):
        us, them = colour_name(found.side), colour_name(not found.side)
        warn(
            f"the case prefers moves for {us}, but it is {them}'s move. If you meant {them}, give --side {them.lower()}"
        )


@case.command()
@click.argument("name")
@own_base_option
@case_options.all_options
def add(name: str, base: str, **flags: Any) -> None:
    """Add the case NAME. At a terminal, given no more than a position, it shows the board and asks for the rest."""
    draft = case_options.draft_from(flags)
    require_name(name)
    if (
        not (draft.settings or draft.search or draft.expectations)
        and draft.values.keys() <= {"positions", "side", "squares", "source"}
        and case_options.at_terminal()
    ):
        with editing(base) as editor:
            editor.require_free(name)
        draft = case_options.interview(draft, partial(editor.with_draft, name))
    if "positions" not in draft.values:
        raise click.UsageError("give --position, or --from-pgn with --after")
    with editing(base) as editor:
        _announce("Added", editor.add({name: editor.text_for(draft)}, f"add {name}"), name)


@case.command()
@case_argument
@own_base_option
@case_options.all_options
@click.option("--add-position", "more", multiple=True, metavar="POSITION", help="One more, keeping the others.")
@click.option("--unset", multiple=True, metavar="KEY", help="Remove a setting, or a key such as `when`.")
def edit(name: str, base: str, more: tuple[str, ...], unset: tuple[str, ...], **flags: Any) -> None:
    """Change the case NAME, keeping its comments. With no flags, open it in your editor.

    --when, --prefer and --position each replace the whole of their list.
    A case from a base beneath is first copied into this one, where it takes the original's place.
    """
    positions = [position_text(read_position(text)) for text in more]
    draft = replace(case_options.draft_from(flags), more_positions=positions, unset=unset)
    by_hand = not any(vars(draft).values())
    if not any(vars(replace(draft, values={})).values()) and draft.values.keys() == {"squares"}:
        raise click.UsageError("--squares says only how this command names squares; say what to change as well")
    if by_hand and not case_options.at_terminal():
        raise click.UsageError("say what to change, as in --set us.mobility=150%")
    with editing(base) as editor:
        former = editor.text_of(name) if name in editor.paths else None
        text = copy_of(find_case(load_base(base), name)) if former is None else former
        if not by_hand:
            _announce("Changed", editor.change(name, text, draft), name)
            return
    _edit_by_hand(base, name, text, former)


def _edit_by_hand(base: str, name: str, text: str, former: str | None) -> None:
    """The base is not locked while the editor is open, so the case may have changed by the time that it closes."""
    while (edited := click.edit(text, extension=".toml", require_save=False)) is not None:
        text = edited
        try:
            with editing(base) as editor:
                now = editor.text_of(name) if name in editor.paths else None
                if now != former:
                    former = now
                    raise InputError(f"{name} was changed by something else meanwhile. Saving again will replace that.")
                _announce("Changed", editor.apply({name: text}, f"edit {name}"), name)
            return
        except InputError as error:
            click.confirm(f"{error}\nGo back to the editor?", default=True, abort=True)


@case.command()
@case_argument
@own_base_option
def remove(name: str, base: str) -> None:
    """Remove the case NAME. A learned case is switched off, by a case of its name that does nothing."""
    with editing(base) as editor:
        if name in editor.paths:
            editor.apply({name: None}, f"remove {name}")
            print(harmless(f"Removed {name}. `precedent case undo` brings it back."))
            return
        found = find_case(load_base(base), name)
        if not (found.learned and found.replaces):
            raise InputError(f"{base}: {name} is in a base beneath (only a base's own cases can be removed)")
        result = editor.add({found.name: text_of_learned(switched_off(found))}, f"switch off {found.name}")
    if copies := [each.name for each in stand_ins(result, found) if each.name != found.name and not is_off(each)]:
        still = (
            f"its copy {copies[0]} still applies" if len(copies) == 1 else f"its copies {', '.join(copies)} still apply"
        )
        said = f"The original {found.name} is now off, but {still} in its place. Remove a copy by its own name."
    else:
        said = f"Switched off {found.name}. Removing it again, or `precedent case undo`, switches it on."
    print(harmless(said))


@case.command()
@case_argument
@click.argument("new_name", required=False)
@own_base_option
@click.option("--from", "source", metavar="BASE", help="Where NAME is. By default this base, or one beneath it.")
def copy(name: str, new_name: str | None, base: str, source: str | None) -> None:
    """Copy the case NAME into your base, to edit it.

    The copy of a learned case scores the same, and takes the original's place wherever the copy holds.
    """
    found = find_case(load_base(source or base), name)
    with editing(base) as editor:
        new_name = new_name or name
        result = editor.add({new_name: copy_of(found)}, f"copy {name}")
    _announce("Copied it as", result, new_name)
    if new_name != name and any(case.name == name for case in result.cases):
        warn(f"{name} is still in force, so both now apply wherever both hold.")


@case.command()
@own_base_option
@_overwrite_option
def undo(base: str, overwrite: bool) -> None:
    """Undo the last edit, and then the one before it, up to 100."""
    print(harmless(f"Undid: {take_step(own_folder(base), 'undo', overwrite)}"))


@case.command()
@own_base_option
@_overwrite_option
def redo(base: str, overwrite: bool) -> None:
    """Make again the edit that was last undone, unless another has been made since."""
    print(harmless(f"Redid: {take_step(own_folder(base), 'redo', overwrite)}"))


@case.command("import")
@click.argument("file", type=PATH)
@own_base_option
@case_options.effect_options
@json_option
def import_cases(file: Path, base: str, **flags: Any) -> None:
    """Make a case of each position in an EPD file, or of each commented position in PGN or a Lichess study.

    Comments and side lines become notes; `bm`, `am`, `!` and `?` become expectations.
    The other options apply to every case.
    """
    common, side = case_options.draft_from(flags), flags["side"] and flags["side"] == "white"
    with editing(base) as editor:
        found, repeats = drafts_from(file, read_layer(editor.folder), common, side)
        editor.add({name: editor.text_for(draft) for name, draft in found.items()}, f"import {file.name}")
    if found and not (common.settings or common.search or "prefer" in common.values):
        warn("these cases change no score as yet. `case edit --set` gives one an effect, and so does `teach`")
    left_out = f", leaving out {plural(repeats, 'repeat')}" if repeats else ""
    data = {"imported": len(found), "repeats": repeats, "cases": list(found)}
    print_result(data, f"Imported {plural(len(found), 'case')}{left_out}.")
