"""The ways in which people write labels."""

from collections.abc import Iterable, Sequence

from evogram.corpus.examples import excerpt
from evogram.errors import InputError

UNKNOWN = "?"


def _table(valid: str, invalid: str) -> dict[str, bool | None]:
    return {word: word in valid.split() for word in f"{valid} {invalid}".split()}


USUAL_LABELS: dict[str, bool | None] = {
    **_table("1 +1 1.0 + true yes valid positive", "0 0.0 - false no invalid negative"),
    "-1": None,
    "-1.0": None,
    UNKNOWN: None,
}
"""Those that may open a line of a file that has no columns."""
VERDICTS = _table(
    "valid pass passed accept accepted ok good correct legal grammatical success",
    "invalid fail failed reject rejected error bad incorrect wrong illegal ungrammatical failure",
)
"""Unlike `1` or `yes`, these mean the same under any heading."""
LABELS = USUAL_LABELS | VERDICTS | _table("y t pos", "n f neg")


def folded(written: str) -> str:
    return written.strip().lower()


def are_labels(written: Iterable[str]) -> bool:
    kinds = set(map(folded, written)) - {""}
    return bool(kinds) and kinds <= LABELS.keys()


def read_labels(
    written: Sequence[str | None], lines: Sequence[int], source: str, valid: str | None
) -> list[bool | None]:
    """The meanings of all of a file's labels. `valid` is the user's word for the valid ones.

    An example that has no label at all, as JSON allows, is valid.
    """
    kinds = {one: folded(one) for one in dict.fromkeys(written) if one is not None}
    known = _meanings(set(kinds.values()), source, valid)
    for one, kind in kinds.items():
        if kind not in known:
            cause = (
                f"{excerpt(one)} is no label; use 1/0, +/-, true/false or yes/no, or ?, "
                "or name the label of the valid examples with --valid-label"
                if kind
                else "the label's cell is blank; fill it in, or write ? for unknown"
            )
            raise InputError(source, lines[written.index(one)], cause)
    return [one is None or known[kinds[one]] for one in written]


def _meanings(kinds: set[str], source: str, valid: str | None) -> dict[str, bool | None]:
    if valid is None:
        usual = {LABELS.get(kind) for kind in kinds}
        paired = True in usual and False not in usual  # as 1 and -1
        return LABELS | _table("", "-1 -1.0") if paired else LABELS
    wanted, others = folded(str(valid)), kinds - {"", UNKNOWN}
    # A spreadsheet may have turned 1 into 1.0, or into TRUE.
    meant = LABELS.get(wanted) if wanted not in others else None
    same = {k for k in others if k == wanted or (meant is not None and LABELS.get(k) is meant)}
    if not same and len(others) > 1:
        found = ", ".join(map(excerpt, sorted(others)[:5]))
        raise InputError(source, None, f"no label is {excerpt(wanted)}; there are {found}")
    return {UNKNOWN: None} | {kind: kind in same for kind in others}
