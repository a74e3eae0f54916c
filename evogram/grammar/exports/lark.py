"""Lark, for plain `Lark(text)`: Earley, with terminals that give only their greedy match.

A token class is one regular expression where that is exact, and rules over characters elsewhere.
Gaps are `%ignore`d if every class is such an expression, and written into the rules otherwise.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evogram.grammar.analysis.plain import Plain
from evogram.grammar.analysis.pruning import by_head, items_of, names_in, replaced, terminals_of
from evogram.grammar.exports.gapless import gapless
from evogram.grammar.exports.greedy import following_chars, is_exact
from evogram.grammar.exports.spelling import spelled_out
from evogram.grammar.notation import Layout, Names, Notation, between_slashes, identifier
from evogram.grammar.patterns import (
    ANY,
    NOTHING,
    Chars,
    Choice,
    Pattern,
    Repeat,
    first_chars,
    last_chars,
    starting_with,
    union,
    within,
)
from evogram.grammar.regex import quoted, regex
from evogram.grammar.rules import (
    BETWEEN_WORDS,
    Gaps,
    Item,
    Literal,
    Nonterminal,
    Rule,
    Symbol,
    Terminal,
    TokenClass,
    is_group,
    pattern_of,
)
from evogram.grammar.sampling import plainest

MOST_OPTIONS = 4
"""Lark writes out every combination of a rule's optional items."""
LARGEST_FOR_LALR_CHECK = 600
"""In symbols."""


def write(rules: Sequence[Rule], gaps: Gaps | None) -> str:
    if not rules:
        return "start: /[^\\s\\S]/\n"
    if gaps and _ignoring_is_exact(rules, gaps):
        text = _with_ignore(rules, gaps)
    else:
        rules = gapless(rules, gaps)
        exact = {
            terminal
            for terminal, after in following_chars(Plain(rules)).items()
            if isinstance(terminal, TokenClass) and is_exact(terminal.pattern, after)
        }
        rules = spelled_out(rules, kept=exact)
        text = _text(rules, {}, [])
    return f"// Load with Lark(text). {_about_lalr(text, rules)}\n{text}"


def write_greedy(rules: Sequence[Rule], gaps: Gaps | None) -> str:
    """Keeps the rules as they are. It lacks the texts in which a token must stop short."""
    if not rules:
        return write(rules, gaps)
    classes = (one for one in terminals_of(rules) if isinstance(one, TokenClass))
    rules = list(replaced(rules, {one: with_longest_first(one) for one in classes}))
    text = _with_ignore(rules, gaps) if gaps else _text(rules, {}, [])
    return f"// Load with Lark(text). Each token takes as much text as it can.\n{text}"


def with_longest_first(token: Terminal) -> Terminal:
    """`re` takes the first option that matches, as it would `<` for `<|<=`."""
    if isinstance(token, Literal) or not isinstance(token.pattern, Choice):
        return token
    options = sorted(token.pattern.options, key=lambda option: -len(plainest(option)))
    return replace(token, pattern=Choice(tuple(options)))


def _about_lalr(text: str, rules: Sequence[Rule]) -> str:
    if sum(len(rule.body) + 1 for rule in rules) > LARGEST_FOR_LALR_CHECK:
        return 'For parser="lalr", export to lark-lalr.'
    from evogram.grammar.exports.lalr import lalr_obstacle  # imports Lark, which is slow

    following = following_chars(Plain(rules))
    literals = {pattern_of(t): after for t, after in following.items() if isinstance(t, Literal)}
    if obstacle := lalr_obstacle(text, literals):
        return f'Do not use parser="lalr": {obstacle}. Export to lark-lalr for that.'
    return 'The faster parser="lalr" also works.'


def _ignoring_is_exact(rules: Sequence[Rule], gaps: Gaps) -> bool:
    following, fillers = following_chars(Plain(rules)), fillers_of(gaps.filler)
    gap_starts = union(map(first_chars, fillers))
    starts = union(first_chars(pattern_of(terminal)) for terminal in following) | gap_starts
    if gap_starts & gaps.word_chars or not all(is_exact(one, starts) for one in fillers):
        return False
    return all(
        is_exact(terminal.pattern, after | gap_starts, gaps.word_chars)
        for terminal, after in following.items()
        if isinstance(terminal, TokenClass)
    )


