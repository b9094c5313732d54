"""Compiling a kernel that only other kernels call.

Numba would optimise each function, with everything beneath it, and turn it into machine code that nothing ever runs.
Here that is left to the entry at the top, which does it once for all of them.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _IntermediateCode(JITCodeLibrary):
    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # with no machine code, there is nowhere to set it

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class CalleeCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        state.library = _IntermediateCode(state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)
