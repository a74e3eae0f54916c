"""The corpora that come with evogram: each is a folder in `evogram.corpora`."""

from dataclasses import dataclass
from pathlib import Path

from evogram import corpora
from evogram.files import read_text


@dataclass(frozen=True)
class Bundled:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def description(self) -> str:
        return " ".join(read_text(self.folder / "about.txt").split())

    @property
    def train(self) -> Path:
        return min(self.folder.glob("train.*"))

    @property
    def test(self) -> Path | None:
        return min(self.folder.glob("test.*"), default=None)

    @property
    def reference(self) -> Path | None:
        """The grammar that the examples follow, in Lark's notation."""
        return min(self.folder.glob("reference.lark"), default=None)


def bundled_corpora() -> dict[str, Bundled]:
    folders = {path.parent for path in Path(corpora.__file__).parent.glob("*/train.*")}
    return {folder.name: Bundled(folder) for folder in sorted(folders)}
