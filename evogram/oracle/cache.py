"""Asks an oracle about many texts: in parallel, within a budget, and only while it stays sound.

An oracle that has died calls everything invalid, which looks like any other answer. So a text whose
answer is known is asked again now and then, and all asking ends when such an answer changes.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from hashlib import sha256
from math import isqrt

from evogram.cores import usable_cores
from evogram.corpus.examples import excerpt
from evogram.errors import EvogramError
from evogram.grammar import Grammar
from evogram.oracle.command import CommandOracle

POLL_SECONDS = 0.05
QUICK_CALL = 0.001  # seconds: handing such a function to a thread costs more than it saves
RECHECKS = 6
"""After n texts, the root of so many times n have been asked again. That is 77 in the first
thousand, which show up an oracle that errs on one call in twenty."""
LONG_TEXT = 8000  # characters
FIRST_RECHECK = 8
INVALID_RECHECK = 5
"""One in so many is of an invalid text."""


class OracleFailure(EvogramError):
    """The oracle stopped working during a run."""

    grammar: Grammar | None = None
    """The best grammar from before that."""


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
        self.calls, self._seconds = 0, 0.0
        self.answers: dict[str, bool] = {}
        self.failures: dict[str, str] = self._command.failures if self._command else {}
        """Each text that crashed or hung the oracle, with 'crash' or 'hang'. They are invalid."""
        self.fault: OracleFailure | None = None
        """Why the oracle is no longer asked."""
        self._raised: Exception | None = None
        self._unconfirmed: list[str] = []
        """The texts refused since the oracle last accepted one."""
        self._overtaken: list[str] = []
        """Those still being answered when it was asked that one: it may have died in between."""

    @property
    def first_error(self) -> Exception | str | None:
        """What a function first raised, or a command first said, when it refused a text."""
        return self._command.complaint if self._command else self._raised

    @property
    def exhausted(self) -> bool:
        return bool(self.fault) or (self.budget is not None and self.calls >= self.budget)

    def ask(self, texts: Sequence[str], until: Callable[[], bool] = never) -> list[bool | None]:
        """An answer for each text; None if the budget ran out or `until()` turned true first."""
        unknown = [text for text in dict.fromkeys(texts) if text not in self.answers]
        self._put(deque(self._with_rechecks(unknown)), until)
        return [self.answers.get(text) for text in texts]

    def ask_once(self, text: str, until: Callable[[], bool]) -> bool | None:
        """For one of very many texts. A long one is remembered only by its digest."""
        key = (
            text
            if len(text) < LONG_TEXT
            else f"\0{sha256(text.encode(errors='replace')).hexdigest()}"
        )
        if key not in self.answers and text not in self.answers:
            self.ask([text], until)
            if text in self.answers and key != text:
                self.answers[key] = self.answers.pop(text)
                if not self._command:
                    self.failures.pop(text, None)
        return self.answers.get(key, self.answers.get(text))

    def is_sound(self, until: Callable[[], bool] = never) -> bool:
        """Whether the answers so far can be relied on. Ask this before acting on them for good."""
        if self._unconfirmed and (valid := self._known(True)) is not None:
            self._put(deque([valid]), until)
        return self.fault is None

    def ask_again(self, text: str) -> None:
        self._put(deque([text]), never)

    def _with_rechecks(self, texts: list[str]) -> Iterator[str]:
        for count, text in enumerate(texts, len(self.answers) + 1):
            yield text
            due = isqrt(RECHECKS * count)
            if count >= FIRST_RECHECK and due > isqrt(RECHECKS * (count - 1)):
                known = self._known(due % INVALID_RECHECK != 0)
                yield texts[0] if known is None else known

    def _known(self, valid: bool) -> str | None:
        fitting = (
            text for text, answer in self.answers.items() if answer is valid and text[:1] != "\0"
        )
        return next((text for text in fitting if self.failures.get(text) != "hang"), None)

    def _put(self, waiting: deque[str], until: Callable[[], bool]) -> None:
        is_quick = self._seconds < QUICK_CALL * self.calls
        if self._command or (self.workers > 1 and not is_quick):
            self._ask_in_threads(waiting, until)
        while waiting and not self.exhausted and not until():
            self.calls += 1
            self._note(text := waiting.popleft(), self._answer(text, text in self.answers))
        for text in self._unconfirmed + self._overtaken if self.fault else ():
            if not self.answers.get(text):
                self.answers.pop(text, None)
                self.failures.pop(text, None)

    def _ask_in_threads(self, waiting: deque[str], until: Callable[[], bool]) -> None:
        # Answers are noted in the order asked, so that nothing depends on the threads' timing.
        asked: deque[tuple[str, Future[bool | EvogramError], list[str]]] = deque()
        running: dict[Future[bool | EvogramError], str] = {}
        with ThreadPoolExecutor(self.workers, "evogram-oracle") as pool:
            try:
                while (asked or (waiting and not self.exhausted)) and not (self.fault or until()):
                    while waiting and len(running) < self.workers and not self.exhausted:
                        text = waiting.popleft()
                        call = pool.submit(self._answer, text, text in self.answers)
                        asked.append((text, call, list(running.values())))
                        running[call] = text
                        self.calls += 1
                    for call in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                        del running[call]
                    while asked and asked[0][1].done() and not self.fault:
                        text, call, beside = asked.popleft()
                        self._note(text, call.result(), beside)
                        # Hangs are slow, so find out at once whether everything hangs.
                        valid = self._known(True) if self.failures.get(text) == "hang" else None
                        waiting.extendleft([] if valid is None else [valid])
            finally:
                waiting.clear()
                while self._command and not all(call.done() for call in running):
                    self._command.interrupt()
                    wait(running, POLL_SECONDS)

    def _note(self, text: str, answer: bool | EvogramError, beside: Sequence[str] = ()) -> None:
        if isinstance(answer, EvogramError):
            self.fault = OracleFailure(str(answer))
        elif text not in self.answers:
            self.answers[text] = answer
            self._unconfirmed.append(text)
        elif self.answers[text] != answer:
            self.fault = OracleFailure(self._change(text, answer))
        if answer is True and not self.fault:
            self._unconfirmed, self._overtaken = [], list(beside)

    def _change(self, text: str, answer: bool) -> str:
        how = {"crash": "crashes on", "hang": "hangs on"}.get(self.failures.pop(text, ""))
        now, before = ("accepts", "refused") if answer else (how or "rejects", "accepted")
        said = f" ({self.first_error!r})" if self.first_error and not answer else ""
        return (
            f"the oracle failed after {self.calls:,} calls: it now {now} {excerpt(text)}{said}, "
            f"which it {before} before"
        )

    def _answer(self, text: str, again: bool) -> bool | EvogramError:
        began = time.perf_counter()
        try:
            if not self._command:
                return bool(self.check(text))
            answer = self._command(text, listen=again)
            if again and self.failures.get(text) == "hang":  # The machine may have been busy.
                del self.failures[text]
                answer = self._command(text, listen=True)
            return answer
        except EvogramError as error:
            return error
        except Exception as error:
            if self._command:
                raise
            self.failures[text] = "crash"
            self._raised = error if again else self._raised or error
            return False
        finally:
            self._seconds += time.perf_counter() - began
