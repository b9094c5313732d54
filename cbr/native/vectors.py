"""Instructions for the primitives that work on a whole array at once."""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from .primitives import ITEMS_AT_ONCE

BIT: Any = ir.IntType(1)
BYTE: Any = ir.IntType(8)
HALF: Any = ir.IntType(32)
WORD: Any = ir.IntType(64)
FLOAT: Any = ir.FloatType()
ADDRESS = ir.PointerType(BYTE)


def _load(builder: Any, address: Any, item: Any, length: int) -> Any:
    return builder.load(builder.bitcast(address, ir.VectorType(item, length).as_pointer()), align=1)


def _widened(builder: Any, call: Any, values: Any, item: Any, extend: Any) -> list[Any]:
    length = call.args[0].layout.length
    return [extend(_load(builder, address, item, length), ir.VectorType(HALF, length)) for address in values]


def _repeated(builder: Any, number: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), number, HALF(0))
    return builder.shuffle_vector(first, first, ir.VectorType(HALF, kind.count)([0] * kind.count))


def _reduced(builder: Any, vector: Any, operation: str = "add") -> Any:
    shape, name = ir.FunctionType(HALF, [vector.type]), f"llvm.vector.reduce.{operation}.v{vector.type.count}i32"
    return builder.sext(builder.call(cgutils.get_or_insert_function(builder.module, shape, name), [vector]), WORD)


def distance(_context: Any, builder: Any, call: Any, values: Any) -> Any:
    apart = builder.sub(*_widened(builder, call, values, BYTE, builder.zext))
    shape, name = ir.FunctionType(apart.type, [apart.type, BIT]), f"llvm.abs.v{apart.type.count}i32"
    return _reduced(builder, builder.call(cgutils.get_or_insert_function(builder.module, shape, name), [apart, BIT(1)]))


def greatest(_context: Any, builder: Any, _call: Any, values: Any) -> Any:
    array, first, stop = values
    found = _load(builder, builder.gep(array, [builder.mul(first, WORD(4))]), HALF, ITEMS_AT_ONCE)
    count = _repeated(builder, builder.trunc(builder.sub(stop, first), HALF), found.type)
    wanted = builder.icmp_signed(">", count, found.type([*range(ITEMS_AT_ONCE)]))
    return _reduced(builder, builder.select(wanted, found, found.type([-(2**31)] * ITEMS_AT_ONCE)), "smax")


def _store(builder: Any, vector: Any, address: Any) -> None:
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)


def _picked(builder: Any, first: Any, second: Any, indices: Iterable[int]) -> Any:
    """A vector of the items at those indices, counting on from `first` into `second`."""
    indices = list(indices)
    return builder.shuffle_vector(first, second, ir.VectorType(HALF, len(indices))(indices))


def keep_common(_context: Any, builder: Any, call: Any, values: Any) -> None:
    _store(builder, builder.and_(*(_load(builder, at, WORD, call.args[0].layout.length) for at in values)), values[0])


def set_ratio(_context: Any, builder: Any, _call: Any, values: Any) -> None:
    ratios, index, *whole = values
    quotient = builder.fdiv(*(builder.sitofp(number, ir.DoubleType()) for number in whole))
    builder.store(builder.fptrunc(quotient, FLOAT), builder.gep(builder.bitcast(ratios, FLOAT.as_pointer()), [index]))


def _eights(builder: Any, address: Any, item: Any, length: int) -> list[tuple[Any, Any]]:
    """The address and the value of each eight 32-bit items. LLVM breaks a longer vector into single numbers if it
    has to carry it past a branch."""
    addresses = [builder.gep(address, [WORD(4 * first)]) for first in range(0, length, 8)]
    return [(each, _load(builder, each, item, 8)) for each in addresses]


def multiply_ratios(_context: Any, builder: Any, call: Any, values: Any) -> None:
    targets, sources = (_eights(builder, address, FLOAT, call.args[0].layout.length) for address in values)
    for (address, target), (_, source) in zip(targets, sources, strict=True):
        _store(builder, builder.fmul(target, source), address)


def excess(_context: Any, builder: Any, call: Any, values: Any) -> Any:
    """The order of every addition is fixed here, so that each processor gives the same score."""
    length, eight = call.args[0].layout.length, ir.VectorType(FLOAT, 8)
    # A shuffle within each half of a register is quickest, and leaves the numbers in this order.
    order = (0, 1, 4, 5, 2, 3, 6, 7)
    extras = [
        builder.fsub(_picked(builder, ratios, ratios, order), eight([1.0] * 8))
        for _, ratios in _eights(builder, values[0], FLOAT, length)
    ]
    pairs = _eights(builder, builder.gep(values[1], [builder.mul(values[2], WORD(8))]), HALF, 2 * length)
    total = None
    for half, factor in enumerate(values[3:]):
        sums = None
        for extra, (_, low), (_, high) in zip(extras, pairs[::2], pairs[1::2], strict=True):
            numbers = builder.sitofp(_picked(builder, low, high, (2 * lane + half for lane in order)), eight)
            product = builder.fmul(numbers, extra)
            sums = product if sums is None else builder.fadd(sums, product)
        sums = builder.fmul(sums, _repeated(builder, builder.sitofp(factor, FLOAT), eight))
        total = sums if total is None else builder.fadd(total, sums)
    total = _picked(builder, total, total, order)
    for size in (4, 2, 1):
        total = builder.fadd(*(_picked(builder, total, total, range(n, n + size)) for n in (0, size)))
    rounded = cgutils.get_or_insert_function(builder.module, ir.FunctionType(HALF, [FLOAT]), "llvm.fptosi.sat.i32.f32")
    return builder.sext(builder.call(rounded, [builder.extract_element(total, HALF(0))]), WORD)
