"""Structs and arrays that Python (through ctypes) and the kernel (as bare pointers) both see.

A pointer is one machine word with no reference count, and its index has no negative wrap-around, which is what
lets calls between kernels cost what they would in C. Narrow integers widen to `int` when read.
"""

import ctypes
import mmap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

T = TypeVar("T")
CACHE_LINE = 64
_HUGE_PAGE = 2 << 20

I8 = Annotated[int, ctypes.c_int8]
U8 = Annotated[int, ctypes.c_uint8]
I16 = Annotated[int, ctypes.c_int16]
U16 = Annotated[int, ctypes.c_uint16]
I32 = Annotated[int, ctypes.c_int32]
F32 = Annotated[int, ctypes.c_float]
"""The kernel does no arithmetic on these, except through the primitives for ratios."""
Ref = Annotated[T, "ref"]
"""A field that points to a struct or an array held elsewhere."""

if TYPE_CHECKING:

    class Struct:
        """The base of every `@struct`."""

else:
    Struct = ctypes.Structure


class Array(Generic[T]):
    """Items held in place. `Annotated[Array[Array[I16]], 2, 64]` gives the lengths, outermost first."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __len__(self) -> int: ...


class Span(Array[T]):
    """Items held elsewhere, in a NumPy array whose length is known only at run time. See `attach`."""


class _SpanField(ctypes.Structure):
    _fields_ = (("address", ctypes.c_int64), ("length", ctypes.c_int64))


@dataclass(frozen=True)
class Layout:
    """How a value lies in memory. `kind` is scalar, struct, array, span or ref."""

    kind: str
    ctype: Any
    item: "Layout | None" = None
    length: int = 0

    @property
    def size(self) -> int:
        return ctypes.sizeof(self.ctype)

    def __reduce__(self) -> tuple[Any, ...]:
        # Numba's cache stores signatures, and ctypes' array types cannot be stored.
        return (_array_of, (self.item, self.length)) if self.kind == "array" else (Layout, tuple(vars(self).values()))


def _array_of(item: Layout, length: int) -> Layout:
    return Layout("array", item.ctype * length, item, length)


def layout_of(annotation: Any, lengths: tuple[Any, ...] = ()) -> Layout:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner, *marks = arguments
        if marks[-1] == "ref":
            target = Annotated[inner, *marks[:-1]] if marks[:-1] else inner
            return Layout("ref", ctypes.c_int64, layout_of(target))
        return Layout("scalar", marks[0]) if inner is int else layout_of(inner, tuple(marks))
    if origin is Array:
        return _array_of(layout_of(arguments[0], lengths[1:]), lengths[0])
    if origin is Span:
        return Layout("span", _SpanField, layout_of(arguments[0]))
    return Layout("scalar", ctypes.c_int64) if annotation is int else Layout("struct", annotation)


FIELDS: dict[type, dict[str, Layout]] = {}


def struct(cls: type[T]) -> type[T]:
    """Lay out a class's annotated fields as C would."""
    FIELDS[cls] = {name: layout_of(hint) for name, hint in get_type_hints(cls, include_extras=True).items()}
    cast(Any, cls)._fields_ = [(name, layout.ctype) for name, layout in FIELDS[cls].items()]
    return cls


def size_of(cls: Any) -> int:
    return ctypes.sizeof(cls)


def zeros(item: Any, length: int) -> NDArray[Any]:
    """A zeroed NumPy array of structs or integers that starts on a cache line."""
    dtype = np.dtype(layout_of(item).ctype)
    dtype = np.dtype((np.void, dtype.itemsize)) if dtype.shape else dtype  # an array, as one item
    size = length * dtype.itemsize
    # NumPy asks for huge pages for a large block, but only whole aligned ones can be given.
    boundary = _HUGE_PAGE if size >= _HUGE_PAGE // 4 else CACHE_LINE
    raw = np.zeros(-(-size // boundary) * boundary + boundary, np.uint8)
    start = -raw.ctypes.data % boundary
    return raw[start : start + size].view(dtype)


def sparse_zeros(item: type[Struct], length: int) -> NDArray[Any]:
    """As `zeros`, for large structs of which little is used. It asks for no huge pages, so only the small pages that
    are written to take memory."""
    return np.frombuffer(mmap.mmap(-1, max(length * size_of(item), 1), access=mmap.ACCESS_COPY), np.dtype(item), length)


def filled(item: Any, rows: Any) -> NDArray[Any]:
    array = zeros(item, len(rows))
    if len(rows):
        array[:] = rows
    return array


def allocate(cls: type[T]) -> T:
    """One zeroed struct that starts on a cache line."""
    return cast(Any, cls).from_buffer(zeros(U8, size_of(cls)))


def attach(owner: Any, name: str, target: Any) -> None:
    """Point the `Span` or `Ref` field of an allocated struct at `target`, which then lives as long as the struct."""
    layout = FIELDS[type(owner)][name]
    assert layout.item is not None
    if layout.kind == "span":
        if target.itemsize != layout.item.size or target.ndim != 1 or not target.flags.c_contiguous:
            raise TypeError(f"{name} needs a flat array of {layout.item.size}-byte items")
        setattr(owner, name, _SpanField(target.ctypes.data, len(target)))
    else:
        setattr(owner, name, ctypes.addressof(target))
    vars(owner)[f"attached_{name}"] = target


def attach_within(owner: Any, inner: Any, **targets: Any) -> None:
    """`attach`, for a struct that lies inside the allocated `owner`."""
    for name, target in targets.items():
        attach(inner, name, target)
    # Keeping `inner`, which refers to `owner`, would make a cycle, and large arrays would wait for the collector.
    vars(owner).setdefault("attached_within", []).extend(targets.values())


def attached(owner: Any, name: str) -> Any:
    return vars(owner)[f"attached_{name}"]


def as_numpy(value: Any) -> NDArray[Any]:
    """A NumPy view of a field that is an array of integers."""
    return np.frombuffer(value, value._type_)


def clear(target: Any) -> None:
    ctypes.memset(ctypes.addressof(target), 0, ctypes.sizeof(target))


def overwrite(target: Any, source: Any) -> None:
    ctypes.memmove(ctypes.addressof(target), ctypes.addressof(source), ctypes.sizeof(target))


class Table:
    """A constant array that every kernel can read. Cached machine code finds it again by its symbol."""

    def __init__(self, name: str, values: NDArray[Any]) -> None:
        self.symbol = f"precedent_{name}"
        self.values = values
        self.layout = Layout("scalar", np.ctypeslib.as_ctypes_type(values.dtype))
        for length in reversed(values.shape):
            self.layout = _array_of(self.layout, length)

    def __getitem__(self, index: int) -> Any:
        return self.values[index].tolist()


TABLES: list[Table] = []


def table(name: str, values: ArrayLike, dtype: DTypeLike = np.int64) -> Any:
    TABLES.append(Table(name, np.ascontiguousarray(np.array(values, dtype))))
    return TABLES[-1]
