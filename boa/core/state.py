"""The state of a search as plain data, so that it can be saved and resumed without pickle."""

import copy
from typing import Any, ClassVar

import numpy as np


class Stateful:
    """An object whose future depends only on how it was made and on the attributes in `STATE`.

    Those may hold numbers, text, None, arrays, named tuples of these, generators, other `Stateful`
    objects, and lists or dicts of numbers, text and arrays. An array that is not empty when the
    object is made must keep its shape and type. It is restored in place, so aliases hold.
    """

    STATE: ClassVar[tuple[str, ...]] = ()


def snapshot(value: Any) -> Any:
    """A copy of the state, as nested dicts and lists of numbers, text and arrays."""
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, np.generic):
        return value.item()
    if (names := _parts(value)) is not None:
        return {name: snapshot(getattr(value, name)) for name in names}
    return copy.deepcopy(value)


def restore(value: Any, saved: Any) -> Any:
    """Put a snapshot back into a newly made object, and return that object."""
    if isinstance(value, np.random.Generator):
        value.bit_generator.state = saved
    elif isinstance(value, Stateful):
        for name in value.STATE:
            setattr(value, name, restore(getattr(value, name), saved[name]))
    elif (names := _parts(value)) is not None:
        return type(value)(*(restore(getattr(value, name), saved[name]) for name in names))
    elif isinstance(value, np.ndarray) and value.size:
        if (value.shape, value.dtype) != (saved.shape, saved.dtype):
            raise ValueError(f"a saved array has shape {saved.shape}, not {value.shape}")
        value[...] = saved
    else:
        return copy.deepcopy(saved)
    return value


def _parts(value: Any) -> tuple[str, ...] | None:
    return value.STATE if isinstance(value, Stateful) else getattr(value, "_fields", None)
