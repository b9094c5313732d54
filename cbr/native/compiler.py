"""The decorators that mark kernel code. Each function has the one signature that its annotations give."""

import contextlib
import functools
import pickle
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from .cache import cache_folder

F = TypeVar("F", bound=Callable[..., Any])


class Kernel:
    """A function that is compiled when another kernel first needs it. Called from Python, it is plain Python."""

    def __init__(self, function: Callable[..., Any], always_inline: bool = False) -> None:
        self.function = function
        self.always_inline = always_inline
        self.dispatcher: Any = None
        KERNELS.append(self)

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """Numba asks for this on meeting the function's name in code that it is compiling."""
        if not self.dispatcher:
            self._compile()
        return self._own_call if self.dispatcher.is_compiling else self.dispatcher._numba_type_

    @functools.cached_property
    def _own_call(self) -> Any:
        from .lowering import call_to_self, signature_of

        return call_to_self(signature_of(self.function))

    def _compile(self, folder: str | None = None) -> Callable[..., Any]:
        from . import lowering

        lowering.export_tables()
        # Assigned before compiling, so that a recursive function finds itself.
        self.dispatcher = lowering.dispatcher_for(self.function, folder, self.always_inline)
        compiled = self.dispatcher.compile(lowering.signature_of(self.function))
        self.dispatcher.disable_compile()
        return compiled


class EntryPoint(Kernel):
    """A kernel that Python calls. It is cached on disk with everything beneath it, and releases the GIL."""

    _native: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._native or self.load())(*arguments)

    def load(self) -> Callable[..., Any]:
        return self._native or self._compile()

    def _compile(self, folder: str | None = None) -> Callable[..., Any]:
        from .lowering import address_or_number, plain_loops

        # While one process compiles, a second waits here, and then loads what the first has written.
        with _LOADING, contextlib.nullcontext() if self._cache_files() else _compile_lock():
            if self._native is None:
                with plain_loops():
                    compiled = self._compile_over_damage()
                self._native = lambda *arguments: compiled(*map(address_or_number, arguments))
        return self._native

    def _cache_files(self) -> list[Path]:
        return list(cache_folder().glob(f"*/*.{self.function.__name__}-*.nb[ic]"))

    def _compile_over_damage(self) -> Callable[..., Any]:
        folder = cache_folder()
        try:
            return super()._compile(str(folder))
        except (EOFError, pickle.UnpicklingError):
            for damaged in self._cache_files():
                damaged.unlink(missing_ok=True)
            return super()._compile(str(folder))


KERNELS: list[Kernel] = []
_LOADING = threading.RLock()


@functools.cache
def _compile_lock() -> Any:
    from filelock import FileLock

    return FileLock(cache_folder() / "compile.lock")


def kernel(function: F) -> F:
    return cast(F, Kernel(function))


def inline(function: F) -> F:
    """A kernel that LLVM must inline."""
    return cast(F, Kernel(function, always_inline=True))


def entry(function: F) -> F:
    return cast(F, EntryPoint(function))


class _Numeric:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @functools.cached_property
    def _dispatcher(self) -> Any:
        from .lowering import cached_in

        return cached_in(str(cache_folder()), self._function, fastmath=True, nogil=True, error_model="numpy")

    @property
    def _numba_type_(self) -> Any:
        return self._dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(*arguments)


def numeric(function: F) -> F:
    """Ordinary Numba over NumPy arrays, for arithmetic in bulk. It may call others that are in the same file."""
    return cast(F, _Numeric(function))


class _InTurn:
    def __init__(self, functions: Sequence[Any]) -> None:
        self._functions = functions

    @functools.cached_property
    def _numba_type_(self) -> Any:
        from .lowering import calls_in_turn, signature_of

        callees = [function._numba_type_ for function in self._functions]
        return calls_in_turn(callees, signature_of(self._functions[0].function))


def in_turn(functions: Sequence[F]) -> F:
    """One kernel that passes its argument to each of `functions`, with no loop and no indirect call."""
    return cast(F, _InTurn(functions))


def load(*entries: Callable[..., Any]) -> None:
    """Compile these entries, or load them from the cache, now rather than at their first call."""
    for function in entries:
        cast(EntryPoint, function).load()
