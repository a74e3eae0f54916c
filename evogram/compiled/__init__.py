"""The one way in which kernels are compiled and cached.

`tuning` and `cache` use numba's internals. Where one of those is missing, plain numba does the same
work more slowly. With NUMBA_DISABLE_JIT=1, kernels are ordinary functions.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

from evogram.compiled.sources import source_digest
from evogram.compiled.uncompiled import interpreted

CACHE_LINES = 128  # bytes: cores fetch lines in pairs
_ONCE = "Compiling. This is done once, and takes about a minute."
_UNCACHED = (
    "Compiling, which takes about a minute. It is done for every run, because neither evogram's "
    "folder nor your cache folder can be written; set NUMBA_CACHE_DIR to a folder that can."
)


def _if_possible(module: str) -> Any:
    try:
        return import_module(f"{__name__}.{module}")
    except ImportError, AttributeError:
        return None


_tuning, _cache = _if_possible("tuning"), _if_possible("cache")
_uncached: list[str] = []


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and may not allocate."""
    return cast(Function, _cached(function, "kernel"))


def large_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` with many branches and no loops worth vectorising, which so compiles faster."""
    return cast(Function, _cached(function, "large"))


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _compiled(function, "inner"))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a small, hot function into the kernels that call it."""
    return cast(Function, _compiled(function, "inlined"))


def _count_trailing_zeros(_: object, integer: Any) -> Any:
    def generate(context: Any, builder: Any, _: object, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return integer(integer), generate


lowest_bit: Callable[[int], int] = (
    (lambda bits: (int(bits) & -int(bits)).bit_length() - 1)
    if numba.config.DISABLE_JIT
    else intrinsic(_count_trailing_zeros)
)
"""In a kernel, the index of the lowest bit that is set."""


def unshared(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros on cache lines of their own, for a small array that a kernel writes all the time.

    Small arrays of different threads may lie side by side, and then each write stalls another core.
    """
    margin = -(-CACHE_LINES // np.dtype(dtype).itemsize)
    return np.zeros(count + 2 * margin, dtype)[margin:-margin]


@contextmanager
def announcing(tell: Callable[[str], object]) -> Iterator[None]:
    """Tell the user once if numba starts to compile, as it does when its cache is cold."""

    class FirstCompilation(event.Listener):  # type: ignore[misc]
        seen = False

        def on_start(self, _: object) -> None:
            if not self.seen:
                self.seen = True
                tell(_UNCACHED if _uncached else _ONCE)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", FirstCompilation()):
        yield


def _cached(function: Callable[..., Any], kind: str) -> Any:
    if numba.config.DISABLE_JIT:
        return interpreted(function)
    digest = source_digest(function.__module__)
    try:
        if _cache:
            with suppress(AttributeError):
                return _cache.attached(_compiled(function, kind, nogil=True), digest)
        # numba looks only at the function's own file, but names the cached code after it.
        function.__qualname__ += f"_{digest[:16]}"
        return _compiled(function, kind, nogil=True, cache=True)
    except RuntimeError:  # no writable folder
        _uncached.append(function.__name__)
        return _compiled(function, kind, nogil=True)


def _compiled(function: Callable[..., Any], kind: str, **options: object) -> Any:
    if numba.config.DISABLE_JIT:
        return function
    tuned = {**_tuning.COMMON, **_tuning.OPTIONS[kind]} if _tuning else {}
    compiled = numba.njit(error_model="numpy", **options, **tuned)(function)
    if _tuning:
        _tuning.widen_calls(compiled)
    return compiled
