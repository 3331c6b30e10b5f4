"""Linear algebra on one thread. More would be slower at these sizes, and round differently."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[Any]:
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  It has a library of its own, which must be loaded to be seen.

    return ThreadpoolController()
