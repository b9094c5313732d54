"""The small dialect in which the kernel is written, and its bridge to Numba.

Kernel code is annotated Python over three kinds of value: `int` (64 bits, signed), `bool`, and pointers to the
structs and arrays of `memory`. With one integer type nothing silently becomes a float, and with one signature a
function nothing is compiled twice. Only `lowering` imports Numba, and only when a kernel is first called.
"""

from .compiler import entry, in_turn, inline, kernel, numeric
from .memory import F32, I8, I16, I32, U8, U16, Array, Ref, Span, Struct, allocate, attach, struct, table, zeros

__all__ = [
    "F32", "I8", "I16", "I32", "U8", "U16", "Array", "Ref", "Span", "Struct", "allocate", "attach", "entry",
    "in_turn", "inline", "kernel", "numeric", "struct", "table", "zeros",
]  # fmt: skip
