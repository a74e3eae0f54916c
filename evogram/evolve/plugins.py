"""A researcher's own operators, fitness and classifier: how they are named, found and blamed."""

import hashlib
import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from pathlib import Path
from typing import Any

from pydantic_core import core_schema

from evogram.errors import EvogramError

NAME = re.compile(r"([\w.]+):([\w.]+)(?:@(\w+))?")


@dataclass(frozen=True)
class Plugin:
    """As a setting it is an object or `module:name`, and it is logged as `module:name@digest`."""

    name: str
    digest: str
    target: Any = field(compare=False, repr=False)
    is_importable: bool = field(default=False, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.name}@{self.digest}"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process imports it anew, and so notices if its source is not the same."""
        return Plugin.of, (str(self) if self.is_importable else self.target,)

    @classmethod
    def of(cls, given: Any) -> Plugin:
        if isinstance(given, Plugin):
            return given
        if not isinstance(given, str):
            origin = _origin(given)
            return cls(f"{origin.__module__}:{origin.__qualname__}", _digest(given), given)
        if not (match := NAME.fullmatch(given)):
            raise ValueError("it should have the form module:name")
        module, name, digest = match.groups()
        target = _imported(module, name)
        plugin = cls(f"{module}:{name}", _digest(target, module), target, is_importable=True)
        if digest not in (None, plugin.digest):
            raise ValueError("its source has changed")
        return plugin

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: object) -> Any:
        return core_schema.no_info_plain_validator_function(
            cls.of, serialization=core_schema.to_string_ser_schema(when_used="unless-none")
        )

    @contextmanager
    def answering_for(self, role: str) -> Iterator[None]:
        """Whatever goes wrong inside is reported as this plug-in's fault."""
        try:
            yield
        except Exception as error:
            cause = str(error) if isinstance(error, Misbehaviour) else f"raised {error!r}"
            raise EvogramError(f"the {role} plug-in {self.name} {cause}") from error


class Misbehaviour(Exception):
    """A plug-in's answer is unusable. The message goes on from its name: "returned ..."."""


def _imported(module: str, name: str) -> Any:
    """The working folder is searched last."""
    usual, sys.path = sys.path, [*sys.path, str(Path.cwd())]
    try:
        importlib.invalidate_caches()
        return reduce(getattr, name.split("."), importlib.import_module(module))
    except Exception as error:
        raise ValueError(f"importing it raised {error!r}") from None
    finally:
        sys.path = usual


def _origin(target: Any) -> Any:
    """The function or class whose code the target runs."""
    while isinstance(target, partial):
        target = target.func
    return target if hasattr(target, "__qualname__") else type(target)


def _digest(target: Any, module: str | None = None) -> str:
    """Of its own source, its module's, which has its helpers, and the arguments bound to it."""
    origin = _origin(target)
    code = getattr(origin, "__code__", None)
    parts: list[object] = [code.co_code, code.co_consts, code.co_names] if code else []
    with suppress(OSError, TypeError):  # typed at a prompt, or compiled
        parts = [inspect.getsource(origin)]
    for home in sorted({origin.__module__, module or origin.__module__}):
        with suppress(OSError, TypeError, KeyError):
            parts.append(inspect.getsource(sys.modules[home]))
    if isinstance(target, partial):
        parts += [target.args, target.keywords]
    elif hasattr(target, "get_params") and not isinstance(target, type):
        parts.append(target.get_params())
    without_addresses = re.sub(r" at 0x[0-9a-f]+", "", ascii(parts))
    return hashlib.sha256(without_addresses.encode()).hexdigest()[:12]
