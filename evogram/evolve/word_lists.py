"""Joins lists of words that only chance has parted.

Where a place happens to show some of a list's words, those make a shorter list, at almost no cost.
"""

from math import sqrt

from evogram.chart.packed import FIRST_CLASS, START, PlainRule, Rules

DEVIATIONS = 3  # by which a place may lack more words than expected
LEAST_CHANCE = 0.001  # that it lacks any one of them


def join_word_lists(rules: Rules) -> Rules:
    if any(rule.pinned for rule in rules):  # the user's names must stay
        return rules
    while link := next((rule for rule in rules if _is_needless_link(rule, rules)), None):
        rules = tuple(_renamed(r, link.body[0][0], link.head) for r in rules if r is not link)
    return rules


def _is_needless_link(link: PlainRule, rules: Rules) -> bool:
    """Whether a rule takes one list into another, whose words its places may well lack."""
    inner = link.body[0][0]
    if len(link.body) > 1 or not START < inner < FIRST_CLASS or inner == link.head:
        return False
    some, others = ([r for r in rules if r.head == head] for head in (inner, link.head))
    if not some or not all(map(_is_word, some)) or not all(map(_is_single, others)):
        return False
    inner_uses, outer_uses = (sum(rule.uses for rule in own) or 1 for own in (some, others))
    lacking = [rule.uses / outer_uses for rule in others if rule is not link]
    present = [link.uses / outer_uses * rule.uses / inner_uses for rule in some]
    draws = max(inner_uses - link.uses, 0)
    expected = sum((1 - chance) ** draws for chance in lacking + present)
    are_rare = all((1 - chance) ** draws >= LEAST_CHANCE for chance in lacking)
    return are_rare and len(lacking) <= expected + DEVIATIONS * sqrt(expected)


def _is_single(rule: PlainRule) -> bool:
    return len(rule.body) == 1 and not rule.body[0][2]


def _is_word(rule: PlainRule) -> bool:
    return _is_single(rule) and rule.body[0][0] >= FIRST_CLASS


def _renamed(rule: PlainRule, old: int, new: int) -> PlainRule:
    body = tuple((new if s == old else s, skip, again) for s, skip, again in rule.body)
    return rule._replace(head=new if rule.head == old else rule.head, body=body)
