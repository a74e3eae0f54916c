"""Rewriting a grammar, without changing its language, into the form that a person would write."""

from collections.abc import Callable, Sequence, Set

from evogram.grammar.notation import Layout
from evogram.grammar.rules import Rule, is_group
from evogram.grammar.tidy.derivable import drop_derivable
from evogram.grammar.tidy.draft import Draft
from evogram.grammar.tidy.factoring import factor
from evogram.grammar.tidy.inlining import inline, lift_empty_rules
from evogram.grammar.tidy.joining import with_literals_joined
from evogram.grammar.tidy.lengths import mean_length, restore_length
from evogram.grammar.tidy.lists import expose_recursion, find_doubling, find_lists, unroll_openings
from evogram.grammar.tidy.naming import content_names, small_heads
from evogram.grammar.tidy.options import find_options
from evogram.grammar.tidy.ordering import (
    merge_equal,
    merge_rings,
    put_in_order,
    put_word_classes_last,
)
from evogram.grammar.tidy.repeats import join_repeats, name_elements, put_separators_first

LARGEST_REWRITTEN = 200_000
"""In symbols. Nobody reads a larger grammar, so it is only named and put in order."""
MOST_ROUNDS = 12
SYMBOL_VISITS = 1_000_000
"""Bounds the rounds on a large grammar."""

_EXACT = (inline, find_lists, join_repeats, lift_empty_rules, find_options)
_MERGING = (merge_rings, merge_equal)
_SIMPLIFYING = (*_EXACT, expose_recursion, put_separators_first, find_doubling, *_MERGING)
_POLISHING = (inline, lift_empty_rules, find_options, factor, name_elements, merge_equal)
"""These come last, because a choice in parentheses would hide lists and derivable rules."""


def tidied(
    rules: Sequence[Rule],
    keep_names: Set[str],
    keep_trees: bool,
    touching: bool,
    keep_odds: bool = False,
) -> tuple[Rule, ...]:
    """The rules must be pruned. `touching` says that nothing can stand between two tokens."""
    if not rules:
        return ()
    kept = {name for name in keep_names if not is_group(name)}
    draft = Draft(rules, kept)
    put_in_order(draft)
    if keep_trees or draft.size() > LARGEST_REWRITTEN:
        return draft.rules(content_names(draft, groups=()))
    if keep_odds:
        _repeat(draft, _SIMPLIFYING)
    else:
        _simplify(draft)
    if touching:
        rules = draft.rules({head: draft.kept.get(head, f"_{head}") for head in draft.heads})
        draft = Draft(list(map(with_literals_joined, rules)), kept)
    _repeat(draft, _POLISHING)
    put_in_order(draft)
    put_word_classes_last(draft)
    return _with_groups(draft)


def _simplify(draft: Draft) -> None:
    length = mean_length(draft)
    merge_rings(draft)
    merge_equal(draft)
    drop_derivable(draft)
    _repeat(draft, _SIMPLIFYING)
    if drop_derivable(draft):
        _repeat(draft, _SIMPLIFYING)
    restore_length(draft, length)
    unroll_openings(draft)


def _with_groups(draft: Draft) -> tuple[Rule, ...]:
    """A small head gets a name after all if it does not fit into its user."""
    small = small_heads(draft)
    names = content_names(draft, small)
    rules = draft.rules(names)
    inlined = Layout(rules).inlined
    fitting = {head for head in small if names[head] in inlined}
    return rules if fitting == small else draft.rules(content_names(draft, fitting))


def compacted(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """Tidies only the groups of pruned rules: other names stay, and so do the probabilities."""
    if not rules:
        return ()
    draft = Draft(rules, {rule.head for rule in rules if not is_group(rule.head)})
    _repeat(draft, _EXACT)
    return draft.rules(content_names(draft, groups=draft.heads))


def _repeat(draft: Draft, passes: Sequence[Callable[[Draft], bool]]) -> None:
    for _ in range(min(MOST_ROUNDS, 1 + SYMBOL_VISITS // (len(passes) * draft.size()))):
        changes = [one(draft) for one in passes]
        if not any(changes):
            break
    draft.drop_unused()
