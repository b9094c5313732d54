"""Teach Numba the pointers of `memory` and the operations of `primitives`."""

import ctypes
import functools
import operator
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, get_args, get_origin, get_type_hints

import numba
from llvmlite import binding, ir
from numba.core import cgutils, config, types
from numba.core.imputils import lower_constant
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import (
    NativeValue,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from . import primitives, vectors
from .linking import CalleeCompiler, EntryCompiler
from .memory import CACHE_LINE, FIELDS, TABLES, Layout, Table, layout_of
from .vectors import ADDRESS, BIT, BYTE, HALF, WORD

_INT = layout_of(int)
_CHOOSING_FOLDER = threading.Lock()
_CHECK_BOUNDS = bool(getattr(config, "BOUNDSCHECK", False))


_plain_depth = 0


@contextmanager
def plain_loops() -> Iterator[None]:
    """The kernel's loops run a handful of times, so an unrolled or vectorised copy is mostly wasted code. It nests,
    since one entry may be compiled in the middle of another that calls it."""
    global _plain_depth

    def allow(setting: str) -> None:
        for option in ("unroll-runtime", "vectorize-loops"):
            binding.set_option("", f"-{option}={setting}")

    allow("false")
    _plain_depth += 1
    try:
        yield
    finally:
        _plain_depth -= 1
        if not _plain_depth:
            allow("true")


class Pointer(types.Type):
    """The address of a struct, an array or a span."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        super().__init__(_describe(layout))


def _describe(layout: Layout) -> str:
    """Numba tells types apart by name, so a struct's includes its module."""
    if layout.item is None:
        return f"{layout.ctype.__module__.rpartition('.')[2]}_{layout.ctype.__name__}"
    return f"{layout.kind}{layout.length}_{_describe(layout.item)}"


@register_model(Pointer)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: Pointer) -> None:
        super().__init__(manager, pointer, ADDRESS)


def _value_type(layout: Layout) -> Any:
    if layout.kind == "ref" and layout.item:
        return Pointer(layout.item)
    return types.int64 if layout.kind == "scalar" else Pointer(layout)


def _tagged(access: Any, home: str | None) -> Any:
    """Type-based alias analysis: a load or a store touches only one field, or the items of one type of array, so LLVM
    need not read any other again after it. With no `home`, it may touch anything."""
    if home:
        module = access.module
        kind = module.add_metadata([home, module.add_metadata(["kernel memory"]), WORD(0)])
        access.set_metadata("tbaa", module.add_metadata([kind, kind, WORD(0)]))
    return access


def _read(builder: Any, address: Any, layout: Layout, home: str | None) -> Any:
    if layout.kind == "ref":
        return _tagged(builder.load(builder.bitcast(address, ADDRESS.as_pointer())), home)
    if layout.kind != "scalar":
        return address
    value = _tagged(builder.load(builder.bitcast(address, ir.IntType(8 * layout.size).as_pointer())), home)
    return (builder.sext if layout.ctype(-1).value < 0 else builder.zext)(value, WORD)


def _write(builder: Any, address: Any, layout: Layout, home: str | None, value: Any) -> None:
    if layout.kind == "scalar":
        value = builder.trunc(value, ir.IntType(8 * layout.size))
    elif layout.kind != "ref":
        raise TypeError("a struct or an array is overwritten with copy()")
    _tagged(builder.store(value, builder.bitcast(address, value.type.as_pointer())), home)


def _offset(builder: Any, address: Any, offset: Any) -> Any:
    return builder.gep(address, [offset], inbounds=True)


# Fields


@infer_getattr
class _Fields(AttributeTemplate):
    key = Pointer

    def generic_resolve(self, pointer: Pointer, name: str) -> Any:
        field = FIELDS.get(pointer.layout.ctype, {}).get(name)
        return field and _value_type(field)


def _field(builder: Any, pointer: Pointer, address: Any, name: str) -> tuple[Any, Layout, str]:
    cls = pointer.layout.ctype
    return _offset(builder, address, WORD(getattr(cls, name).offset)), FIELDS[cls][name], f"{pointer}.{name}"


