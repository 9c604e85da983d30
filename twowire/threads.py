"""How many threads the libraries may use when the user has not said."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


def cores() -> int:
    """Return the number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def allowed() -> int:
    """Return OMP_NUM_THREADS, or else the number of cores."""
    given = os.environ.get("OMP_NUM_THREADS", "")
    return int(given) if given.isdecimal() and int(given) else cores()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread. One call's matrices are small, and on a busy machine threads only wait for each other.

    The user's OMP_NUM_THREADS is obeyed. A launcher's, which comes with TWOWIRE_THREADS, only offers spare cores.
    """
    if allowed() == 1 or (os.environ.get("OMP_NUM_THREADS") and not os.environ.get("TWOWIRE_THREADS")):
        yield
        return
    import scipy.linalg  # noqa: F401  # it brings a BLAS of its own, which must be loaded to be limited
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, user_api="blas"):
        yield
