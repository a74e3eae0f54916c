"""The user's program as an oracle: exit status 0 means that the input is valid."""

import hashlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from evogram.errors import EvogramError
from evogram.oracle import watchdog

PLACEHOLDER = "{}"
QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.""")
SHELL_OPERATOR = re.compile(r"[|&;<>]")
ASSIGNMENT = re.compile(r"\w+=")
CRASH_SIGNALS = ("SIGILL", "SIGABRT", "SIGBUS", "SIGFPE", "SIGSEGV")
SHELL_SIGNAL_BASE = 128
LONGEST_COMPLAINT = 300
SHORTEST_SECRET = 4


class InterruptedCall(Exception):
    """The call was ended by `interrupt`, so it says nothing about its input."""


class CommandOracle:
    """Runs a command, without a shell, on each text. Safe to call from several threads.

    The text is in a file whose path replaces `{}`, or else on standard input. A text that crashes
    the command, or hangs it for `timeout` seconds, is invalid and is kept in `failures`.
    """

    def __init__(
        self, command: str, timeout: float = 5.0, *, suffix: str = "", encoding: str = "utf-8"
    ) -> None:
        if not 0 < timeout <= threading.TIMEOUT_MAX:
            raise EvogramError("the oracle's time-out must be a positive number of seconds")
        self.name, self.timeout = public_name(command), timeout
        self.failures: dict[str, str] = {}
        """Each text that the command did not survive, with 'crash' or 'hang'."""
        self.complaint: str | None = None
        """The last line of its standard error, from the first text that it refused."""
        self._arguments = _split(command)
        self._suffix, self._encoding = suffix, encoding
        self._running: set[int] = set()
        self._lock = threading.Lock()
        self._scratch = tempfile.mkdtemp(prefix="evogram-oracle-")
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", watchdog.__file__, self._scratch],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self._dismiss = weakref.finalize(self, self._watchdog.communicate)

    def __call__(self, text: str, listen: bool = False) -> bool:
        """With `listen`, a complaint about this text replaces the first."""
        try:
            content = text.encode(self._encoding)
        except UnicodeError:
            return False
        try:
            with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as own:
                path = Path(own, "input" + self._suffix)
                path.write_bytes(content)
                listening = listen or self.complaint is None
                with Path(Path(own, "errors") if listening else os.devnull).open("w+b") as errors:
                    status = self._run(path, errors)
                    if listening and status != 0:
                        self.complaint = self._without_arguments(_last_line(errors))
        except OSError as error:
            raise EvogramError(f"cannot run the oracle {self.name}: {error.strerror}") from None
        if status is None or _is_crash(status):
            self.failures[text] = "hang" if status is None else "crash"
        return status == 0

    def _without_arguments(self, said: str) -> str:
        """Programs quote their arguments, and a complaint may end up in a store."""
        values = {part for word in self._arguments[1:] for part in (word, word.partition("=")[2])}
        for value in sorted(values, key=len, reverse=True):
            said = said.replace(value, "...") if len(value) >= SHORTEST_SECRET else said
        return said

    def interrupt(self) -> None:
        """End the calls that are running now; each raises `InterruptedCall`."""
        with self._lock:
            while self._running:
                watchdog.kill_group(self._running.pop())

    def close(self) -> None:
        self.interrupt()
        self._dismiss()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, path: Path, errors: IO[bytes]) -> int | None:
        """The command's exit status, or None if it ran out of time."""
        arguments = [argument.replace(PLACEHOLDER, str(path)) for argument in self._arguments]
        with (path if arguments == self._arguments else Path(os.devnull)).open("rb") as stdin:
            process = self._start(arguments, stdin, errors)
        late = threading.Event()

        def give_up() -> None:
            late.set()
            watchdog.kill_group(process.pid)

        # A timer, because `wait(timeout)` polls, which can double the time of a quick call.
        timer = threading.Timer(self.timeout, give_up)
        timer.daemon = True
        try:
            timer.start()
            process.wait()
        finally:
            timer.cancel()
            interrupted = self._finish(process)
        if interrupted:
            raise InterruptedCall
        return None if late.is_set() and process.returncode < 0 else process.returncode

    def _start(
        self, arguments: list[str], stdin: IO[bytes], errors: IO[bytes]
    ) -> subprocess.Popen[bytes]:
        """Each call gets a process group, so that whatever it starts can be ended with it."""
        process = subprocess.Popen(
            arguments, stdin=stdin, stdout=subprocess.DEVNULL, stderr=errors, start_new_session=True
        )
        with self._lock:
            self._running.add(process.pid)
            self._tell_watchdog(f"+{process.pid}")
        return process

    def _finish(self, process: subprocess.Popen[bytes]) -> bool:
        watchdog.kill_group(process.pid)
        process.wait()
        with self._lock:
            interrupted = process.pid not in self._running
            self._running.discard(process.pid)
            self._tell_watchdog(f"-{process.pid}")
        return interrupted

    def _tell_watchdog(self, line: str) -> None:
        assert self._watchdog.stdin is not None
        with suppress(BrokenPipeError, ValueError):  # it was dismissed during the call
            self._watchdog.stdin.write(f"{line}\n".encode())


def public_name(command: str) -> str:
    """The program's name and a digest, for stores and messages: arguments may hold passwords."""
    try:
        words = [word for word in shlex.split(command) if not ASSIGNMENT.match(word)]
    except ValueError:
        words = []
    if len(words) > 1 and Path(words[0]).name == "env" and not words[1].startswith("-"):
        del words[0]
    digest = hashlib.sha256(command.encode(errors="backslashreplace")).hexdigest()[:12]
    return f"{Path(words[0]).name if words else 'command'} #{digest}"


def _split(command: str) -> list[str]:
    if os.name != "posix":
        raise EvogramError("an oracle command needs Linux, macOS or WSL; pass a Python function")
    try:
        arguments = shlex.split(command)
    except ValueError as error:
        raise EvogramError(f"cannot read the oracle command: {str(error).lower()}") from None
    if not arguments:
        raise EvogramError("the oracle command is empty")
    if SHELL_OPERATOR.search(QUOTED.sub("", command)):
        raise EvogramError(
            "the oracle runs without a shell; put pipes and redirections in a script"
        )
    program = os.path.expanduser(arguments[0])  # noqa: PTH111 - Path would drop a leading "./"
    if shutil.which(program) is None:
        if ASSIGNMENT.match(program):
            raise EvogramError("the oracle runs without a shell; put `env` before its variables")
        raise EvogramError(f"the oracle's program {program!r} is missing or not executable")
    return [program, *arguments[1:]]


def _last_line(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - LONGEST_COMPLAINT, 0))
    return file.read(LONGEST_COMPLAINT).decode(errors="replace").strip().rpartition("\n")[2]


def _is_crash(status: int) -> bool:
    """Killed by a signal, directly or as a wrapping shell script reports it."""
    reported = (SHELL_SIGNAL_BASE + signal.Signals[name] for name in CRASH_SIGNALS)
    return status < 0 or status in reported
