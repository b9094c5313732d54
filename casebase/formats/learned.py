"""`learned.npz`: a base's learned cases, and the root function that they correct. Terms are known by name."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...cbr.components import COMPONENTS, FAMILY_OF_TERM, TERM_NUMBERS, TERMS
from ...cbr.components.men import MAN_TERMS, PAWN_TERMS, PIECE_TERMS
from ...cbr.components.view import BASIS_SIZE, FAMILIES
from ...cbr.errors import InputError
from ...cbr.index.compile_forest import compile_questions
from ...cbr.model.codes import MAX_WEIGHT
from ...cbr.model.forest import CASE, Forest
from ...cbr.model.men import MAN_CASE, ManForest, parse_man_question
from ...cbr.model.trees import NODE
from .zips import array_bytes, parse_array, read_zip, zip_bytes

FILE = "learned.npz"
FORMAT = 3  # format 2 has no cases about one man; in format 1 there is no basis, and each row gives every weight
MAX_ROWS = 4096
MAX_LEARNED_CASES = 500_000
_MAX_ABOUT = 1_000_000
_MAX_MAN_QUESTIONS = 1000
_TYPES = {"root": "<f8", "nodes": NODE, "cases": CASE, "rows": "<i2", "emphasis": "i1"}

_MAN_TYPES = {"nodes": NODE, "cases": MAN_CASE, "roots": "<i2", "weights": "<i2"}
_MAN_TERMS = {"pawn": list(PAWN_TERMS), "piece": list(PIECE_TERMS)}


@dataclass(frozen=True)
class Learned:
    forest: Forest
    men: ManForest | None
    root: NDArray[np.float64]


def learned_bytes(learned: Learned) -> bytes:
    """In the oldest format that can hold it."""
    forest, men, root = learned.forest, learned.men, learned.root
    about = {
        "format": FORMAT if men else 1 if forest.basis is None else 2,
        "trees": forest.trees,
        "questions": forest.questions,
    }
    about |= {"terms": [term.name for term in TERMS], "components": list(COMPONENTS)}
    arrays = {name: root if name == "root" else getattr(forest, name) for name in _TYPES}
    files = {f"{name}.npy": array_bytes(array.astype(_TYPES[name])) for name, array in arrays.items()}
    if forest.basis is not None:
        about["families"], files["themes.npy"] = FAMILY_OF_TERM, array_bytes(forest.basis.astype("<i2"))
    if men:
        about |= {"man_questions": men.questions, "man_terms": _MAN_TERMS}
        files |= {
            f"man_{name}.npy": array_bytes(getattr(men, name).astype(dtype)) for name, dtype in _MAN_TYPES.items()
        }
    return zip_bytes({"about.json": json.dumps(about).encode(), **files})


def _texts(about: dict[str, Any], key: str) -> list[str]:
    if not isinstance(about[key], list) or not all(isinstance(text, str) for text in about[key]):
        raise ValueError(f"its {key} are not a list of names")
    return about[key]


def _places(names: list[str], known: list[str]) -> list[int]:
    numbers = {name: number for number, name in enumerate(known)}
    if strange := next((name for name in names if name not in numbers), None):
        raise InputError(f"it was learned with other components: this Precedent has no {strange[:100]!r}")
    return [numbers[name] for name in names]


def _basis(files: dict[str, bytes], about: dict[str, Any], terms: list[int]) -> NDArray[np.int16]:
    stored, basis = parse_array(files["themes.npy"]), np.zeros((len(TERMS), BASIS_SIZE), np.int16)
    if stored.dtype != "<i2" or stored.shape != (len(terms), BASIS_SIZE):
        raise ValueError("its basis has the wrong form")
    if about["families"] != [FAMILY_OF_TERM[term] for term in terms]:
        raise InputError("it was learned with other components: they were in other families")
    basis[terms] = stored
    return basis


def _men(files: dict[str, bytes], about: dict[str, Any]) -> ManForest:
    arrays = {name: parse_array(files[f"man_{name}.npy"]) for name in _MAN_TYPES}
    for name, dtype in _MAN_TYPES.items():
        shape = (MAN_TERMS, 2) if name == "weights" else ()
        if arrays[name].dtype != dtype or arrays[name].ndim == 0 or arrays[name].shape[1:] != shape:
            raise ValueError(f"its men's {name} have the wrong form")
    if about["man_terms"] != _MAN_TERMS:
        raise InputError("it was learned with other terms for one man than this Precedent has")
    questions = tuple(_texts(about, "man_questions"))
    if len(arrays["cases"]) > MAX_LEARNED_CASES or len(questions) > _MAX_MAN_QUESTIONS:
        raise InputError(f"past the limit of {MAX_LEARNED_CASES:,} cases or {_MAX_MAN_QUESTIONS:,} questions")
    men = ManForest(
        questions, arrays["nodes"], len(arrays["roots"]), arrays["cases"], arrays["roots"], arrays["weights"]
    )
    men.check()
    for text in questions:
        parse_man_question(text)
    return men


def _parse(files: dict[str, bytes], inherited: NDArray[np.float64]) -> Learned:
    about = json.loads(files["about.json"][:_MAX_ABOUT])
    if about["format"] not in range(1, FORMAT + 1):
        raise InputError(f"format {str(about['format'])[:20]} cannot be read; this Precedent reads up to {FORMAT}")
    arrays = {name: parse_array(files[f"{name}.npy"]) for name in _TYPES}
    terms = _places(_texts(about, "terms"), list(TERM_NUMBERS))
    components = _places(_texts(about, "components"), list(COMPONENTS))
    row_count, case_count = len(arrays["rows"]), len(arrays["cases"])
    if row_count > MAX_ROWS or case_count > MAX_LEARNED_CASES:
        raise InputError(f"past the limit of {MAX_LEARNED_CASES:,} cases or {MAX_ROWS:,} rows")
    basis = None if about["format"] == 1 else _basis(files, about, terms)
    row_shape = (len(terms), 2) if basis is None else (FAMILIES, BASIS_SIZE)
    shapes = (len(terms), 2), (len(arrays["nodes"]),), (case_count,), (row_count, *row_shape)
    for (name, dtype), shape in zip(_TYPES.items(), (*shapes, (row_count, len(components))), strict=True):
        if arrays[name].dtype != dtype or arrays[name].shape != shape:
            raise ValueError(f"its {name} have the wrong form")
    if not (abs(arrays["root"]) <= MAX_WEIGHT).all() or type(about["trees"]) is not int:
        raise ValueError("a number is out of range")
    root, rows = inherited.copy(), arrays["rows"]
    emphasis = np.zeros((row_count, len(COMPONENTS)), np.int8)
    root[terms], emphasis[:, components] = arrays["root"], arrays["emphasis"]
    if basis is None:
        rows = np.zeros((row_count, len(TERMS), 2), np.int16)
        rows.view(np.int32)[:, terms] = np.ascontiguousarray(arrays["rows"]).view(np.int32)  # both phases in one move
    questions = tuple(_texts(about, "questions"))
    forest = Forest(questions, arrays["nodes"], about["trees"], arrays["cases"], rows, emphasis, basis)
    forest.check()
    compile_questions(questions)
    return Learned(forest, _men(files, about) if about["format"] >= 3 else None, root)


def read_learned(path: Path, inherited: NDArray[np.float64]) -> Learned:
    """A term that the file lacks keeps its inherited weight."""
    files = read_zip(path)
    try:
        return _parse(files, inherited)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:100]
        raise InputError(f"{path}: damaged: {cause}") from None
