"""The `evogram` command. Each command is a module, imported only when it runs.

A command's module has `configure(parser)`, which adds its arguments, and `main(args)`.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from evogram import __version__
from evogram.errors import EvogramError
from evogram.memory import collect_seldom, is_out_of_memory, out_of_memory, reserve_little

COMMANDS = {
    "learn": "learn a grammar from examples",
    "dfa": "learn automata from labelled strings, or make problems",
    "check": "say which inputs a grammar or automaton accepts",
    "parse": "show the parse trees of inputs",
    "generate": "make new inputs from a grammar or automaton",
    "mutate": "make variants of your own inputs, for fuzzing",
    "export": "write a grammar or automaton in another tool's format",
    "evaluate": "score a model against test examples or a reference grammar",
    "diff": "show the shortest texts on which two models differ",
    "corpora": "list the bundled corpora, or print one",
    "run": "run the experiment that a TOML file describes",
    "compare": "compare the runs of an experiment",
    "replay": "repeat a recorded run",
    "ui": "open the recorded runs in the MLflow UI",
}
USER_ERROR, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    collect_seldom()
    reserve_little()
    _open_closed_streams()
    args = parse_arguments(list(sys.argv[1:] if arguments is None else arguments))
    from evogram.cli.output import note, showing_log

    try:
        with showing_log():
            status: int = args.command_main(args)
        sys.stdout.flush()
    except BrokenPipeError:
        _abandon_output()
        return BROKEN_PIPE
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if is_out_of_memory(error):
            note(f"evogram: {out_of_memory()}")
        elif isinstance(error, EvogramError):
            note(f"evogram: {error}")
        elif isinstance(error, OSError):
            place = f"{error.filename}: " if error.filename else ""
            note(f"evogram: {place}{error.strerror or error}")
            _abandon_output()
        else:
            raise
        return USER_ERROR
    return status


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="evogram",
        description="Learn small, readable grammars and automata from examples.",
        epilog="Try: evogram learn english",
    )
    parser.add_argument("--version", action="version", version=f"evogram {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] == [name]:
            module = import_module(f"evogram.cli.{name}")
            module.configure(command)
            command.set_defaults(command_main=module.main)
    return parser.parse_args(arguments or ["--help"])


def _open_closed_streams() -> None:
    """Python has None for a stream that was closed from the start, as by a daemon."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115


def _abandon_output() -> None:
    """Keep Python from failing again, with a traceback, when it flushes on its way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
