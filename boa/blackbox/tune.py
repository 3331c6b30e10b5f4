import os
from typing import Any


def T(name: str, value: Any) -> Any:
    return type(value)(os.environ.get("T_" + name, value))
