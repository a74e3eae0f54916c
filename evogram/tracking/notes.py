"""The description that the MLflow UI shows on a run's first page. It is Markdown."""

import re
from collections.abc import Mapping, Sequence
from textwrap import fill

from evogram.terminal import aligned, printable

NOTE = "mlflow.note.content"
OWN_RUN = "&run_uuid=THIS_RUN"
"""In a link to an artifact; the store puts in the id."""
PRIVATE = "mistakes.txt"
"""It quotes examples, which never go to a server."""
LONGEST_BLOCK = 2500
MEANINGS = {
    "test_recall": "share of unseen valid inputs that it accepts",
    "test_precision": "share of its own samples that are valid",
    "test_rejection": "share of invalid inputs that it rejects",
    "test_f1": "recall and precision in one; 1 is best",
    "test_accuracy": "share of the test examples that it gets right",
    "test_bits_per_token": "as a language model; lower is better",
    "test_trigram_bits_per_token": "a trigram model's, to compare with",
    "oracle_precision": "share of fresh samples that the oracle accepts",
    "size": "its rules, or its states",
    "evaluations": "candidates that the search scored",
}


def as_text(text: str) -> str:
    """A block in which nothing is markup, cut to fit a tag."""
    text = printable(text).rstrip()
    if len(text) > LONGEST_BLOCK:
        text = text[:LONGEST_BLOCK].rpartition("\n")[0] + "\n... (the rest is under Artifacts)"
    return "\n" + re.sub(r"(?m)^", "    ", text) + "\n"


def overview(rows: Sequence[Sequence[str]], remarks: Sequence[str], plots: Sequence[str]) -> str:
    """Of a comparison."""
    pictures = [f"![{name}](get-artifact?path={name}{OWN_RUN})" for name in plots]
    words = "\n".join(fill(remark, 100) for remark in remarks)
    return "\n".join(["**Comparison**", as_text(f"{aligned(rows)}\n\n{words}"), *pictures])


def report(previews: Mapping[str, str], metrics: Mapping[str, float]) -> str:
    """Of a learner's run."""
    figures = [
        (k, f"{metrics[k]:,.6g}", meaning) for k, meaning in MEANINGS.items() if k in metrics
    ]
    parts = {
        "Verdict": previews.get("verdict.txt"),
        "What it gets wrong": previews.get(PRIVATE),
        "Figures": aligned(figures),
        "Grammar": previews.get("grammar.txt"),
    }
    return "\n".join(f"**{title}**\n{as_text(text)}" for title, text in parts.items() if text)
