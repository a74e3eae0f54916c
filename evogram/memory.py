"""Keeping the garbage collector out of the way."""

from __future__ import annotations

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

YOUNG_OBJECTS = 100_000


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
