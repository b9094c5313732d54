"""`base.toml`: what a base extends, its style, and the author's controls over induction."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from ...cbr.cases.case import Case, Induction
from ...cbr.cases.functions import Function
from ...cbr.errors import InputError
from ...cbr.scopes.features import parse_feature
from ...cbr.scopes.grammar import Test, comparisons_in, parse_test
from .document import TomlTable, quoted
from .fields import A_TABLE, AnyTable, Keys, Text, Texts, Whole, between
from .functions import read_settings

_MAX_DEPTH = 64  # of an induced scope
FILE = "base.toml"
_MOST_FIRST = 8
_Weight = Annotated[float, msgspec.Meta(title="a number from 0 to 20", ge=0, le=20)]


class _Induction(Keys):
    first: Texts = []
    ignore: Texts = []
    weights: AnyTable = {}
    depth: Annotated[int, between(1, _MAX_DEPTH)] = 0


class _Style(Keys):
    own: AnyTable = {}
    opponent: AnyTable = {}


class Manifest(Keys):
    format: Whole
    title: Text = ""
    note: Text = ""
    extends: Text = ""
    revision: Text = ""
    function: Text = ""
    induction: Annotated[_Induction, A_TABLE] = msgspec.field(default_factory=_Induction)
    style: Annotated[_Style, A_TABLE] = msgspec.field(default_factory=_Style)


def _first_question(text: str) -> Test:
    test = parse_test(text)
    if not all(asked.feature.slow and asked.minus is None for asked in comparisons_in(test.formula)):
        raise InputError(
            f"{text[:100]!r} must set one feature of the pawns, the kings or the material against a number"
        )
    return test


def _feature_name(text: str) -> str:
    """Any feature's name, or one without its side or its squares."""
    name = "".join(text.lower().split())
    try:
        parse_feature(f"us.{name}")
    except InputError:
        parse_feature(name)
    return name


def _weights(table: TomlTable, prefix: str = "") -> Iterator[tuple[str, float]]:
    """TOML reads `us.queens = 3` as a table inside the table."""
    for key, given in table.values.items():
        if isinstance(given, dict) and not prefix:
            yield from _weights(table.table(key), f"{key}.")
            continue
        with table.located(key):
            name = _feature_name(prefix + key)
        yield name, table.value(key, _Weight)


def read_induction(manifest: TomlTable) -> Induction:
    table = manifest.table("induction")
    first, ignore = table.each("first", _first_question), table.each("ignore", _feature_name)
    if sum(len(list(comparisons_in(test.formula))) for test in first) > _MOST_FIRST:
        raise table.error("first", f"at most {_MOST_FIRST} questions may be asked first")
    return Induction(tuple(first), tuple(ignore), tuple(_weights(table.table("weights"))), table.values.get("depth"))


def induction_text(induction: Induction) -> str:
    """The table from which `read_induction` would read the same, or nothing if the induction is not steered."""
    lists = {"first": [test.text for test in induction.first], "ignore": induction.ignore}
    lines = [f"{key} = [{', '.join(map(quoted, texts))}]\n" for key, texts in lists.items() if texts]
    lines += [f"weights.{quoted(name)} = {weight}\n" for name, weight in induction.weights]
    lines += [f"depth = {induction.depth}\n"] if induction.depth else []
    return "".join(["\n[induction]\n", *lines]) if lines else ""


def read_style(manifest: TomlTable, folder: Path) -> Case | None:
    """A style is a case with no position, which holds for whichever side the engine plays."""
    table = manifest.table("style")
    settings = (*read_settings(table.table("own"), "us"), *read_settings(table.table("opponent"), "them"))
    if not settings:
        return None
    name, title = f"{folder.resolve().name} style", manifest.values.get("title", "")
    when, source = (parse_test("us.is_engine"),), str(manifest.path)
    return Case(name, (), when=when, function=Function(settings), title=title, source=source)
