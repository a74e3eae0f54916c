"""Widening one grammar's gaps, so that they allow all that another's do."""

from dataclasses import replace

from evogram.grammar.analysis.plain import Plain
from evogram.grammar.analysis.pruning import alphabet_of, pruned
from evogram.grammar.exports.greedy import following_chars
from evogram.grammar.line_comments import alternatives
from evogram.grammar.patterns import NOTHING, choice, last_chars
from evogram.grammar.rules import BETWEEN_WORDS, Gaps, joint, pattern_of
from evogram.grammar.value import Grammar


def spaced_also_as(grammar: Grammar, other: Grammar) -> Grammar:
    """A grammar that has the other's rules then accepts all of the other's texts."""
    none = Gaps(NOTHING, NOTHING)
    own, theirs = grammar.gaps or none, (BETWEEN_WORDS if other.words else other.gaps) or none
    if grammar.words or own == theirs == none:
        return grammar
    filler = choice(dict.fromkeys(alternatives(own.filler) + alternatives(theirs.filler)))
    gaps = replace(own, filler=filler) if grammar.gaps else replace(theirs, word_chars=NOTHING)
    rules = pruned(other.rules, alphabet_of(other.words))
    loose = gaps.word_chars - theirs.word_chars
    for terminal, after in following_chars(Plain(rules)).items() if rules and loose else ():
        edges = last_chars(pattern_of(terminal)) & gaps.word_chars, after & gaps.word_chars
        if all(edges) and any(edge & loose for edge in edges):  # They may touch, and for us not.
            joints = {joint(left, right) for left in "a0" for right in "a0"}
            words = gaps.word_chars & theirs.word_chars
            gaps = replace(gaps, word_chars=words, spaced=gaps.spaced | joints)
            break
    return replace(grammar, gaps=gaps)
