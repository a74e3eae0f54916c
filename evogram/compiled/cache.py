"""numba's cache, made never to give stale code and never to be a cause of failure."""

import logging
from contextlib import suppress
from functools import cache
from operator import attrgetter
from typing import Any

import numba
from numba.core import caching
from numba.core.runtime import rtsys

attrgetter(
    "FunctionCache.load_overload",
    "FunctionCache._load_overload",
    "FunctionCache.save_overload",
    "FunctionCache.flush",
    "IndexDataCacheFile.load",
    "IndexDataCacheFile.save",
)(caching)
attrgetter("initialize")(rtsys)


def attached(compiled: Any, digest: str) -> Any:
    """Gives a kernel a cache that holds while its sources have this digest."""
    attrgetter("_cache")(compiled)
    compiled._cache = _Cache(compiled.py_func, digest)
    return compiled


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _cache_file: Any

    def __init__(self, function: Any, digest: str) -> None:
        super().__init__(function)
        attrgetter("_source_stamp")(self._cache_file)
        self._cache_file._source_stamp = digest
        self._cache_file = _Labelled(self._cache_file, (digest, numba.__version__))

    def load_overload(self, sig: object, target_context: object) -> object:
        """numba's own first imports all that only compiling needs: a third of our start-up."""
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged file can fail to unpickle in any way
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: object, data: object) -> None:
        try:
            super().save_overload(sig, data)
        except OSError as error:
            _warn(error.strerror)


class _Labelled:
    """Code is stored with what it was made from.

    numba writes its index before the code. If the second write fails, or two processes race, the
    index points at a file with other code in it.
    """

    def __init__(self, files: Any, origin: object) -> None:
        self._files, self._origin = files, origin
        self.flush = files.flush

    def save(self, key: object, code: object) -> None:
        self._files.save(key, (self._origin, key, code))

    def load(self, key: object) -> object:
        stored = self._files.load(key)
        return stored[2] if stored and stored[:2] == (self._origin, key) else None


@cache
def _warn(cause: str | None) -> None:
    message = "the compiled code cannot be kept (%s); set NUMBA_CACHE_DIR to a folder with room"
    logging.getLogger("evogram").warning(message, cause)
