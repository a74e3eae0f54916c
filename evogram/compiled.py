"""The one way in which kernels are compiled."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and may not allocate.

    Without reference counting, passing a named tuple of arrays is cheap and compiling is quick.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, _nrt=False, error_model="numpy")(function))
