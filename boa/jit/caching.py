"""The disk cache of compiled kernels. It only saves time, so no fault in it stops a program."""

import hashlib
import inspect
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, sigutils
from platformdirs import user_cache_path

_ROOT = Path(numba.config.CACHE_DIR or user_cache_path("boa-scheduler"))
_HERE = Path(__file__).parent
SHARED_SOURCES = (
    *(path for path in sorted(_HERE.glob("*.py")) if path.stem not in ("caching", "timing")),
    _HERE.parent / "model" / "rewards.py",
)
"""All that a kernel may take code or constants from, outside its own folder."""
_SEAL_BYTES = hashlib.sha256().digest_size


@cache
def _digest(folder: Path) -> str:
    """Numba misses an edit to a callee in another file, so a folder's kernels expire together."""
    sources = b"".join(
        path.read_bytes() for path in (*sorted(folder.glob("*.py")), *SHARED_SOURCES)
    )
    return hashlib.sha256(numba.__version__.encode() + sources).hexdigest()[:16]


class _Locator:
    """Where a kernel is kept. Numba's own would fall back on a folder that no digest guards."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_file = inspect.getfile(function)  # Numba's warnings read it by this name.
        self.digest = _digest(Path(self._py_file).parent)
        self.line = function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, function: Callable[..., Any], _: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(_ROOT / self.digest)

    def ensure_cache_path(self) -> None:
        (_ROOT / self.digest).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return self.digest

    def get_disambiguator(self) -> str:
        return str(self.line)


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _SealedFiles(caching.IndexDataCacheFile):
    """Each file ends in its checksum. Damaged machine code unpickles well, and then crashes."""

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        yield (content := io.BytesIO())
        with super()._open_for_write(path) as file:
            file.write(content.getvalue() + hashlib.sha256(content.getvalue()).digest())

    def _load_index(self) -> Any:
        return super()._load_index() if _is_whole(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_whole(self._data_path(name)) else None


def _is_whole(path: str) -> bool:
    try:
        sealed = Path(path).read_bytes()
    except FileNotFoundError:
        return False
    return hashlib.sha256(sealed[:-_SEAL_BYTES]).digest() == sealed[-_SEAL_BYTES:]


class KernelCache(caching.FunctionCache):
    """A damaged entry is compiled again, and one that cannot be written is done without."""

    _impl_class = _Storage

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _SealedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            loaded = super().load_overload(signature, context)
        except Exception:  # A whole pickle may still name a class that has since moved.
            self._forget()
            return None
        # Two processes that save different signatures at once may take the same file.
        arguments, _ = sigutils.normalize_signature(signature)
        return loaded if loaded is None or loaded.signature.args == tuple(arguments) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:  # The index is written first, and may now point to another entry's file.
            self._forget()

    def _forget(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()
