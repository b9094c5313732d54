"""Machine operations that Python lacks. `lowering` gives each its instructions; the bodies here say what they mean.

A bitboard is a signed `int` like any other, so it is shifted down with `shift_down`, never with `>>`.
"""

from typing import Any, TypeVar

from .memory import Array

T = TypeVar("T")
ITEMS_AT_ONCE = 16
_WORD = (1 << 64) - 1


def signed(bits: int) -> int:
    """The low 64 bits as the kernel holds them. For constants."""
    return ((bits + (1 << 63)) & _WORD) - (1 << 63)


def popcount(bits: int) -> int:
    return (bits & _WORD).bit_count()


def lowest(bits: int) -> int:
    """The number of the lowest set bit. There must be one."""
    return (bits & -bits).bit_length() - 1


def highest(bits: int) -> int:
    """The number of the highest set bit. There must be one."""
    return (bits & _WORD).bit_length() - 1


def without_lowest(bits: int) -> int:
    return signed(bits & (bits - 1))


def shift_down(bits: int, places: int) -> int:
    return signed((bits & _WORD) >> places)


def flip(bits: int) -> int:
    """The bytes in reverse order, which turns a bitboard upside down."""
    return int.from_bytes(signed(bits).to_bytes(8, "little", signed=True), "big", signed=True)


def multiply(left: int, right: int) -> int:
    """A product that may wrap."""
    return signed(left * right)


def subtract(left: int, right: int) -> int:
    """A difference that may wrap."""
    return signed(left - right)


def reduce_to(key: int, size: int) -> int:
    """Map a hash key evenly onto `range(size)`."""
    return ((key & _WORD) * size) >> 64


def divide(numerator: int, denominator: int) -> int:
    """Division toward zero, which treats both signs alike."""
    return abs(numerator) // denominator * (-1 if numerator < 0 else 1)


def distance(left: Array[int], right: Array[int]) -> int:
    """The sum of the differences between two arrays of bytes."""
    return sum(abs(left[index] - right[index]) for index in range(len(left)))


def greatest(array: Array[int], first: int, stop: int) -> int:
    """Return the greatest of `ITEMS_AT_ONCE` 32-bit numbers from `first`, leaving out those from `stop` on. All of them
    must exist."""
    return max(array[index] for index in range(first, min(first + ITEMS_AT_ONCE, stop)))


def set_ratio(ratios: Array[int], index: int, numerator: int, denominator: int) -> None:
    """Store a quotient in an array of 32-bit floats, which only these primitives can read. Kernel only."""
    raise NotImplementedError


def multiply_ratios(target: Array[int], source: Array[int]) -> None:
    """Multiply each float of `target` by the one beside it in `source`. Kernel only."""
    raise NotImplementedError


def excess(ratios: Array[int], pairs: Array[int], first: int, low: int, high: int) -> int:
    """What the ratios add to the words of `pairs` from `first` on. A word is worth `low` times its low half plus
    `high` times its high half. Ratios of 1 add exactly nothing. Kernel only."""
    raise NotImplementedError


def clear_words(target: Array[int], first: int, count: int) -> None:
    """Kernel only."""
    raise NotImplementedError


def keep_common(target: Array[int], source: Array[int]) -> None:
    """Clear the bits of `target` that `source` lacks. Both are arrays of words. Kernel only."""
    raise NotImplementedError


def clear(target: Any) -> None:
    """Fill a struct or an array with zeros. Kernel only."""
    raise NotImplementedError


def prefetch_whole(target: Any) -> None:
    """Start fetching every cache line of a struct or an array. Kernel only."""
    raise NotImplementedError


def prefetch_item(array: Any, index: int) -> None:
    """Start fetching one number of an array. Kernel only."""
    raise NotImplementedError


def prefetch(target: Any) -> None:
    """Ask the processor to fetch a struct that will be read soon. Kernel only."""
    raise NotImplementedError


def local(cls: type[T]) -> T:
    """An uninitialised struct that lasts until the calling kernel returns. Kernel only."""
    raise NotImplementedError


def copy(target: T, source: T) -> None:
    """Overwrite one struct or array with another. Kernel only."""
    raise NotImplementedError


def call_back(address: int, target: Any) -> int:
    """Call the C function at an address, with that of a struct. Kernel only."""
    raise NotImplementedError


def neighbour(item: T, steps: int) -> T:
    """Return the struct that lies so many items further on in the same array. It must exist. Kernel only."""
    raise NotImplementedError


def items(span: T) -> T:
    """The same span, held in registers, so that a loop which writes to memory need not read it again. Kernel only."""
    raise NotImplementedError


def words(target: Any) -> Array[int]:
    """A struct seen as an array of 64-bit words. Kernel only."""
    raise NotImplementedError
