"""An experiment's TOML file, and the combinations of values that it stands for."""

import difflib
import itertools
import math
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from evogram.errors import InputError
from evogram.files import read_text, split_lines
from evogram.oracle.command import public_name
from evogram.tracking.options import SettingError, refuse_unknown, validate
from evogram.tracking.record import Task

MAX_RUNS = 100_000
PARAMETER_NAME = re.compile(r"\w[\w .:-]{0,249}(?:/\w[\w .:-]*)*(?<!.{251})")
Values = dict[str, Any]


class _File(BaseModel):
    name: str = Field(min_length=1, max_length=200)
    task: Task = "cfg"
    settings: Values = {}
    sweep: Values = {}


@dataclass(frozen=True)
class Combination:
    values: Values
    labels: dict[str, str]
    """The value of each swept key, as it is shown."""


@dataclass(frozen=True)
class Config:
    path: Path
    text: str
    name: str
    task: Task
    settings: Values
    sweep: dict[str, list[Any]]
    overrides: Values
    """Values from the command line. They win over all others."""
    typed: frozenset[str]
    """The keys given on the command line, whose paths are relative to the working folder."""

    def combinations(self) -> Iterator[Combination]:
        """Seeds vary slowest, so that a sweep that is cut short is still balanced."""
        order = sorted(self.sweep, key=lambda key: key != "seed")
        for choice in itertools.product(*(self.sweep[key] for key in order)):
            chosen = dict(zip(order, choice, strict=True))
            values = dict(self.settings)
            for key, value in chosen.items():
                values |= _settings_of(value) if isinstance(value, dict) else {key: value}
            values |= self.overrides
            labels = {key: _label(chosen[key]) for key in self.sweep}
            if all(_admits(table, labels | values) for table in choice if isinstance(table, dict)):
                yield Combination(values, {key: _shown(key, chosen[key]) for key in self.sweep})


def read_config(path: Path, assignments: Sequence[str] = ()) -> Config:
    """Read a config, changed by assignments such as `seconds=5`."""
    overrides = dict(map(_assignment, assignments))
    text, typed = "\n".join(split_lines(read_text(path))), frozenset(overrides)
    try:
        content = {"name": path.stem, **tomllib.loads(text)}
        content |= {key: str(overrides.pop(key)) for key in ("name", "task") if key in overrides}
        return _config(path, text, _sections(content), overrides)
    except SettingError as error:
        raise located(error, path, text, typed) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(path, None, str(error)) from None
    except RecursionError:
        raise InputError(path, None, "its lists or tables are nested too deeply") from None


def located(error: SettingError, path: Path, text: str, typed: Set[str]) -> InputError:
    """The error at the line that has its key, if just one has: tomllib keeps no positions."""
    if error.key in typed:
        return InputError("--set", None, str(error))
    key = re.compile(rf"""(^|[^#]*[\s,{{\[])["']?{re.escape(error.key or "")}["']?\s*[=\]]""")
    lines = [n for n, line in enumerate(text.split("\n"), 1) if error.key and key.match(line)]
    return InputError(path, lines[0] if len(lines) == 1 else None, str(error))


def _sections(content: Values) -> _File:
    for key, value in content.items():
        stray = key not in _File.model_fields and not isinstance(value, dict)
        if stray and not difflib.get_close_matches(key, ["name", "task"], cutoff=0.7):
            raise SettingError(f"{key!r} belongs under [settings] or [sweep]", key)
    refuse_unknown(content, _File.model_fields, "key or section")
    if isinstance(content.get("task"), str):
        content["task"] = content["task"].lower()
    return validate(_File, content)


def _config(path: Path, text: str, file: _File, overrides: Values) -> Config:
    if both := sorted(file.settings.keys() & file.sweep.keys()):
        raise SettingError(f"{both[0]!r} is under both [settings] and [sweep]")
    swept = {key: value for key, value in overrides.items() if isinstance(value, list | dict)}
    fixed = {key: value for key, value in overrides.items() if key not in swept}
    sweep = {key: _axis(key, v) for key, v in (file.sweep | swept).items() if key not in fixed}
    if math.prod(map(len, sweep.values())) > MAX_RUNS:
        raise SettingError(f"the sweep has more than the limit of {MAX_RUNS:,} runs")
    for table in (value for axis in sweep.values() for value in axis if isinstance(value, dict)):
        table["only"] = _limits(table.get("only", {}), [*file.sweep, *file.settings, *overrides])
    typed = frozenset(overrides)
    return Config(path, text, file.name, file.task, file.settings, sweep, fixed, typed)


def _axis(key: str, given: Any) -> list[Any]:
    if not PARAMETER_NAME.fullmatch(key):
        raise SettingError(
            f"MLflow would refuse the name {key!r}: use letters, digits, _ and -", key
        )
    if isinstance(given, dict):
        first, last = given.get("from"), given.get("to")
        if len(given) != 2 or not (isinstance(first, int) and isinstance(last, int)):
            raise SettingError(f"a range is written {key} = {{ from = 0, to = 9 }}", key)
        given = list(range(first, last + 1)[: MAX_RUNS + 1])
    values = given if isinstance(given, list) else [given]
    if not values:
        raise SettingError(f"{key!r} has no values to sweep", key)
    if len({isinstance(value, dict) for value in values}) > 1:
        raise SettingError(f"{key!r} mixes tables with plain values", key)
    if len({(_label(v), isinstance(v, dict) and str(v.get("only"))) for v in values}) < len(values):
        raise SettingError(f"{key!r} has the same value twice", key)
    return values


def _limits(only: Any, keys: Sequence[str]) -> dict[str, list[Any]]:
    if not isinstance(only, dict):
        raise SettingError("'only' is written only = { seed = [0, 1] }", "only")
    refuse_unknown(only, keys, "swept key")
    return {key: _axis(key, given) for key, given in only.items()}


def _admits(table: Values, values: Values) -> bool:
    return all(values[key] in allowed for key, allowed in table["only"].items())


def _assignment(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise SettingError(f"--set needs KEY=VALUE, not {text!r}")
    key = key.strip().removeprefix("settings.").removeprefix("sweep.").replace("-", "_")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError, RecursionError:
        # A shell takes the quotes off, as in corpus=english or corpus=[anbn,english].
        if value.startswith("[") and value.endswith("]"):
            return key, [part.strip() for part in value[1:-1].split(",")]
        return key, value


def _settings_of(table: Mapping[str, Any]) -> Values:
    return {key: value for key, value in table.items() if key not in ("label", "only")}


def _label(value: Any) -> str:
    if isinstance(value, dict):
        spelt = " ".join(f"{k}={_shown(k, v)}" for k, v in _settings_of(value).items())
        return str(value.get("label") or spelt or "default")
    return str(value)


def _shown(key: str, value: Any) -> str:
    return public_name(value) if key == "oracle" and isinstance(value, str) else _label(value)
