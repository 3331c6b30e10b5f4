"""The TOML files that people edit: building rules, knowledge and policies."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from boa.model.errors import InputError, suggestion
from boa.model.files import read_text

_File = TypeVar("_File", bound=BaseModel)


def read_toml(path: Path, form: type[_File]) -> _File:
    """A file that names no `format` has the first."""
    try:
        content = tomllib.loads(read_text(path))
        if (format := content.pop("format", 1)) != 1:
            raise InputError(
                f"{path} is in format {format}, and this release reads 1. Upgrade boa."
            )
        return form.model_validate(content)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    except ValidationError as error:
        raise InputError(*(f"{path}, {_fault(own, form)}" for own in error.errors())) from None


def _fault(fault: Any, form: type[BaseModel]) -> str:
    """Its place is a key, or a table's name and number and then a key in that."""
    first, *keys = fault["loc"]
    place = f"{first} {keys.pop(0) + 1}" if keys and isinstance(keys[0], int) else first
    if fault["type"] == "extra_forbidden":
        owner = get_args(form.model_fields[first].annotation)[0] if keys else form
        word = keys[0] if keys else first
        return f"{place}: there is no key '{word}'. {suggestion(word, owner.model_fields)}"
    return f"{', '.join([place, *keys[:1]])}: {fault['msg'].removeprefix('Value error, ')}."
