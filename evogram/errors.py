"""Errors that are the user's to fix. The command line prints them without a traceback."""


class EvogramError(Exception):
    """A problem with the user's input, settings or machine."""


class InputError(EvogramError, ValueError):
    """A file that cannot be used, with the place and the cause."""

    def __init__(self, source: object, line: int | None, cause: str) -> None:
        super().__init__(source, line, cause)
        self.source, self.line, self.cause = str(source), line, cause

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.cause}"
