"""A generator of its own for the search's thread, behind the `random` module's functions.

DEAP and users' operators call those functions. Seeding the generator that they share would let any
other thread change a result, and would change that thread's numbers too.
"""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_FUNCTIONS = {name: getattr(random, name) for name in random.__all__ if name.islower()}
_generators: dict[int, random.Random] = {}
"""By thread. The module's functions are replaced only while there is one."""
_lock = threading.Lock()


def _by_thread(name: str) -> Callable[..., Any]:
    def draw(*arguments: Any, **keywords: Any) -> Any:
        own = _generators.get(threading.get_ident())
        return (getattr(own, name) if own else _FUNCTIONS[name])(*arguments, **keywords)

    return draw


_REPLACEMENTS = {name: _by_thread(name) for name in _FUNCTIONS}


@contextmanager
def seeded(seed: str) -> Iterator[None]:
    thread = threading.get_ident()
    with _lock:
        outer = _generators.get(thread)
        _generators[thread] = random.Random(seed)
        vars(random).update(_REPLACEMENTS)
    try:
        yield
    finally:
        with _lock:
            del _generators[thread]
            _generators.update({thread: outer} if outer else {})
            if not _generators:
                vars(random).update(_FUNCTIONS)
