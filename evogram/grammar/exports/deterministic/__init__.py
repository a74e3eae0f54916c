"""Lark, for `Lark(text, parser="lalr")`, even if the grammar is ambiguous."""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial

from evogram.errors import EvogramError
from evogram.grammar.analysis.overlaps import wider_classes
from evogram.grammar.analysis.plain import Plain
from evogram.grammar.exports import lark
from evogram.grammar.exports.deterministic.automaton import Automaton, Budget, TooLarge
from evogram.grammar.exports.deterministic.flattening import FlatStacks
from evogram.grammar.exports.deterministic.insides import Insides
from evogram.grammar.exports.deterministic.lexing import Lexing
from evogram.grammar.exports.deterministic.productions import productions_of
from evogram.grammar.exports.deterministic.stacks import Stacks
from evogram.grammar.exports.lalr import has_conflicts
from evogram.grammar.notation import Names
from evogram.grammar.parsing.trie import Trie
from evogram.grammar.rules import Gaps, Rule, is_group

WORK_WITH_NAMES, MOST_WORK = 100_000, 500_000
"""In readings that are put into states."""
MOST_FLATTENING = 5_000_000
"""In transitions that are followed."""
HOW_TO_LOAD = """\
// Load with Lark(text, parser="lalr"). Each token takes as much text as it can.
// It accepts nothing that the grammar rejects, but may lack a few of its texts.
"""
ABOUT_STATES = "// The rules are the states of a deterministic parser.\n"


def write(rules: Sequence[Rule], gaps: Gaps | None) -> str:
    if not rules:
        return lark.write(rules, gaps)
    insides = Insides(rules)
    plain = Plain(insides.rules)
    wider = wider_classes(dict(enumerate(plain.terminals)))
    names = {n: own for n, own in wider.items() if plain.terminals[n] not in insides.delimiters}
    automaton = _automaton(plain, insides.names, names)
    lexing = Lexing(plain.terminals, gaps, wider, automaton.rivals())
    own = "\n".join([*lark.rule_lines(rules, lexing.written), *lexing.lines])
    if not has_conflicts(own):
        return f"{HOW_TO_LOAD}{own}\n"
    lines = [*_state_lines(automaton, plain, lexing), *lexing.lines]
    return HOW_TO_LOAD + ABOUT_STATES + "\n".join(lines) + "\n"


def _automaton(plain: Plain, insides: Set[str], names: Mapping[int, Sequence[int]]) -> Automaton:
    """The first that is of a usable size.

    Keywords are read as names too only where that is cheap, as it can treble the states.
    Flattening comes last, as most rules then make no node.
    """
    trie, goals = Trie(plain), [number for number, name in plain.names.items() if name in insides]
    flat = partial(FlatStacks, insides=goals, spend=Budget(MOST_FLATTENING))
    for make in (Stacks, flat):
        with suppress(TooLarge):
            stacks = make(trie)
            with suppress(TooLarge):
                return Automaton(plain, stacks, names, Budget(WORK_WITH_NAMES))
            return Automaton(plain, stacks, {}, Budget(MOST_WORK))
    raise EvogramError(
        "this grammar is too ambiguous for an LALR parser of a usable size; "
        "lark and lark-greedy are for Lark's Earley parser"
    )


def _state_lines(automaton: Automaton, plain: Plain, lexing: Lexing) -> Iterable[str]:
    """Only a call makes a node in Lark's tree, under the name of the rule that it reads."""
    names = Names(["start"])
    shown = {n: names.like(name) for n, name in plain.names.items() if not is_group(name)}
    productions, labels = productions_of(automaton, shown)
    written = {~n: lexing.written[terminal] for n, terminal in enumerate(plain.terminals)}
    for number, head in enumerate(productions):
        written[head] = f"{'_' * (head not in labels)}s{number}"
    yield f"start: {written[0]}"
    for head, bodies in productions.items():
        alias = f" -> {labels[head]}" if head in labels else ""
        options = (" ".join(map(written.__getitem__, body)) + alias for body in bodies)
        yield f"{written[head]}: {' | '.join(options)}".rstrip()