def _with_ignore(rules: Sequence[Rule], gaps: Gaps) -> str:
    following, word_chars = following_chars(Plain(rules)), gaps.word_chars
    fillers = fillers_of(gaps.filler)
    gap_starts = union(map(first_chars, fillers))
    token_starts = union(first_chars(pattern_of(terminal)) for terminal in following)
    boundaries = {}
    for terminal, after in following.items():
        if (gaps == BETWEEN_WORDS or after & word_chars) and (
            end := boundary(terminal, word_chars)
        ):
            boundaries[terminal] = end
    runs = [isinstance(filler, Chars) and not filler & token_starts for filler in fillers]
    ignored = [regex(filler) + "+" * run for filler, run in zip(fillers, runs, strict=True)]
    return _text(rules, boundaries, ignored, _needs_a_wrapper(rules, gap_starts))


def boundary(terminal: Terminal, word_chars: Chars) -> str:
    """The look-ahead that keeps it from ending within a word, if it could."""
    last = last_chars(pattern_of(terminal))
    behind = f"(?<={regex(word_chars)})" if last - word_chars else ""
    return f"(?!{behind}{regex(word_chars)})" if last & word_chars else ""


def fillers_of(filler: Pattern) -> list[Pattern]:
    filler = starting_with(within(filler, ANY), ANY)
    options = filler.options if isinstance(filler, Choice) else (filler,)
    single = [o.part if isinstance(o, Repeat) and o.least == 1 else o for o in options]
    return [option for option in single if option != NOTHING]


def _text(
    rules: Sequence[Rule],
    boundaries: Mapping[Terminal, str],
    ignored: list[str],
    wrapped: bool = False,
) -> str:
    names, written, lexical = Names(), dict[Terminal, str](), []
    for terminal in terminals_of(rules):
        label = identifier(terminal.text if isinstance(terminal, Literal) else terminal.name)
        if isinstance(terminal, Literal) and terminal not in boundaries:
            written[terminal] = quoted(terminal.text)
            continue
        written[terminal] = source = slashed(terminal, boundaries.get(terminal, ""))
        if label:
            written[terminal] = names.like(label, str.upper)
            lexical.append(f"{written[terminal]}: {source}")
    lexical += [f"%ignore {between_slashes(source)}" for source in ignored]
    return "\n".join([*rule_lines(rules, written, wrapped), "", *lexical]).rstrip() + "\n"


def rule_lines(
    rules: Sequence[Rule], terminals: Mapping[Terminal, str], wrapped: bool = False
) -> list[str]:
    rules = _with_few_options(rules)
    names = Names(["start"])
    if rules[0].head != "start" or wrapped:
        rules = [Rule("", (Item(Nonterminal(rules[0].head)),)), *rules]
    written: dict[Symbol, str] = {Nonterminal(rules[0].head): "start"}
    written.update(terminals.items())
    for head in list(by_head(rules))[1:]:
        name = names.like("content" if head == "start" else head)
        written[Nonterminal(head)] = "_" * is_group(head) + name
    return Notation(written.__getitem__, continuation=" \\").definitions(Layout(rules))


def _needs_a_wrapper(rules: Sequence[Rule], gap_starts: Chars) -> bool:
    """Lark fails if `start` can finish by one rule before ignored text and by another after it."""
    (body, *others) = (rule.body for rule in rules if rule.head == rules[0].head)
    if not others and len(body) == 1 and not body[0].skip and not body[0].repeat:
        return False
    patterns = [pattern_of(terminal) for terminal in terminals_of(rules)]
    overlap = any(within(pattern, ~gap_starts) != pattern for pattern in patterns)
    return overlap or rules[0].head in names_in(items_of(rules))


def slashed(terminal: Terminal, ending: str) -> str:
    source = regex(pattern := pattern_of(terminal))
    grouped = f"(?:{source})" if ending and isinstance(pattern, Choice) else source
    return between_slashes(grouped + ending)


def _with_few_options(rules: Sequence[Rule]) -> list[Rule]:
    names, kept = Names(rule.head for rule in rules), []
    hoisted: dict[Item, str] = {}

    def apart(item: Item) -> Item:
        if item not in hoisted:
            hoisted[item] = names.fresh("optional")
        return Item(Nonterminal(hoisted[item]))

    for rule in rules:
        if sum(bool(item.skip) for item in rule.body) > MOST_OPTIONS:
            rule = Rule(rule.head, tuple(apart(i) if i.skip else i for i in rule.body))
        kept.append(rule)
    return kept + [Rule(name, (item,)) for item, name in hoisted.items()]
