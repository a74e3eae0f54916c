"""Reads files, folders and patterns, each with the reader of its format."""

import glob
import os
from collections.abc import Callable, Sequence, Set
from functools import partial
from pathlib import Path

from evogram.corpus import lines
from evogram.corpus.decoding import WESTERN, Decoded, extension, read_decoded
from evogram.corpus.detection import EXTENSIONS, detect_format
from evogram.corpus.examples import Reading, joined
from evogram.corpus.folders import folder_labels, sort_out
from evogram.corpus.jsonl import is_entry, json_value, read_json_list, read_jsonl
from evogram.corpus.options import Ambiguous, ReadingOptions, flags
from evogram.corpus.tables import names_labels, read_table
from evogram.corpus.treebanks import read_conllu, read_trees
from evogram.errors import InputError
from evogram.files import NotText, PathLike, check_size, source_name
from evogram.limits import MAX_LINES

READERS: dict[str, Callable[[str, str, ReadingOptions], Reading]] = {
    "lines": lines.read_plain,
    "whole": lines.read_whole,
    "labelled": lines.read_labelled,
    "flexfringe": lines.read_flexfringe,
    "pautomac": lines.read_pautomac,
    "jsonl": read_jsonl,
    "json": read_json_list,
    "csv": read_table,
    "tsv": partial(read_table, separators="\t"),
    "conllu": read_conllu,
    "trees": read_trees,
}
TREEBANKS = ("conllu", "trees")
MOST_NAMED = 10
Sources = PathLike | Sequence[PathLike]


def expand(given: Sources) -> list[PathLike]:
    """The paths, with what each pattern such as `*.txt` matches: not every shell expands them."""
    paths: list[PathLike] = []
    for one in [given] if isinstance(given, str | os.PathLike) else given:
        found = [] if os.path.lexists(one) else glob.glob(os.fspath(one), recursive=True)  # noqa: PTH207
        paths += sorted(found) or [one]
    return paths


def read_paths(paths: Sequence[PathLike], options: ReadingOptions, openers: Set[str]) -> Reading:
    readings, size = [], 0
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises in a folder that is closed to us
            readings.append(_read_folder(Path(path), options))
            continue
        file = read_decoded(path, options.encoding)
        check_size(path, size := size + file.size)
        if options.format != "whole":
            _check_lines(file.text, path)
        detect = partial(detect_format, file.text, source_name(path), extension(path))
        readings.append(
            _read(file, path, options.format or detect(len(paths) > 1, openers), options)
        )
    found = joined(readings)
    if not found.examples:
        raise InputError(source_name(paths[0]), None, "empty: it holds no examples")
    if WESTERN in found.encodings and not options.encoding:
        note = f"{source_name(paths[0])}: read as Windows-1252; --encoding names another encoding"
        return found._replace(notes=(*found.notes, note))
    return found


def _read_folder(folder: Path, options: ReadingOptions) -> Reading:
    """One sample a file, unless the files are treebanks or a format is named."""
    samples, strays = sort_out(folder)
    files, size, refusal = {}, 0, None
    for path in samples:
        try:
            files[path] = read_decoded(path, options.encoding)
        except NotText as error:
            strays.append(path)
            refusal = refusal or error
        else:
            check_size(folder, size := size + files[path].size)
    if refusal and 2 * len(files) < len(samples):
        raise refusal
    readings = []
    for (path, file), valid in zip(files.items(), folder_labels(folder, list(files)), strict=True):
        found = _read(file, path, options.format or _sample_format(file, path), options)
        examples = found.examples if valid else [e._replace(valid=False) for e in found.examples]
        readings.append(found._replace(examples=examples))
    names = [str(path.relative_to(folder)) for path in sorted(strays)]
    more = f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
    note = f"{folder}: left out as no samples: {', '.join(names[:MOST_NAMED])}{more}"
    return joined([*readings, Reading([], None, (note,) * bool(strays))])


def _sample_format(file: Decoded, path: Path) -> str:
    named = EXTENSIONS.get(extension(path))
    if named in TREEBANKS:
        return named
    first = json_value(file.text.partition("\n")[0]) if named == "jsonl" else None
    if named and (is_entry(first, labelled=True) or names_labels(file.text)):
        readings = {
            "each file holds examples and their labels": flags(format=named),
            "each file is one example": flags(format="whole"),
        }
        raise Ambiguous.between(str(path), 1, "this may be a table of labelled examples", readings)
    return "whole"


def _check_lines(text: str, path: PathLike) -> None:
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(source_name(path), None, f"more than the limit of {MAX_LINES:,} lines")


def _read(file: Decoded, path: PathLike, format: str, options: ReadingOptions) -> Reading:
    if options.tags and format not in TREEBANKS:
        raise InputError(source_name(path), None, "--tags needs a CoNLL-U file or bracketed trees")
    found = READERS[format](file.text, source_name(path), options)
    is_plain = file.encoding == "utf-8" and file.text.isascii()
    return found._replace(encodings=frozenset(() if is_plain else [file.encoding]))
