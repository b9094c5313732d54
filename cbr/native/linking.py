"""Compiling kernels as one program.

Numba would optimise each function, with everything beneath it, and turn it into machine code that nothing ever runs.
Here that is left to the entry at the top, which does it once for all of them.
"""

import re
from types import SimpleNamespace
from typing import Any

from llvmlite import binding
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


def _with_preferred_vectors(module: Any) -> Any:
    """Let LLVM split a long vector into the registers that suit the processor. Otherwise it takes the widest, and one
    512-bit instruction lowers some Xeons' clock by a quarter. llvmlite can set this attribute only in the text."""
    text = re.sub(r"(?m)^attributes #\d+ = \{", r'\g<0> "min-legal-vector-width"="0"', str(module))
    marked = binding.parse_assembly(text)
    marked.name = module.name
    return marked


class _WholeProgram(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Once LLVM knows that it sees every caller of a kernel, it drops Numba's checks for an exception."""
        module: Any = self._final_module
        for function in module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = "internal"
                # Numba's own `min`, `max` and `int` are functions too, and a call would cost more than their work.
                is_builtin = function.name.startswith("_ZN5numba")
                if not (is_builtin or any(b"alwaysinline" in each for each in function.attributes)):
                    function.add_function_attribute("noinline")
        # The kernel's loops run a handful of times, so a vectorised copy of one is wasted code.
        passes, builder = self._codegen._module_pass_manager(loop_vectorize=False, slp_vectorize=False)
        passes.run(module, builder)
        self._final_module = _with_preferred_vectors(module)


class CalleeCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        state.library = _IntermediateCode(state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class EntryCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        state.library = _WholeProgram(state.targetctx.codegen(), func.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(func)
