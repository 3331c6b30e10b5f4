"""How kernels are compiled and cached."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_CACHE = Path(numba.config.CACHE_DIR or user_cache_path("boa-scheduler"))
_SHARED_SOURCES = (Path(__file__), Path(__file__).with_name("chance.py"))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached, and runs without the GIL."""
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_CACHE / _digest(Path(inspect.getfile(function)).parent))
    try:
        compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
        try:
            compiled.enable_caching()
        except RuntimeError:  # Nowhere is writable, so each process compiles for itself.
            return compiled
        return compiled
    finally:
        numba.config.CACHE_DIR = users_folder


def helper(function: Function) -> Function:
    """Compile a function that kernels call and that allocates no array.

    It counts no references. Otherwise every call would pay two atomic operations for each array
    in each named tuple that it takes, which is most of the time of a small function.
    """
    return numba.njit(function, _nrt=False, error_model="numpy", no_cfunc_wrapper=True)


@cache
def _digest(folder: Path) -> str:
    """Numba misses an edit to a callee in another file, so a folder's kernels expire together."""
    sources = (*sorted(folder.glob("*.py")), *_SHARED_SOURCES)
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
