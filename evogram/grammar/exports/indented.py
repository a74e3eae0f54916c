"""A grammar with indentation, for Lark's `Indenter`. That needs Lark's basic lexer."""

from collections.abc import Callable, Sequence

from evogram.grammar.analysis.pruning import replaced
from evogram.grammar.indentation import MARKS, Indentation
from evogram.grammar.notation import Names, between_slashes, listing
from evogram.grammar.patterns import NOTHING
from evogram.grammar.regex import regex
from evogram.grammar.rules import Gaps, Item, Literal, Nonterminal, Rule, Symbol

HOW_TO_LOAD = """\
// Load with Lark(text, lexer="basic", postlex=PythonIndenter()), from lark.indenter.
// End each input with a line end. That lexer never reads a keyword as a name.
"""


def with_named_marks(rules: Sequence[Rule], kind: Callable[[str], Symbol]) -> list[Rule]:
    return list(replaced(rules, {Literal(mark): kind(name) for mark, name in MARKS.items()}))


def listed(rules: Sequence[Rule], gaps: Gaps, indentation: Indentation) -> str:
    comments = [] if indentation.comments == NOTHING else [regex(indentation.comments)]
    line_ends = "|".join([r"\r?\n[\t \f]*", *comments])
    ignored = [r"[\t \f]+", r"\\\r?\n", *comments]
    return "\n".join(
        [
            listing(with_named_marks(rules, Nonterminal), None),
            f"_NEWLINE.2: {between_slashes(f'(?:{line_ends})+')}",
            "%declare _INDENT _DEDENT",
            *(f"%ignore {between_slashes(one)}" for one in ignored[:2]),
        ]
    )


def write(rules: Sequence[Rule], gaps: Gaps, indentation: Indentation) -> str:
    """Lark reports blank lines at the top of a file."""
    inner = Nonterminal(Names(rule.head for rule in rules).fresh("content"))
    rules = [
        Rule(inner.name if rule.head == rules[0].head else rule.head, rule.body)
        for rule in replaced(rules, {Nonterminal(rules[0].head): inner})
    ]
    newline = next(Literal(mark) for mark in MARKS)
    start = Rule("start", (Item(newline, skip=0.5), Item(inner)))
    return f"{HOW_TO_LOAD}{listed([start, *rules], gaps, indentation)}\n"
