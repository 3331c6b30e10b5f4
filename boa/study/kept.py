"""Finished runs on disk: a JSON file for each, named by the digest of what decided it."""

import json
from dataclasses import asdict, replace
from pathlib import Path

from boa.model.errors import MALFORMED, InputError
from boa.model.files import check_writable, overwriting, read_text
from boa.study.reliance import state_of
from boa.study.trial import Run


class KeptRuns:
    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder} cannot be the study's folder: {error.strerror}.") from None
        check_writable(folder / "run.json")
        self._folder = folder

    def get(self, key: str) -> Run | None:
        """A run whose file is missing or damaged is run again, as is one that is out of date."""
        try:
            saved = json.loads(read_text(self._folder / f"{key}.json"))
            is_current = all(
                state_of(name) == then for name, then in saved.pop("relied_on").items()
            )
            return replace(Run(**saved), kept=True) if is_current else None
        except MALFORMED:
            return None

    def keep(self, key: str, run: Run) -> None:
        states = {name: state for name in run.relied_on if (state := state_of(name))}
        with overwriting(self._folder / f"{key}.json") as draft:
            draft.write_text(json.dumps(asdict(run) | {"relied_on": states}), encoding="utf-8")
