"""The one way in which kernels are compiled and cached."""

from __future__ import annotations

import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, codegen, compiler, event, types
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import DTypeLike, NDArray

lowest_bit: Callable[[int], int] = trailing_zeros
"""In a kernel, the index of the lowest bit that is set."""

CACHE_LINES = 128  # bytes: cores fetch lines in pairs

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and may not allocate.

    Without reference counting, passing a named tuple of arrays is cheap and compiling is quick.
    """
    return cast(Function, _cached(function, nogil=True))


def large_kernel(function: Function) -> Function:
    """A `kernel` with many branches and no loops worth vectorising, which so compiles faster."""
    return cast(Function, _cached(function, nogil=True, pipeline_class=_Hasty))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _dispatcher(function, no_cpython_wrapper=True, pipeline_class=_Deferred))


def inlined(function: Function) -> Function:
    """Compile a small, hot function into the kernels that call it."""
    options = {"no_cpython_wrapper": True, "forceinline": True, "pipeline_class": _Deferred}
    return cast(Function, _dispatcher(function, **options))


def unshared(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros on cache lines of their own, for a small array that a kernel writes all the time.

    Small arrays of different threads may lie side by side, and then each write stalls another core.
    """
    margin = -(-CACHE_LINES // np.dtype(dtype).itemsize)
    return np.zeros(count + 2 * margin, dtype)[margin:-margin]


@contextmanager
def announcing(callback: Callable[[], object]) -> Iterator[None]:
    """Call `callback` once if numba starts to compile, as it does when its cache is cold."""

    class FirstCompilation(event.Listener):  # type: ignore[misc]
        seen = False

        def on_start(self, _: object) -> None:
            if not self.seen:
                self.seen = True
                callback()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", FirstCompilation()):
        yield


def _cached(function: Callable[..., Any], **options: object) -> Any:
    dispatcher = _dispatcher(function, **options)
    if dispatcher is not function:
        with suppress(RuntimeError):  # no writable folder: compile in every process
            dispatcher._cache = _Cache(function)
    return dispatcher


def _dispatcher(function: Callable[..., Any], **options: object) -> Any:
    dispatcher = numba.njit(_nrt=False, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    if dispatcher is function:  # NUMBA_DISABLE_JIT, for debugging
        return function
    resolve = dispatcher.get_call_template
    # Otherwise numba compiles the callee again for each constant and each width of integer.
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(_widened, args)), kws)
    return dispatcher


def _widened(argument: Any) -> Any:
    argument = types.misc.unliteral(argument)
    if isinstance(argument, types.Integer) and argument != types.uint64:
        return types.int64
    return argument


class _Deferred(compiler.Compiler):  # type: ignore[misc]
    """Leaves optimising and machine code to the kernel that the function ends up in.

    numba would do both again at each level of calls, which takes three times as long in all.
    """

    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _LinkOnly(target.codegen(), "inner"), *rest)


class _LinkOnly(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """Once finished, it has no code to attach a Python environment to."""
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class _Hasty(compiler.Compiler):  # type: ignore[misc]
    """Optimises once, where numba would twice, and does not vectorise."""

    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        library = _OnePass(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)


class _OnePass(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        # Only private functions lose their unused arguments, and each array makes seven of those.
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr" and not function.is_declaration:
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager(
            opt=2, loop_vectorize=False, slp_vectorize=False
        )
        passes.run(self._final_module, builder)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """numba's cache, made stale by a change in imported files too, and never a cause of failure."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _source_digest(function.__module__)

    def load_overload(self, sig: object, target_context: object) -> object:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged file can fail to unpickle in any way
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: object, data: object) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


@cache
def _source_digest(module: str) -> str:
    """A digest of a module's source and of all that it imports from this package."""
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    digest = hashlib.sha256(source)
    for origin, names in re.findall(r"^from (evogram[\w.]*) import (.*)", source.decode(), re.M):
        submodules = [f"{origin}.{name}" for name in names.split(", ")]
        for name in [name for name in submodules if name in sys.modules] or [origin]:
            if name in sys.modules and name != module:
                digest.update(_source_digest(name).encode())
    return digest.hexdigest()
