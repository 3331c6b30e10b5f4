"""How kernels are compiled."""

import gc
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import compiler, types
from numba.core.registry import CPUDispatcher

from boa.jit.caching import KernelCache
from boa.jit.linking import LinkOnlyCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached, and runs without the GIL."""
    compiled = numba.njit(function, nogil=True, pipeline_class=_KernelCompiler, **_OPTIONS)
    compiled._cache = KernelCache(function)
    return compiled


def helper(function: Function) -> Function:
    """Compile a function that kernels call and that allocates no array.

    It counts no references. Otherwise every call would pay two atomic operations for each array
    in each named tuple that it takes, which is most of the time of a small function.
    """
    options = {**_OPTIONS, "nopython": True, "_nrt": False, "no_cpython_wrapper": True}
    return _Helper(function, targetoptions=options, pipeline_class=LinkOnlyCompiler)


class _KernelCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        """Numba makes millions of objects, and collecting cycles among them is slow."""
        collects = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collects:
                gc.enable()


class _Helper(CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Numba would compile it again for each constant and each width of integer."""
        plain = map(types.unliteral, arguments)
        wide = [types.int64 if kind in types.signed_domain else kind for kind in plain]
        return super().get_call_template(wide, keywords)

    def add_overload(self, compiled: Any) -> None:
        self.overloads[tuple(compiled.signature.args)] = compiled

    def __call__(self, *arguments: Any) -> Any:
        """From Python it is interpreted: an entry would take longer to compile than it does."""
        return self.py_func(*arguments)
