"""Helpers that exist only to be linked into kernels.

Numba would optimise each helper and make machine code for it, and then do both again in every
caller. That adds about a third to a ward's first compilation.
"""

from typing import Any

from numba.core import codegen, compiler


class LinkOnlyCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.library = _Unoptimised(context.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        compiled = super().compile_extra(function)
        key = object()  # Callers find the helper by its entry point, which they never call.
        context.insert_user_function(key, compiled.fndesc, [compiled.library])
        return compiled._replace(entry_point=key)


class _Unoptimised(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
