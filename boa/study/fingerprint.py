"""A digest of everything that decides a run, so that a kept run is never reused wrongly.

A plain pickle will not do. It names a function without its code, and its bytes depend on the order
of sets and on which equal strings happen to be one object.
"""

import hashlib
import io
import pickle
import secrets
import site
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from pydantic import BaseModel

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = (_PACKAGE, sysconfig.get_path("stdlib"), *site.getsitepackages(), site.USER_SITE)
_CLASS_VALUES = (FunctionType, int, float, str, tuple, list, dict, set, frozenset)


def fingerprint(value: Any) -> str:
    """Equal for equal data and code. What cannot be described matches nothing, not even itself."""
    description = io.BytesIO()
    try:
        _Describer(description).dump(value)
    except (pickle.PicklingError, TypeError, AttributeError, ValueError, RecursionError):
        return secrets.token_hex(16)
    return hashlib.sha256(description.getbuffer()).hexdigest()[:32]


@cache
def solver_digest(domain: str) -> str:
    """Of the code that solves this domain's problems, which changes between releases too."""
    shared = "model", "jit", "network", "tables", "learners", "search", "custom"
    folders = (*shared, "blackbox", "evaluation", "pareto", f"domains/{domain}")
    sources = sorted(path for folder in folders for path in (_PACKAGE / folder).rglob("*.py"))
    return fingerprint([path.read_bytes() for path in sources])


class _Describer(pickle.Pickler):
    """Writes a pickle that is only ever hashed."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=4)
        self._described: set[Any] = set()

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, str):
            return value.encode(errors="backslashreplace")
        if isinstance(value, set | frozenset):
            return sorted(map(fingerprint, value))
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, ModuleType):
            source = _users_source(value.__name__)
            return value.__name__, source.read_bytes() if source else b""
        if isinstance(value, FunctionType | type):
            return self._describe_code(value)
        if callable(value) and hasattr(value, "py_func"):  # Compiled by Numba.
            return [value.py_func]
        return None

    def _describe_code(self, code: FunctionType | type) -> list[Any]:
        name = [code.__module__, code.__qualname__]
        if code in self._described:
            return name
        self._described.add(code)
        users_own = code.__module__ == "__main__" or _users_source(code.__module__) is not None
        if isinstance(code, type):
            if issubclass(code, BaseModel):
                return [*name, {key: field.default for key, field in code.model_fields.items()}]
            return [*name, code.__bases__, _members(code)] if users_own else name
        if not users_own and "<" not in code.__qualname__:
            return name
        closure = [cell.cell_contents for cell in code.__closure__ or ()]
        used = [code.__globals__[n] for n in _names(code.__code__) if n in code.__globals__]
        return [*name, code.__code__, code.__defaults__, code.__kwdefaults__, closure, used]


def is_installed(path: Path) -> bool:
    """Whether a file is part of boa, of Python or of a library."""
    return any(path.is_relative_to(home) for home in _LIBRARIES if home)


def _users_source(module: str) -> Path | None:
    """The file of a module that is neither boa nor an installed library."""
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None or is_installed(Path(file)):
        return None
    return Path(file) if Path(file).is_file() else None


def _members(kind: type) -> dict[str, Any]:
    members = {name: _unwrapped(value) for name, value in vars(kind).items()}
    return {
        name: value
        for name, value in members.items()
        if isinstance(value, FunctionType)
        or (not name.startswith("__") and isinstance(value, _CLASS_VALUES))
        or hasattr(value, "__array__")
    }


def _unwrapped(member: Any) -> Any:
    """The function inside a property, a static or class method, or a cached or compiled one."""
    for inner in ("fget", "func", "__func__", "py_func"):
        member = getattr(member, inner, member)
    return member


def _names(code: CodeType) -> list[str]:
    inner = [const for const in code.co_consts if isinstance(const, CodeType)]
    return [*code.co_names, *(name for each in inner for name in _names(each))]