@lower_getattr_generic(Pointer)
def _get_field(_context: Any, builder: Any, pointer: Pointer, address: Any, name: str) -> Any:
    return _read(builder, *_field(builder, pointer, address, name))


@lower_setattr_generic(Pointer)
def _set_field(_context: Any, builder: Any, call: Any, values: Any, name: str) -> None:
    _write(builder, *_field(builder, call.args[0], values[0], name), values[1])


# Items


def _length(builder: Any, layout: Layout, address: Any) -> Any:
    if layout.kind == "span":
        return _read(builder, _offset(builder, address, WORD(8)), _INT, "span")
    return WORD(layout.length)


def _item(context: Any, builder: Any, call: Any, values: Any) -> tuple[Any, Layout, str | None]:
    layout, address, index = call.args[0].layout, values[0], values[1]
    if _CHECK_BOUNDS:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, _length(builder, layout, address))):
            context.call_conv.return_user_exc(builder, IndexError, (f"index outside {_describe(layout)}",))
    if layout.kind == "span":
        address = _tagged(builder.load(builder.bitcast(address, ADDRESS.as_pointer())), "span")
    home = None if layout.kind == "words" else _describe(layout)
    return _offset(builder, address, builder.mul(index, WORD(layout.item.size))), layout.item, home


def _define(function: Any, shape: tuple[Any, ...], typer: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Give `function` a signature and instructions wherever its arguments' types are instances of `shape`."""

    class Template(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: Any, _keywords: Any) -> Any:
            fits = len(arguments) == len(shape) and all(map(isinstance, arguments, shape))
            return typer(*arguments) if fits else None

    infer_global(function, types.Function(Template))

    @lower_builtin(function, *shape)
    def _lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        result = emit(context, builder, call, values)
        return context.get_dummy_value() if call.return_type == types.none else result


_define(
    operator.getitem,
    (Pointer, types.Integer),
    lambda array, _: signature(_value_type(array.layout.item), array, types.int64),
    lambda context, builder, call, values: _read(builder, *_item(context, builder, call, values)),
)
_define(
    operator.setitem,
    (Pointer, types.Integer, types.Type),
    lambda array, *_: signature(types.none, array, types.int64, _value_type(array.layout.item)),
    lambda context, builder, call, values: _write(builder, *_item(context, builder, call, values), values[2]),
)
_define(
    len,
    (Pointer,),
    lambda array: signature(types.int64, array),
    lambda _, builder, call, values: _length(builder, call.args[0].layout, values[0]),
)


# Primitives


def _define_arithmetic(function: Any, emit: Callable[..., Any]) -> None:
    arity = function.__code__.co_argcount
    call = signature(types.int64, *[types.int64] * arity)
    _define(function, (types.Integer,) * arity, lambda *_: call, lambda _c, builder, _s, values: emit(builder, *values))


def _high_product(builder: Any, key: Any, size: Any) -> Any:
    wide: Any = ir.IntType(128)
    return builder.trunc(builder.lshr(builder.mul(builder.zext(key, wide), builder.zext(size, wide)), wide(64)), WORD)


def _prefetch_at(builder: Any, address: Any) -> None:
    shape = ir.FunctionType(ir.VoidType(), [ADDRESS, HALF, HALF, HALF])
    function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(function, [address, HALF(0), HALF(3), HALF(1)])


def _prefetch(whole: bool, _context: Any, builder: Any, call: Any, values: Any) -> None:
    for offset in range(0, call.args[0].layout.size if whole else 1, CACHE_LINE):
        _prefetch_at(builder, _offset(builder, values[0], WORD(offset)))


def _local_copy(_context: Any, builder: Any, call: Any, values: Any) -> Any:
    size = call.args[0].layout.size
    place = builder.bitcast(cgutils.alloca_once(builder, ir.ArrayType(WORD, size // 8)), ADDRESS)
    cgutils.raw_memcpy(builder, place, values[0], WORD(size), 1)
    return place


_define(
    primitives.set_ratio,
    (Pointer, *[types.Integer] * 3),
    lambda ratios, *_: signature(types.none, ratios, *[types.int64] * 3),
    vectors.set_ratio,
)
_define(
    primitives.excess,
    (Pointer, Pointer, *[types.Integer] * 3),
    lambda ratios, pairs, *_: signature(types.int64, ratios, pairs, *[types.int64] * 3),
    vectors.excess,
)
_define(
    primitives.clear_words,
    (Pointer, types.Integer, types.Integer),
    lambda target, *_: signature(types.none, target, types.int64, types.int64),
    lambda _context, builder, _call, values: cgutils.memset(
        builder, _offset(builder, values[0], builder.mul(values[1], WORD(8))), builder.mul(values[2], WORD(8)), 0
    ),
)
for _primitive, _emit in (
    (primitives.keep_common, vectors.keep_common),
    (primitives.multiply_ratios, vectors.multiply_ratios),
):
    _define(_primitive, (Pointer,) * 2, lambda *arrays: signature(types.none, *arrays), _emit)
_define(
    primitives.greatest,
    (Pointer, types.Integer, types.Integer),
    lambda array, *_: signature(types.int64, array, types.int64, types.int64),
    vectors.greatest,
)
_define(
    primitives.clear,
    (Pointer,),
    lambda target: signature(types.none, target),
    lambda _, builder, call, values: cgutils.memset(builder, values[0], WORD(call.args[0].layout.size), 0),
)
_define(primitives.distance, (Pointer, Pointer), lambda left, _: signature(types.int64, left, left), vectors.distance)
_define_arithmetic(primitives.popcount, lambda b, bits: b.ctpop(bits))
_define_arithmetic(primitives.lowest, lambda b, bits: b.cttz(bits, BIT(1)))
_define_arithmetic(primitives.highest, lambda b, bits: b.xor(b.ctlz(bits, BIT(1)), WORD(63)))
_define_arithmetic(primitives.without_lowest, lambda b, bits: b.and_(bits, b.sub(bits, WORD(1))))
_define_arithmetic(primitives.shift_down, lambda b, bits, places: b.lshr(bits, places))
_define_arithmetic(primitives.flip, lambda b, bits: b.bswap(bits))
_define_arithmetic(primitives.multiply, lambda b, left, right: b.mul(left, right))
_define_arithmetic(primitives.subtract, lambda b, left, right: b.sub(left, right))
_define_arithmetic(primitives.divide, lambda b, numerator, denominator: b.sdiv(numerator, denominator))
_define_arithmetic(primitives.reduce_to, _high_product)
for _primitive in (primitives.prefetch, primitives.prefetch_whole):
    _define(
        _primitive,
        (Pointer,),
        lambda target: signature(types.none, target),
        functools.partial(_prefetch, _primitive is primitives.prefetch_whole),
    )
_define(
    primitives.prefetch_item,
    (Pointer, types.Integer),
    lambda array, _: signature(types.none, array, types.int64),
    lambda context, builder, call, values: _prefetch_at(builder, _item(context, builder, call, values)[0]),
)
_define(
    primitives.local,
    (types.TypeRef,),
    lambda cls: signature(cls.instance_type, cls),
    lambda _context, builder, call, _values: builder.bitcast(
        cgutils.alloca_once(builder, ir.ArrayType(WORD, -(-call.return_type.layout.size // 8))), ADDRESS
    ),
)
_define(
    primitives.copy,
    (Pointer, Pointer),
    lambda target, _: signature(types.none, target, target),
    lambda _, builder, call, values: cgutils.raw_memcpy(
        builder, values[0], values[1], WORD(call.args[0].layout.size), 1
    ),
)
_define(
    primitives.neighbour,
    (Pointer, types.Integer),
    lambda item, _: signature(item, item, types.int64),
    lambda _, builder, call, values: builder.gep(values[0], [builder.mul(values[1], WORD(call.args[0].layout.size))]),
)
_define(
    primitives.call_back,
    (types.Integer, Pointer),
    lambda _, target: signature(types.int64, types.int64, target),
    lambda _context, builder, _call, values: builder.call(
        builder.inttoptr(values[0], ir.FunctionType(WORD, [ADDRESS]).as_pointer()), [values[1]]
    ),
)
_define(primitives.items, (Pointer,), lambda span: signature(span, span), _local_copy)
_define(
    primitives.words,
    (Pointer,),
    lambda target: signature(Pointer(Layout("words", target.layout.ctype, _INT, target.layout.size // 8)), target),
    lambda _context, _builder, _call, values: values[0],
)


# Values that come from Python


@typeof_impl.register(Table)
def _table_type(table: Table, _context: Any) -> Pointer:
    return Pointer(table.layout)


@typeof_impl.register(type(ctypes.Structure))
def _struct_class_type(cls: type, _context: Any) -> Any:
    return types.TypeRef(Pointer(layout_of(cls))) if cls in FIELDS else None


@lower_constant(Pointer)
def _table_address(_context: Any, builder: Any, _pointer: Pointer, table: Table) -> Any:
    variable = builder.module.globals.get(table.symbol)
    if variable is None:
        variable = ir.GlobalVariable(builder.module, ir.ArrayType(BYTE, table.layout.size), table.symbol)
        variable.global_constant = True
    return builder.bitcast(variable, ADDRESS)


@unbox(Pointer)
def _from_address(_pointer: Pointer, number: Any, native: Any) -> NativeValue:
    address = native.builder.inttoptr(native.pyapi.long_as_longlong(number), ADDRESS)
    return NativeValue(address, is_error=native.pyapi.c_api_error())


def export_tables() -> None:
    for table in TABLES:
        binding.add_symbol(table.symbol, table.values.ctypes.data)


# Functions


def signature_of(function: Callable[..., Any]) -> Any:
    def translate(hint: Any) -> Any:
        if get_origin(hint) is tuple:
            return types.BaseTuple.from_types([translate(part) for part in get_args(hint)])
        return types.none if hint is type(None) else types.boolean if hint is bool else _value_type(layout_of(hint))

    hints = get_type_hints(function, include_extras=True)
    return signature(translate(hints.pop("return")), *map(translate, hints.values()))


def dispatcher_for(function: Callable[..., Any], cache_folder: str | None, always_inline: bool) -> Any:
    """A dispatcher for `function`. Given a folder, it is cached there and can be called from Python."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    if cache_folder is None:
        options |= {"no_cpython_wrapper": True, "forceinline": always_inline, "pipeline_class": CalleeCompiler}
        return numba.njit(**options)(function)
    dispatcher = cached_in(cache_folder, function, pipeline_class=EntryCompiler, **options)
    # Numba would first import all that it can compile, which takes half a second and which no kernel needs.
    dispatcher._cache.load_overload = dispatcher._cache._load_overload
    return dispatcher


def cached_in(folder: str, function: Callable[..., Any], **options: Any) -> Any:
    # The folder is read once, here, so the setting goes back to whatever the host program chose.
    settings: Any = config
    with _CHOOSING_FOLDER:
        former, settings.CACHE_DIR = settings.CACHE_DIR, folder
        try:
            return numba.njit(cache=True, **options)(function)
        finally:
            settings.CACHE_DIR = former


def _new_function(call: Any, emit: Callable[..., Any]) -> Any:
    """The Numba type of a function with this signature whose instructions `emit` writes at each call."""

    def key() -> None: ...

    _define(key, (types.Type,) * len(call.args), lambda *_: call, emit)
    target: Any = cpu_target
    target.target_context.refresh()
    target.typing_context.refresh()
    return target.typing_context.resolve_value_type(key)


def call_to_self(call: Any) -> Any:
    """Numba's own recursion infers types again at every call, and cannot cache a call with a literal argument."""

    def emit(context: Any, builder: Any, _call: Any, values: Any) -> Any:
        status, result = context.call_conv.call_function(builder, builder.function, call.return_type, call.args, values)
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return _new_function(call, emit)


def calls_in_turn(callees: list[Any], call: Any) -> Any:
    """An unrolled loop that passes its arguments to each of `callees`, which are Numba function types."""

    def emit(context: Any, builder: Any, _call: Any, values: Any) -> None:
        for callee in callees:
            resolved = context.typing_context.resolve_function_type(callee, call.args, {})
            context.get_function(callee, resolved)(builder, values)

    return _new_function(call, emit)


def address_or_number(argument: Any) -> Any:
    return ctypes.addressof(argument) if isinstance(argument, ctypes.Structure | ctypes.Array) else argument
