"""Scores a grammar or automaton against test examples, a reference, or a treebank."""

from evogram.evaluation.agreement import compare_models, score, score_examples, score_with_judge
from evogram.evaluation.brackets import score_brackets
from evogram.evaluation.language_model import score_language_model
from evogram.evaluation.report import Disagreement, Report

__all__ = [
    "Disagreement",
    "Report",
    "compare_models",
    "score",
    "score_brackets",
    "score_examples",
    "score_language_model",
    "score_with_judge",
]
