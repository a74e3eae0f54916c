"""Runs a kernel as Python, with what numba gives it: fields as attributes, and wide integers."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):  # Hashes overflow on purpose.
            return _for_python(function(*map(_for_kernel, arguments)))

    return call


def _for_kernel(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, np.void):
        return _Record(value)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_for_kernel, value))
    if type(value) is int or (isinstance(value, np.integer) and not isinstance(value, np.uint64)):
        return _Integer(value)
    return value.item() if isinstance(value, np.bool_ | np.floating) else value


def _for_python(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_for_python, value))
    return int(value) if isinstance(value, _Integer) else value


class _Integer(int):
    """It wraps around at 64 bits. Unlike numpy's, its comparisons can be added up."""


def _wrapping(operation: Callable[..., Any]) -> Callable[..., Any]:
    def operate(*operands: Any) -> Any:
        result = operation(*operands)
        return result if result is NotImplemented else _Integer((result + 2**63) % 2**64 - 2**63)

    return operate


for _name in ("add", "sub", "mul", "floordiv", "mod", "lshift", "rshift", "and", "or", "xor"):
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(_Integer, _method, _wrapping(getattr(int, _method)))


def _stored(value: Any, dtype: np.dtype[Any]) -> Any:
    """An integer is cut to the width of its place."""
    if isinstance(value, _Record):
        return value._fields
    return np.asarray(value).astype(dtype) if dtype.kind in "iu" else value


class _Array(np.ndarray[Any, Any]):
    def __getitem__(self, index: Any) -> Any:
        return _for_kernel(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, _stored(value, self.dtype))

    def __iter__(self) -> Any:
        return map(self.__getitem__, range(len(self)))

    def __getattr__(self, name: str) -> Any:
        if name not in (self.dtype.names or ()):
            raise AttributeError(name)
        return self[name]


class _Record:
    _fields: np.void

    def __init__(self, fields: np.void) -> None:
        vars(self)["_fields"] = fields

    def __getattr__(self, name: str) -> Any:
        return _for_kernel(self._fields[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._fields[name] = _stored(value, self._fields.dtype[name])
