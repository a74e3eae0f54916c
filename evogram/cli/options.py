"""Arguments that several commands share. Those of a learner derive from its settings model."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from evogram.corpus import ReadingOptions

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic.fields import FieldInfo


def add_settings(parser: argparse.ArgumentParser, model: type[BaseModel]) -> None:
    """One option for each field. Values stay text, for the model to convert and check."""
    group = parser.add_argument_group("settings")
    for name, field in model.model_fields.items():
        flag = "--" + name.replace("_", "-")
        group.add_argument(flag, default=argparse.SUPPRESS, **_described(field))


def _described(field: FieldInfo) -> dict[str, Any]:
    words = (field.description or "").replace("%", "%%")
    kinds = (field.annotation, *get_args(field.annotation))
    if bool in kinds:
        default = {True: " (default: on)", False: " (default: off)"}.get(field.default, "")
        return {"action": argparse.BooleanOptionalAction, "help": words + default}
    if field.default is not None:
        words += f" (default: {field.default})"
    choices = [str(c) for kind in kinds if get_origin(kind) is Literal for c in get_args(kind)]
    is_plugin = any(getattr(kind, "__name__", "") == "Plugin" for kind in kinds)
    plain = "MODULE:NAME" if is_plugin else "NAME" if str in kinds else "N"
    return {"help": words, "metavar": "{" + ",".join(choices) + "}" if choices else plain}


def given_settings(args: argparse.Namespace, model: type[BaseModel]) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in model.model_fields}


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    for option in fields(ReadingOptions):
        group.add_argument("--" + option.name.replace("_", "-"), **option.metadata)


def reading(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `read_corpus`."""
    return {option.name: getattr(args, option.name) for option in fields(ReadingOptions)}


def add_examples(
    parser: argparse.ArgumentParser, name: str, meaning: str, count: str = "+", **others: str
) -> None:
    """An argument that names files of examples, and `others`: options that name more of them.

    A shell may expand any of them to many files. After the argument, an option takes all that
    follow it. Before one that is required, an option takes one, and the argument only one too.
    """
    taken = 1 if count == "+" else "+"
    options = [
        parser.add_argument(f"--{option}", action="extend", nargs=taken, metavar="FILE", help=words)
        for option, words in others.items()
    ]

    class Examples(argparse.Action):
        def __call__(self, _: Any, args: Any, values: Any, flag: str | None = None) -> None:
            for option in options:
                if values and len(values) > 1 and getattr(args, option.dest):
                    parser.error(f"with several files, put --{option.dest} after the examples")
                option.nargs = "+"
            setattr(args, self.dest, values or [])

    parser.add_argument(name, nargs=count, action=Examples, help=meaning)


def add_runs(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--runs",
        type=Path,
        default=Path("runs"),
        metavar="DIR",
        help="the folder of the MLflow store and of results (default: runs)",
    )


def add_scheduler(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="spread the work over this Dask scheduler's workers"
    )


def add_run_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running and saving")
    group.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="where to save (default: a new folder in runs/results)",
    )
    add_runs(group)
    group.add_argument("--no-track", action="store_true", help="record nothing in MLflow")
    group.add_argument("--experiment", metavar="NAME", help="the MLflow experiment to record in")
    group.add_argument(
        "--checkpoint", type=Path, metavar="FILE", help="save the search here, and resume from it"
    )
    add_scheduler(group)
    group.add_argument("--quiet", action="store_true", help="show no progress")


@contextmanager
def run_options(args: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """The keywords for a learner. Inside, Ctrl-C and SIGTERM stop it and keep its result."""
    from evogram.tracking.signals import stopping_on_signals

    with ExitStack() as stack:
        stop = stack.enter_context(stopping_on_signals())
        mapper = None
        if args.scheduler:
            from evogram.experiments.cluster import DaskMapper, connect

            mapper = DaskMapper(stack.enter_context(connect(args.scheduler)))
        yield {
            "track": not args.no_track,
            "runs": args.runs,
            "experiment": args.experiment,
            "out": args.out,
            "keep": True,
            "progress": not args.quiet,
            "checkpoint": args.checkpoint,
            "mapper": mapper,
            "stop": stop,
        }


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=Path, help="a saved grammar or automaton, its folder, or a .lark file"
    )


def natural(text: str) -> int:
    """An argument type: a whole number that is not negative."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)
