"""Whether a Lark grammar also works with Lark's much faster LALR parser."""

from collections.abc import Mapping, Sequence

from lark import Lark
from lark.common import ParserConf
from lark.exceptions import GrammarError
from lark.parsers.lalr_analysis import LALR_Analyzer

from evogram.grammar.matching import Matcher, bits_of
from evogram.grammar.patterns import ANY, Chars, Pattern, last_chars
from evogram.grammar.regex_reader import read_regex


def lalr_obstacle(text: str, following: Mapping[Pattern, Chars]) -> str | None:
    """None if `parser="lalr"` accepts the same language.

    `following` has, for the pattern of each literal, the characters that can come right after it.
    """
    parser = Lark(text)
    if not (analyzer := _analysed(parser)):
        return "the rules have conflicts"
    terminals = {t.name: read_regex(t.pattern.to_regexp()) for t in parser.terminals}
    if not _can_be_confused(list(terminals.values()), following):
        return None
    for names in set(map(frozenset, analyzer.parse_table.states.values())):
        rivals = [terminals[name] for name in {*names, *parser.ignore_tokens} if name in terminals]
        if _can_be_confused(rivals, following):
            return "its lexer may confuse two terminals"
    return None


def has_conflicts(text: str) -> bool:
    return _analysed(Lark(text)) is None


def _analysed(parser: Lark) -> LALR_Analyzer | None:
    analyzer = LALR_Analyzer(ParserConf(parser.rules, {}, ["start"]), strict=True)
    try:
        analyzer.compute_lalr()  # type: ignore[no-untyped-call]
    except GrammarError:
        return None
    return analyzer


def _can_be_confused(
    terminals: Sequence[tuple[Pattern, Chars]], following: Mapping[Pattern, Chars]
) -> bool:
    """Whether one terminal matches a text that another matches or begins with."""
    matcher = Matcher([pattern for pattern, _ in terminals])
    positions, states = matcher.positions, matcher.states()
    for state in states or ():
        if state.mask.bit_count() > 1:
            return True
        for index in bits_of(state.mask):
            pattern, barred = terminals[index]
            allowed = ANY if last_chars(pattern) - barred else ~barred
            for position in state.candidates:
                longer, clash = terminals[positions.owners[position]][0], allowed
                if (
                    longer in following and pattern in following
                ):  # the longer literal is tried first
                    clash &= following[pattern]
                if positions.owners[position] != index and positions.chars[position] & clash:
                    return True
    return states is None
