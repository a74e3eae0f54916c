"""Which files of a folder are its samples, and which are strays."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from evogram.corpus.decoding import extension
from evogram.corpus.labels import LABELS
from evogram.errors import InputError

SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini", "__macosx"})
ABOUT = re.compile(r"(readme|licen[cs]e|copying|notice|changelog|sources)(\.\w+)?", re.IGNORECASE)
RESULTS = (
    {"grammar.json", "grammar.lark", "oracle-failures"},
    {"automaton.json", "automaton.dot"},
)
SAME_KIND = {".yml": ".yaml", ".htm": ".html", ".h": ".c", ".hpp": ".cpp", ".cc": ".cpp"}
MOST_OF_A_KIND = 0.75


def sort_out(folder: Path) -> tuple[list[Path], list[Path]]:
    """The samples and the strays: our own results, READMEs, and the few files of other kinds."""
    strays: list[Path] = []
    files = sorted(_walk(folder, strays))
    samples = [path for path in files if not ABOUT.fullmatch(path.name)] or files
    for kind, count in Counter(map(_kind, samples)).most_common(1):
        if count >= MOST_OF_A_KIND * len(samples) and kind:
            samples = [path for path in samples if _kind(path) == kind]
    return samples, sorted({*strays, *files} - {*samples})


def folder_labels(folder: Path, samples: list[Path]) -> list[bool | None]:
    """Samples are valid, unless they are sorted into folders such as `valid` and `invalid`."""
    homes = [path.relative_to(folder).parts[:-1] for path in samples]
    words = [[part.lower() for part in home if len(part) > 1 and part.isalpha()] for home in homes]
    labels = [next((LABELS[word] for word in own if word in LABELS), None) for own in words]
    return [label is not False or not any(labels) for label in labels]


def _kind(path: Path) -> str:
    found = extension(path)
    return SAME_KIND.get(found, found) if found[1:2].isalpha() else ""


def _walk(folder: Path, strays: list[Path]) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, onerror=_refuse):
        names = set(filter(_is_visible, folders + files))
        ours = {name for own in RESULTS if len(own & names) > 1 for name in own & names}
        ours |= {name for name in names.intersection(folders) if _holds_runs(Path(parent, name))}
        strays += [Path(parent, name) for name in ours]
        folders[:] = (names - ours).intersection(folders)
        yield from filter(Path.is_file, (Path(parent, name) for name in names - ours))


def _holds_runs(folder: Path) -> bool:
    marks = ["mlflow.db", "mlflow.lock", *(["results", "inputs"] if folder.name == "runs" else [])]
    return any(os.path.lexists(folder / mark) for mark in marks)


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and not name.endswith("~") and name.lower() not in SYSTEM_FILES


def _refuse(error: OSError) -> None:
    raise InputError(error.filename, None, str(error.strerror).lower())
