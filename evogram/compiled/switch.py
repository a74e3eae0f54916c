"""Lets a kernel call one of several functions by its number."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from evogram.compiled import inner

Switch = Callable[[int, Any], None]


def switch(functions: Sequence[Callable[[Any], None]]) -> Switch:
    """`functions[index](argument)`. numba cannot index functions, so this writes out branches."""
    names = {f"case_{index}": function for index, function in enumerate(functions)}
    branches = (f"    if index == {k}: return {name}(argument)" for k, name in enumerate(names))
    scope: dict[str, Any] = {"__name__": __name__, **names}
    exec("\n".join(["def switch(index, argument):", *branches]), scope)
    return inner(cast(Switch, scope["switch"]))
