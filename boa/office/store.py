"""The record's file, in SQLite. A step is on the disk before it is shown.

Several programs may have it open. Each sees the others' steps when it next asks.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from boa.model.earlier_files import spare_name
from boa.model.errors import MALFORMED, InputError
from boa.model.files import overwriting
from boa.office.facts import Changes, Facts, applied, get

FORMAT = 2
MOST_STEPS = 500
"""That can be undone."""
_TABLES = f"""
    CREATE TABLE facts (sheet TEXT, row TEXT, cells TEXT, PRIMARY KEY (sheet, row));
    CREATE TABLE steps (number INTEGER PRIMARY KEY, label TEXT, changes BLOB, undone DEFAULT 0);
    CREATE TABLE publications (
        number INTEGER PRIMARY KEY, at TEXT, first TEXT, last TEXT,
        told BLOB, diaries BLOB, changes BLOB
    );
    CREATE TRIGGER never_changed BEFORE UPDATE ON publications
        BEGIN SELECT RAISE(ABORT, 'A publication cannot be changed'); END;
    CREATE TRIGGER never_deleted BEFORE DELETE ON publications
        BEGIN SELECT RAISE(ABORT, 'A publication cannot be deleted'); END;
    CREATE TABLE kept (name TEXT PRIMARY KEY, content BLOB);
    CREATE TABLE seal (checksum INTEGER);
    INSERT INTO seal VALUES (0);
    PRAGMA user_version = {FORMAT};
"""
_PUBLICATIONS = "SELECT number, at, first, last FROM publications ORDER BY number"
_PACKED = (
    "SELECT label, changes FROM steps",
    "SELECT name, content FROM kept",
    "SELECT at, told, diaries, changes FROM publications",
)
_MODULUS = 2**32
_TYPE = "~type"
_TYPES: dict[str, Any] = {kind.__name__: kind for kind in (date, datetime, time)}


class Damaged(InputError):
    def __init__(self, path: Path) -> None:
        spare, workbook = spare_copy(path), path.stem
        self.offer = "Start afresh from the workbook"
        if spare.exists():
            saved = datetime.fromtimestamp(spare.stat().st_mtime)
            self.offer = f"Go back to the last good copy, of {saved:%d %B %Y at %H:%M}"
        super().__init__(
            f"{path} holds your work on {workbook}, but is damaged or is not boa's. It was left "
            f'as it is. {self.offer}: `boa open "{workbook}"` offers that, and keeps this file.'
        )


class Publication(NamedTuple):
    number: int
    at: str
    first: str
    last: str


def record_file(workbook: Path) -> Path:
    return workbook.with_name(f"{workbook.name}.boa")


def spare_copy(record: Path) -> Path:
    return record.with_name(f"{record.name}-copy")


def restore(record: Path) -> None:
    """Set a damaged file aside, and put the last good copy in its place, if there is one."""
    kept = record.rename(spare_name(record))
    if (journal := Path(f"{record}-journal")).exists():
        journal.rename(f"{kept}-journal")
    if spare_copy(record).exists():
        with closing(connected(spare_copy(record))) as copy:
            _write_copy(copy, record)


def connected(path: Path) -> sqlite3.Connection:
    """To a file that is sound, and of a format that this release knows."""
    with _explained(path):
        file = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        try:
            if (version := format_of(file)) > FORMAT:
                raise InputError(f"{path} was written by a later release. Upgrade boa to open it.")
            if not version or not _is_sound(file):
                raise Damaged(path)
        except BaseException:
            file.close()
            raise
    return file


def format_of(file: sqlite3.Connection) -> int:
    return int(file.execute("PRAGMA user_version").fetchone()[0])


def _is_sound(file: sqlite3.Connection) -> bool:
    """SQLite checks its pages, but not what they say. The seal does that, and zlib's own sums."""
    schema = "SELECT type, name, tbl_name, sql FROM sqlite_master ORDER BY name"
    with file, closing(sqlite3.connect(":memory:")) as new:
        file.execute("BEGIN")  # Another program may be writing.
        if file.execute("PRAGMA integrity_check").fetchone()[0] != "ok":
            return False
        if format_of(file) != FORMAT:
            return True
        new.executescript(_TABLES)
        if file.execute(schema).fetchall() != new.execute(schema).fetchall():
            return False
        for query in _PACKED:
            for _, *parts in file.execute(query):
                for part in parts:
                    zlib.decompress(part)
        rows = (*file.execute("SELECT * FROM facts"), *file.execute(_PUBLICATIONS))
        return file.execute("SELECT * FROM seal").fetchall() == [(_checksum(rows),)]


