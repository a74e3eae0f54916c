"""Rewriting a grammar, without changing its language, into the form that a person would write."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set

from evogram.grammar.rules import Rule, is_group
from evogram.grammar.tidy.derivable import drop_derivable
from evogram.grammar.tidy.draft import Draft
from evogram.grammar.tidy.inlining import inline, lift_empty_rules
from evogram.grammar.tidy.lengths import mean_length, restore_length
from evogram.grammar.tidy.lists import expose_recursion, find_doubling, find_lists
from evogram.grammar.tidy.naming import content_names
from evogram.grammar.tidy.options import find_options
from evogram.grammar.tidy.ordering import merge_equal, put_in_order
from evogram.grammar.tidy.repeats import join_repeats, put_separators_first

LARGEST_REWRITTEN = 200_000
"""In symbols. Nobody reads a larger grammar, so it is only named and put in order."""
MOST_ROUNDS = 12
SYMBOL_VISITS = 1_000_000
"""Bounds the rounds on a large grammar."""

_EXACT = (inline, find_lists, join_repeats, lift_empty_rules, find_options)
_ALL = (*_EXACT, expose_recursion, put_separators_first, find_doubling, merge_equal)


def tidied(rules: Sequence[Rule], keep_names: Set[str], keep_trees: bool) -> tuple[Rule, ...]:
    """The rules must be pruned."""
    if not rules:
        return ()
    draft = Draft(rules, {name for name in keep_names if not is_group(name)})
    put_in_order(draft)
    if keep_trees or draft.size() > LARGEST_REWRITTEN:
        return draft.rules(content_names(draft, groups="none"))
    length = mean_length(draft)
    merge_equal(draft)
    drop_derivable(draft)
    _repeat(draft, _ALL)
    if drop_derivable(draft):
        _repeat(draft, _ALL)
    put_in_order(draft)
    restore_length(draft, length)
    return draft.rules(content_names(draft, groups="small"))


def compacted(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """Tidies only the groups of pruned rules: other names stay, and so do the probabilities."""
    if not rules:
        return ()
    draft = Draft(rules, {rule.head for rule in rules if not is_group(rule.head)})
    _repeat(draft, _EXACT)
    return draft.rules(content_names(draft, groups="all"))


def _repeat(draft: Draft, passes: Sequence[Callable[[Draft], bool]]) -> None:
    for _ in range(min(MOST_ROUNDS, 1 + SYMBOL_VISITS // (len(passes) * draft.size()))):
        changes = [one(draft) for one in passes]
        if not any(changes):
            break
    draft.drop_unused()
