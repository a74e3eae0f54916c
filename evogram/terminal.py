"""Progress on standard error: one live line on a terminal, plain lines in a pipe."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

Report = Callable[[str, float], None]
"""Takes a few words, and how much of the total is done."""

PLAIN_LINE_SECONDS = 2.0


def note(text: str) -> None:
    """Tell the user something. A closed standard error must not end a run."""
    with suppress(OSError):
        print(printable(text), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Escape the control characters in users' text, which a terminal would obey."""
    return text.translate(_ESCAPES)


def one_line(text: str) -> str:
    """A text as one field of one line of output."""
    return text.translate(_ONE_LINE)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


_ESCAPES = {
    code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\t\n"
}
_ONE_LINE = _ESCAPES | {ord(char): ascii(char)[1:-1] for char in "\t\n\r\u2028\u2029"}


@contextmanager
def reporting(shown: bool, total: float | None = None) -> Iterator[Report]:
    """Show progress; with a bar if the total is known."""
    if not shown:
        yield lambda words, done: None
    elif sys.stderr.isatty():
        with _live_line(total) as report:
            yield report
    else:
        yield _plain_lines(total)


def _plain_lines(total: float | None) -> Report:
    last = -math.inf

    def report(words: str, done: float) -> None:
        nonlocal last
        if done == total or time.monotonic() - last >= PLAIN_LINE_SECONDS:
            last = time.monotonic()
            note(words)

    return report


@contextmanager
def _live_line(total: float | None) -> Iterator[Report]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn() if total else progress.SpinnerColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=total)
        yield lambda words, done: bar.update(task, description=printable(words), completed=done)
