"""Keeping the garbage collector out of the way, and living within a limit on memory."""

import atexit
import gc
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from evogram.errors import EvogramError

YOUNG_OBJECTS = 100_000
M_ARENA_MAX = -8
NO_ROOM = re.compile("start new thread|map segment|allocate memory|load shared object|bad_alloc")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Also a decorator. Looking for cycles among many new objects can take half of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def collect_seldom() -> None:
    """For a process of our own. Imports make a million objects that live as long as it does."""
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # or the way out would search them all for cycles


def address_limit() -> int | None:
    """The bytes of address space that this process may have, as `ulimit -v` sets them."""
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def reserve_little() -> None:
    """For a process of our own. BLAS and malloc reserve room for each thread, and hardly use it."""
    if address_limit() is None:
        return
    import ctypes

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def require_room(needed: int) -> None:
    """Some libraries abort, or try for ever, if they cannot allocate as they load."""
    if (limit := address_limit()) is not None and limit < needed:
        raise EvogramError(f"{out_of_memory()}, and this needs at least {needed // 10**6:,} MB")


def out_of_memory() -> str:
    limit = address_limit()
    why = f": the address space is limited to {limit // 10**6:,} MB (ulimit -v)" if limit else ""
    return f"out of memory{why}"


def is_out_of_memory(error: BaseException) -> bool:
    """Loading a library or starting a thread fails with errors of other kinds."""
    is_limited = address_limit() is not None
    return isinstance(error, MemoryError) or (is_limited and bool(NO_ROOM.search(str(error))))
