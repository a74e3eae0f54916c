"""Asks an oracle about many texts: each only once, in parallel, and within a budget."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from evogram.cores import usable_cores
from evogram.errors import EvogramError
from evogram.oracle.command import CommandOracle

POLL_SECONDS = 0.05


def never() -> bool:
    return False


class CachedOracle:
    """`workers=None` means all cores for a command, and one for a function, which may not be
    thread-safe. With one worker a function is only called from the thread that asks.
    """

    def __init__(
        self, check: Callable[[str], bool], *, workers: int | None = 1, budget: int | None = None
    ) -> None:
        self.check, self.budget = check, budget
        self._command = check if isinstance(check, CommandOracle) else None
        self.workers = workers or (usable_cores() if self._command else 1)
        self.calls = 0
        self.answers: dict[str, bool] = {}
        self.failures: dict[str, str] = self._command.failures if self._command else {}
        """Each text that crashed or hung the oracle, with 'crash' or 'hang'. They are invalid."""
        self._raised: Exception | None = None

    @property
    def first_error(self) -> Exception | str | None:
        """What a function first raised, or a command first said, when it refused a text."""
        return self._command.complaint if self._command else self._raised

    @property
    def exhausted(self) -> bool:
        return self.budget is not None and self.calls >= self.budget

    def ask(self, texts: Sequence[str], until: Callable[[], bool] = never) -> list[bool | None]:
        """An answer for each text; None if the budget ran out or `until()` turned true first."""
        unknown = [text for text in dict.fromkeys(texts) if text not in self.answers]
        if self.budget is not None:
            del unknown[max(0, self.budget - self.calls) :]
        if self._command or self.workers > 1:
            self._ask_in_threads(unknown, until)
        else:
            self._ask_here(unknown, until)
        return [self.answers.get(text) for text in texts]

    def _ask_here(self, texts: list[str], until: Callable[[], bool]) -> None:
        for text in texts:
            if until():
                return
            self.calls += 1
            self.answers[text] = self._answer(text)

    def _ask_in_threads(self, texts: list[str], until: Callable[[], bool]) -> None:
        waiting = texts[::-1]
        running: dict[Future[bool], str] = {}
        found: dict[str, bool] = {}
        with ThreadPoolExecutor(self.workers, "evogram-oracle") as pool:
            try:
                while (waiting or running) and not until():
                    while waiting and len(running) < self.workers:
                        text = waiting.pop()
                        running[pool.submit(self._answer, text)] = text
                        self.calls += 1
                    for call in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                        found[running.pop(call)] = call.result()
            finally:
                # In the order asked, so that nothing downstream depends on the threads' timing.
                self.answers.update((text, found[text]) for text in texts if text in found)
                while self._command and not all(call.done() for call in running):
                    self._command.interrupt()
                    wait(running, POLL_SECONDS)

    def _answer(self, text: str) -> bool:
        if self._command:
            return self._command(text)
        try:
            return bool(self.check(text))
        except EvogramError:
            raise
        except Exception as error:
            self.failures[text] = "crash"
            self._raised = self._raised or error
            return False
