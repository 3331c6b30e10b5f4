"""Reading text, and writing files so that no earlier one is damaged or lost."""

import filecmp
import logging
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from boa.model.earlier_files import is_untouched_output, note_written, spare_name
from boa.model.errors import InputError

MAX_FILE_BYTES = 200_000_000
_DRAFT_PREFIX = ".boa-"


class WriteError(InputError):
    """The system refused to write a file, which might still be written somewhere else."""


def check_readable(path: Path) -> None:
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")


def read_text(path: Path) -> str:
    check_readable(path)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8 "
            "(in Excel, as 'CSV UTF-8')."
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def check_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that could not be written, or that would replace one of the `inputs`."""
    if path.exists() and any(given.exists() and path.samefile(given) for given in inputs):
        raise InputError(f"{path} is an input. Choose another name for the output.")
    if path.is_dir():
        raise WriteError(f"{path} is a folder. Give the name of a file.")
    if path.exists():
        if not (path.is_file() and os.access(path, os.W_OK)):
            raise WriteError(f"{path} cannot be written: it is read-only, or not an ordinary file.")
        try:
            path.open("rb+").close()  # Windows refuses this while Excel has the file open.
        except OSError as error:
            raise WriteError(
                f"{path} cannot be written: {error.strerror}. If it is open in Excel or another "
                "program, close it."
            ) from None
    with _draft_of(path) as draft:
        draft.touch()


@contextmanager
def replacing(path: Path, subject: str = "") -> Iterator[Path]:
    """Yield a draft with the same suffix. It takes the place of `path` only once it is whole.

    A file that is already there is kept under another name, which is logged as a warning, unless it
    is boa's own untouched output on the same subject.

    Args:
        path: The file to write.
        subject: What the file is about, in any words that stay the same from one attempt to the
            next. This is what keeps April's roster from replacing March's.
    """
    target = path.resolve()
    with _draft_of(path) as draft:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        if _would_be_missed(target, draft, subject):
            kept = _swap(target, draft)
            logging.getLogger("boa").warning("Kept the earlier %s as %s.", path, kept.name)
        else:
            draft.replace(target)
    if not target.name.startswith(_DRAFT_PREFIX):
        note_written(target, subject)


@contextmanager
def overwriting(path: Path) -> Iterator[Path]:
    """Like `replacing`, for a caller that has read the earlier file and carries its content on.

    It keeps no copy, and does not wait for the disk, which is too slow for thousands of files.
    """
    with _draft_of(path) as draft:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path.resolve())


def _would_be_missed(target: Path, draft: Path, subject: str) -> bool:
    if not (target.is_file() and target.stat().st_size) or is_untouched_output(target, subject):
        return False
    return not filecmp.cmp(target, draft, shallow=False)


def _swap(target: Path, draft: Path) -> Path:
    """Move the target aside and the draft into its place, or do neither."""
    kept = target.rename(spare_name(target))
    try:
        draft.replace(target)
    except OSError:
        kept.rename(target)
        raise
    return kept


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    draft = path.resolve().with_name(f"{_DRAFT_PREFIX}{secrets.token_hex(6)}{path.suffix}")
    try:
        yield draft
    except OSError as error:
        raise WriteError(f"{path} cannot be written: {error.strerror}.") from None
    except WriteError as error:  # From a writer that made a draft of the draft.
        raise WriteError(str(error).replace(str(draft), str(path))) from None
    finally:
        if draft.exists():
            draft.unlink()
