"""NumPy and SciPy each keep their own threads. Called in turn, these fight over the cores."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any

_turn = RLock()  # Two overlapping callers would restore each other's limit, and leave it at one.


@contextmanager
def one_thread() -> Iterator[None]:
    """Inside this, linear algebra leaves the other threads asleep."""
    with _turn, _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401 (The controller sees only what is loaded.)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
