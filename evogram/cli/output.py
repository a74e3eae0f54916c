"""Results go to standard output, and everything else to standard error."""

import logging
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from evogram.corpus.examples import Corpus, Example, excerpt
from evogram.terminal import aligned, note, printable

if TYPE_CHECKING:
    from evogram.tracking import Receipt

__all__ = [
    "conclude",
    "link_to_run",
    "next_command",
    "note",
    "note_reading",
    "note_set_aside",
    "show",
    "show_table",
    "showing_log",
]

STOPPED = 130
ENDINGS = {
    "converged": "Stopped improving",
    "generations": "Reached the last generation",
    "evaluations": "Used up its evaluations",
    "time": "Ran out of time",
    "stopped": "Interrupted",
}


def show(text: str) -> None:
    """Print a result: exactly and as UTF-8 into a pipe or file, harmlessly on a terminal."""
    text = text if text.endswith("\n") else text + "\n"
    if sys.stdout.isatty():
        content = printable(text).encode(sys.stdout.encoding, "backslashreplace")
    else:
        content = text.encode("utf-8", "backslashreplace")
    sys.stdout.flush()
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def show_table(rows: Sequence[Sequence[str]]) -> None:
    show(aligned(rows))


def note_reading(corpus: Corpus) -> None:
    for remark in corpus.notes:
        note(f"note: {remark}")


def note_set_aside(examples: Sequence[Example]) -> None:
    if examples:
        note(f"Set aside as mistakes: {len(examples)}")
    for example in examples:
        note(f"  {example.place}: {excerpt(example.text)}")


def next_command(runs: Path, *words: str) -> str:
    """A command to suggest, on the same runs folder."""
    return shlex.join(["evogram", *words, *([] if runs == Path("runs") else ["--runs", str(runs)])])


def link_to_run(runs: Path, run_id: str) -> str:
    """The command that prints its link. A local store has none until it is served."""
    return next_command(runs, "ui") + f" --run {run_id}"


def conclude(receipt: Receipt, runs: Path) -> int:
    """Say how a run ended and where it is kept, and return the exit status."""
    ending = ENDINGS.get(receipt.ended, receipt.ended)
    plural = "" if receipt.generations == 1 else "s"
    note(f"{ending} after {receipt.generations} generation{plural} and {receipt.seconds:.1f} s.")
    if receipt.ended == "time":
        note(f"To get this result again, pass --generations {receipt.generations}.")
    if receipt.folder:
        note(f"Saved in {receipt.folder}")
    if receipt.run_id:
        note(f"Recorded in MLflow; see it with: {link_to_run(runs, receipt.run_id)}")
    return 1 if receipt.misplaced else STOPPED if receipt.ended == "stopped" else 0


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


@contextmanager
def showing_log() -> Iterator[None]:
    """Show what the library reports through the `evogram` logger."""
    logger, handler = logging.getLogger("evogram"), _Notes()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
