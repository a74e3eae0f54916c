"""Whether a learned model generalises, or only memorises its examples."""

from dataclasses import dataclass
from typing import Literal

Word = Literal["generalises", "uncertain", "memorises"]


@dataclass(frozen=True)
class Verdict:
    word: Word
    reason: str

    def __str__(self) -> str:
        return f"{self.word}: {self.reason}"