def _checksum(rows: Iterable[tuple[Any, ...]]) -> int:
    return sum(zlib.crc32(ascii(row).encode()) for row in rows) % _MODULUS


class Store:
    """It is in memory, as a copy of `file` or empty, until it is told to `stay_in` its path."""

    def __init__(self, path: Path, file: sqlite3.Connection | None = None) -> None:
        self.path, self.is_on_disk = path, False
        self.facts: Facts = {}
        self._file = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        with _explained(path):
            file.backup(self._file) if file else self._file.executescript(_TABLES)
        self._load()

    def stay_in(self, is_new: bool) -> None:
        if is_new:
            _write_copy(self._file, self.path)
            if (spare := spare_copy(self.path)).exists():  # Of a record that has been lost.
                spare.rename(spare_name(spare))
        self._file.close()
        self._file, self.is_on_disk = connected(self.path), True
        self._load()
        self.copy()

    def copy(self) -> None:
        """Renew the last good copy, unless the file is no longer good."""
        with suppress(Damaged), _explained(self.path):
            if self.is_on_disk and _is_sound(self._file):
                _write_copy(self._file, spare_copy(self.path))

    def close(self) -> None:
        self._file.close()

    def catch_up(self) -> bool:
        """With other programs. It says whether there was anything new."""
        if is_behind := self._one("PRAGMA data_version") != self._seen:
            self._load()
        return is_behind

    def labels(self) -> dict[str, str | None]:
        """The steps that Undo and Redo would take back and repeat."""
        return {
            "undo": self._one("SELECT label FROM steps WHERE NOT undone ORDER BY number DESC"),
            "redo": self._one("SELECT label FROM steps WHERE undone ORDER BY number"),
        }

    def take(self, label: str, changes: Changes, kept: Mapping[str, Any] = {}) -> None:
        """A step without a label cannot be undone. What is `kept` is no part of the step."""
        changes = {key: new for key, new in changes.items() if get(self.facts, key) != new}
        with self._writing() as file:
            file.executemany(
                "INSERT OR REPLACE INTO kept VALUES (?, ?)",
                [(name, _packed(content)) for name, content in kept.items()],
            )
            if changes and label:
                both = _packed([[*key, get(self.facts, key), new] for key, new in changes.items()])
                file.execute("DELETE FROM steps WHERE undone")
                step = file.execute("INSERT INTO steps VALUES (NULL, ?, ?, 0)", (label, both))
                oldest = (step.lastrowid or 0) - MOST_STEPS
                file.execute("DELETE FROM steps WHERE number <= ?", (oldest,))
            facts = self._written(changes)
        self.facts = facts

    def turn(self, back: bool) -> None:
        """Undo or redo a step."""
        which = "NOT undone ORDER BY number DESC" if back else "undone ORDER BY number"
        with self._writing() as file:
            if not (step := file.execute(f"SELECT * FROM steps WHERE {which} LIMIT 1").fetchone()):
                return
            file.execute("UPDATE steps SET undone = ? WHERE number = ?", (back, step[0]))
            both = _unpacked(step[2])
            facts = self._written({(s, r, c): old if back else new for s, r, c, old, new in both})
        self.facts = facts

    def publish(self, at: datetime, span: tuple[date, date], parts: tuple[Any, Any, Any]) -> None:
        """The parts are what was told, the diaries, and the changes."""
        values = (f"{at:%Y-%m-%d %H:%M}", *map(str, span), *map(_packed, parts))
        with self._writing() as file:
            new = file.execute("INSERT INTO publications VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)
            self._reseal([], [(new.lastrowid, *values[:3])])
        self._list_publications()

    def part(self, publication: Publication, name: str) -> Any:
        query = f"SELECT {name} FROM publications WHERE number = {publication.number}"
        with _explained(self.path):
            return _unpacked(self._one(query))

    def kept(self, name: str) -> Any:
        with _explained(self.path):
            content = self._one("SELECT content FROM kept WHERE name = ?", name)
            return content and _unpacked(content)

    def has(self, name: str) -> bool:
        return bool(self._one("SELECT 1 FROM kept WHERE name = ?", name))

    def _load(self) -> None:
        self._seen = self._one("PRAGMA data_version")
        facts: dict[str, dict[str, Any]] = {}
        with _explained(self.path):
            for sheet, row, cells in self._file.execute("SELECT * FROM facts"):
                facts.setdefault(sheet, {})[row] = dict(_DECODER.decode(cells))
        self.facts = facts
        self._list_publications()

    def _list_publications(self) -> None:
        with _explained(self.path):
            self.publications = [Publication(*row) for row in self._file.execute(_PUBLICATIONS)]

    def _written(self, changes: Changes) -> Facts:
        facts = applied(self.facts, changes)
        rows = list(dict.fromkeys(key[:2] for key in changes))
        file, own = self._file, "FROM facts WHERE sheet = ? AND row = ?"
        old = [found for row in rows for found in file.execute(f"SELECT * {own}", row)]
        new = [(s, r, _ENCODER.encode(facts[s][r])) for s, r in rows if r in facts[s]]
        file.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", new)
        file.executemany(f"DELETE {own}", [(s, r) for s, r in rows if r not in facts[s]])
        self._reseal(old, new)
        return facts

    def _reseal(self, old: list[Any], new: list[Any]) -> None:
        change = (_checksum(new) - _checksum(old)) % _MODULUS
        self._file.execute("UPDATE seal SET checksum = (checksum + ?) % ?", (change, _MODULUS))

    def _one(self, query: str, *values: str) -> Any:
        with _explained(self.path), closing(self._file.execute(query, values)) as rows:
            return (rows.fetchone() or [None])[0]

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with _explained(self.path), self._file:
            self._file.execute("BEGIN IMMEDIATE")
            if self._one("PRAGMA data_version") != self._seen:
                raise InputError("Another program changed the record just now. Do that again.")
            yield self._file


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except sqlite3.OperationalError as error:
        # A table is missing or, if there is no code, some text is not UTF-8.
        if getattr(error, "sqlite_errorcode", None) in (None, sqlite3.SQLITE_ERROR):
            raise Damaged(path) from None
        raise InputError(f"{path}, which holds your work, cannot be used: {error}.") from None
    except (sqlite3.DatabaseError, zlib.error, *MALFORMED):
        raise Damaged(path) from None


def _write_copy(file: sqlite3.Connection, path: Path) -> None:
    with overwriting(path) as draft:
        draft.touch(0o600)  # It may say who is sick.
        with closing(sqlite3.connect(draft)) as copy:
            file.backup(copy)


def _tagged(value: date | time | timedelta) -> dict[str, Any]:
    if isinstance(value, timedelta):
        return {_TYPE: "timedelta", "value": value.total_seconds()}
    return {_TYPE: type(value).__name__, "value": value.isoformat()}


def _untagged(fields: dict[str, Any]) -> Any:
    if fields.get(_TYPE) == "timedelta":
        return timedelta(seconds=fields["value"])
    return _TYPES[fields[_TYPE]].fromisoformat(fields["value"]) if _TYPE in fields else fields


_ENCODER = json.JSONEncoder(default=_tagged, separators=(",", ":"))
_DECODER = json.JSONDecoder(object_hook=_untagged)


def _packed(content: Any) -> bytes:
    return zlib.compress(_ENCODER.encode(content).encode(), 3)


def _unpacked(content: bytes) -> Any:
    return _DECODER.decode(zlib.decompress(content).decode())
