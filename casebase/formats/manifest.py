"""`base.toml`: what a base extends, its style, and the author's controls over induction."""

from pathlib import Path

from ...cbr.errors import InputError
from ...cbr.model.cases import Case, Induction
from ...cbr.model.features import parse_feature
from ...cbr.model.functions import Function
from ...cbr.model.scopes import Test, parse_test, questions_in
from .document import Table
from .functions import read_settings

_MAX_DEPTH = 64  # of an induced scope
FILE = "base.toml"
KEYS = ("format", "title", "note", "extends", "revision", "function", "induction", "style")
_MOST_FIRST = 8
_MAX_FEATURE_WEIGHT = 20


def _first_question(text: str) -> Test:
    test = parse_test(text)
    if not all(asked.feature.slow and asked.minus is None for asked in questions_in(test.formula)):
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


def read_induction(manifest: Table) -> Induction:
    table = manifest.table("induction")
    table.allow(("first", "ignore", "weights", "depth"))
    first, weights = table.each("first", _first_question), table.table("weights").flattened()
    if sum(len(list(questions_in(test.formula))) for test in first) > _MOST_FIRST:
        raise table.error("first", f"at most {_MOST_FIRST} questions may be asked first")
    depth = table.get("depth", int, _MAX_DEPTH)
    if not 1 <= depth <= _MAX_DEPTH:
        raise table.error("depth", f"depth must be from 1 to {_MAX_DEPTH}")
    with table.located("weights"):
        for name, weight in weights.items():
            if type(weight) not in (int, float) or not 0 <= weight <= _MAX_FEATURE_WEIGHT:
                raise InputError(f"the weight of {name[:100]} must be a number from 0 to {_MAX_FEATURE_WEIGHT}")
        named = tuple((_feature_name(name), float(weight)) for name, weight in weights.items())
    ignore = tuple(table.each("ignore", _feature_name))
    return Induction(tuple(first), ignore, named, depth if "depth" in table.values else None)


def read_style(manifest: Table, folder: Path) -> Case | None:
    """A style is a case with no position, which holds for whichever side the engine plays."""
    table = manifest.table("style")
    table.allow(("own", "opponent"))
    settings = (*read_settings(table.table("own"), "us"), *read_settings(table.table("opponent"), "them"))
    if not settings:
        return None
    name, title = f"{folder.resolve().name} style", manifest.get("title", str, "")
    when, source = (parse_test("us.is_engine"),), str(manifest.path)
    return Case(name, (), when=when, function=Function(settings), title=title, source=source)
