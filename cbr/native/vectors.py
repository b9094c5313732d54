"""Instructions for the primitives that work on a whole array at once."""

import functools
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from .primitives import FLOATS_A_ROW

_BIT: Any = ir.IntType(1)
_BYTE: Any = ir.IntType(8)
_SHORT: Any = ir.IntType(16)
_HALF: Any = ir.IntType(32)
_WORD: Any = ir.IntType(64)
_ADDRESS = ir.PointerType(_BYTE)


def _load(builder: Any, address: Any, item: Any, length: int) -> Any:
    return builder.load(builder.bitcast(address, ir.VectorType(item, length).as_pointer()), align=1)


def _widened(builder: Any, call: Any, values: Any, item: Any, extend: Any) -> list[Any]:
    length = call.args[0].layout.length
    return [extend(_load(builder, address, item, length), ir.VectorType(_HALF, length)) for address in values]


def _repeated(builder: Any, number: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), number, _HALF(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_HALF, kind.count)([0] * kind.count))


def _total(builder: Any, vector: Any) -> Any:
    shape, name = ir.FunctionType(_HALF, [vector.type]), f"llvm.vector.reduce.add.v{vector.type.count}i32"
    return builder.sext(builder.call(cgutils.get_or_insert_function(builder.module, shape, name), [vector]), _WORD)


def distance(_context: Any, builder: Any, call: Any, values: Any) -> Any:
    apart = builder.sub(*_widened(builder, call, values, _BYTE, builder.zext))
    shape, name = ir.FunctionType(apart.type, [apart.type, _BIT]), f"llvm.abs.v{apart.type.count}i32"
    return _total(builder, builder.call(cgutils.get_or_insert_function(builder.module, shape, name), [apart, _BIT(1)]))


def dot(_context: Any, builder: Any, call: Any, values: Any) -> Any:
    return _total(builder, builder.mul(*_widened(builder, call, values, _SHORT, builder.sext)))


def add_scaled(_context: Any, builder: Any, call: Any, values: Any) -> None:
    target, source = (_load(builder, address, _SHORT, call.args[0].layout.length) for address in values[:2])
    total = builder.add(target, builder.mul(source, _repeated(builder, builder.trunc(values[2], _SHORT), source.type)))
    builder.store(total, builder.bitcast(values[0], total.type.as_pointer()), align=1)


def add_floats(context: Any, builder: Any, call: Any, values: Any) -> None:
    row = ir.VectorType(ir.FloatType(), FLOATS_A_ROW)
    starts = (context.make_array(call.args[n])(context, builder, values[n]).data for n in (0, 2))
    target, source = (
        builder.gep(builder.bitcast(at, row.as_pointer()), [n]) for at, n in zip(starts, values[1::2], strict=True)
    )
    added = builder.fmul(builder.load(source, align=4), _repeated(builder, values[4], row), flags=["fast"])
    builder.store(builder.fadd(builder.load(target, align=4), added, flags=["fast"]), target, align=4)


def add_halves(_context: Any, builder: Any, call: Any, values: Any) -> None:
    """Eight words a turn. Each of `rows` holds 32 bits for a word: a low half, and above it a high half."""
    target, source, rows, factor = values
    narrow, wide, count = ir.VectorType(_HALF, 8), ir.VectorType(_WORD, 8), call.args[2].layout.length
    starts = [builder.load(builder.gep(builder.bitcast(rows, _ADDRESS.as_pointer()), [_WORD(n)])) for n in range(count)]
    factors = _repeated(builder, builder.trunc(factor, _HALF), narrow)

    with cgutils.for_range(builder, _WORD(call.args[0].layout.length // 8)) as loop:

        def at(address: Any, kind: Any) -> Any:
            return builder.gep(builder.bitcast(address, kind.as_pointer()), [loop.index])

        total = functools.reduce(builder.add, (builder.load(at(start, narrow), align=4) for start in starts))
        low = builder.ashr(builder.shl(total, narrow([16] * 8)), narrow([16] * 8))
        high = builder.ashr(builder.sub(total, low), narrow([16] * 8))
        low, high = builder.mul(low, factors), builder.mul(high, factors)
        high = builder.add(high, builder.ashr(low, narrow([31] * 8)))  # a negative low half borrows
        order = ir.VectorType(_HALF, 16)([lane // 2 + 8 * (lane % 2) for lane in range(16)])
        change = builder.bitcast(builder.shuffle_vector(low, high, order), wide)
        builder.store(builder.add(builder.load(at(source, wide), align=8), change), at(target, wide), align=8)
