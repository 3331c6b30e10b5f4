"""What a run relied on that is not known beforehand: libraries, and files that a cost read."""

import hashlib
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from boa.study.fingerprint import is_installed

_opened: set[str] = set()
"""By any run of this process, since a cost may read a file once and remember it."""
_watchers = 0


@contextmanager
def noting_reliance(watch_files: bool) -> Iterator[list[str]]:
    """Once the block ends, the list has the names of modules and the absolute paths of files."""
    global _watchers
    relied_on, began = list[str](), time.time()
    if watch_files:
        _install_hook()
    _watchers += watch_files
    try:
        yield relied_on
    finally:
        _watchers -= watch_files
    relied_on += sorted(name for name in list(sys.modules) if name.isidentifier())
    relied_on += sorted(path for path in set(_opened) if watch_files and _is_input(path, began))


def state_of(name: str) -> str:
    """A library's version, or the digest of a file. It is empty for anything else."""
    if name.isidentifier():
        return _version(name)
    try:
        status = Path(name).stat()
        return _digest(name, status.st_size, status.st_mtime_ns)
    except OSError:
        return ""


@cache
def _install_hook() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if _watchers and event in ("open", "subprocess.Popen"):
        given = arguments[0] if event == "open" else arguments[1]
        for name in given if isinstance(given, list | tuple) else [given]:
            with suppress(TypeError, OSError):  # A file may be opened by its number.
                _opened.add(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100


def _is_input(name: str, began: float) -> bool:
    """A file that changed during the run is one that it wrote. Those of the system have no size."""
    path = Path(name)
    try:
        is_settled = path.is_file() and path.stat().st_size > 0 and path.stat().st_mtime < began
    except OSError:
        is_settled = False
    if not is_settled:
        _opened.discard(name)  # A simulator may go through millions of them.
    is_compiled = path.suffix in (".pyc", ".nbi", ".nbc")
    return is_settled and not (is_compiled or is_installed(path) or path.is_relative_to("/sys"))


@cache
def _digest(name: str, *_: int) -> str:
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _version(module: str) -> str:
    names = filter(None, _distributions().get(module, ()))  # A broken installation has no name.
    return " ".join(
        sorted({d.version for name in names for d in metadata.distributions(name=name)})
    )


_distributions = cache(metadata.packages_distributions)
