"""Checkpoints that describe themselves: they name their terminals, as the control module does its
features. So a new token class or a new mutation needs no migration."""

from collections.abc import Mapping
from typing import Any

from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL
from evogram.grammar.regex import regex
from evogram.lexical.lexicon import Lexicon
from evogram.search import Checkpoint

VERSION_1_FEATURES = (
    *(f"terminal_count_{k}" for k in range(12)),
    *("symbols", "rules", "nonterminals", "flags", "grammar_bits", "guessed_bits", "rule_uses"),
    *("rule_length", "patches", "mutations", "parent_size", "tension", "align_siblings"),
    *("align_contexts", "merge_any", "make_list", "loosen", "recurse", "peel", "adopt", "widen"),
    *("include", "name_repeat", "name_any", "reuse", "lift", "carve", "absorb", "expel"),
    *("move_rule", "stratify", "delete_rule", "delete_head", "delete_span", "change_symbol"),
    *("tighten", "unfold", "narrow", "split", "share_any", "rank_operator", "rescue", "classify"),
    *("reclassify", "make_keyword", "enumerate_class"),
)
"""Those of the tree that picks mutants. The other tree's follow from the examples."""


def described(state: Checkpoint, lexicon: Lexicon) -> Checkpoint:
    return {**state, "terminals": _terminals(lexicon)}


def restored(saved: Checkpoint, lexicon: Lexicon) -> Checkpoint:
    """The state, with its terminals numbered as this lexicon has them."""
    if "terminals" not in saved:
        saved = _from_version_1(saved, lexicon)
    then, classes = saved["terminals"], _terminals(lexicon)["classes"]
    numbers = {n: lexicon.literal(text) for n, text in enumerate(then["literals"], FIRST_LITERAL)}
    for number, pattern in enumerate(then["classes"], FIRST_CLASS):
        numbers |= {number: FIRST_CLASS + classes.index(pattern)} if pattern in classes else {}
    preset = dict(saved["preset"])
    if "nursery" in preset:
        preset["nursery"] = [[_rules(rules, numbers), *rest] for rules, *rest in preset["nursery"]]
    genomes = {
        part: [_genome(one, numbers) for one in saved[part]] for part in ("population", "hall")
    }
    return {**saved, **genomes, "preset": preset}


def _terminals(lexicon: Lexicon) -> dict[str, list[str]]:
    patterns = [regex(token.pattern) for token in lexicon.classes]
    return {"classes": patterns, "literals": list(lexicon.literals)}


def _from_version_1(saved: Checkpoint, lexicon: Lexicon) -> Checkpoint:
    """It named nothing. Its terminals are taken to be those that the examples give."""
    preset = dict(saved["preset"])
    if "nursery" in preset:
        mutants, crossovers = preset["control"]
        preset["nursery"] = []  # its restarts followed strategies that are gone
        preset["control"] = [
            {"features": VERSION_1_FEATURES, "rows": mutants},
            {"rows": crossovers},
        ]
    else:
        preset["control"] = {"rows": preset["control"]}
    terminals = _terminals(lexicon) | ({"literals": saved["literals"]} if saved["literals"] else {})
    return {**saved, "preset": preset, "terminals": terminals}


def _genome(stored: dict[str, Any], numbers: Mapping[int, int]) -> dict[str, Any]:
    if "rules" in stored:
        return {**stored, "rules": _rules(stored["rules"], numbers)}
    tree = [(s if s < FIRST_CLASS else numbers.get(s, FIRST_LITERAL), n) for s, n in stored["tree"]]
    return {**stored, "tree": tree}


def _rules(rules: list[Any], numbers: Mapping[int, int]) -> list[Any]:
    """Without those that use a token class that is gone: the search repairs what they parsed."""
    return [
        [head, [[numbers.get(symbol, symbol), *odds] for symbol, *odds in body], *rest]
        for head, body, *rest in rules
        if all(symbol < FIRST_CLASS or symbol in numbers for symbol, *_ in body)
    ]
