"""The JSON file of a grammar; docs/exports.md describes it."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from evogram.errors import InputError
from evogram.grammar.analysis.pruning import terminals_of
from evogram.grammar.indentation import Indentation
from evogram.grammar.patterns import (
    NOTHING,
    SURROGATES,
    Chars,
    Choice,
    Concat,
    Pattern,
    Repeat,
    chars_between,
    check_size,
    first_chars,
    within,
)
from evogram.grammar.rules import Gaps, Item, Literal, Nonterminal, Rule, Symbol, TokenClass
from evogram.limits import MAX_INPUT_LENGTH

FORMAT = "evogram-grammar"
VERSION = 2
"""Version 2 adds `indentation`, `lengths` and a class's `usual`, and is written if any is there."""
Fields = tuple[tuple[Rule, ...], bool, Gaps | None, Indentation | None, tuple[int, ...], str]


def dumps(
    rules: Sequence[Rule],
    words: bool,
    gaps: Gaps | None,
    indentation: Indentation | None = None,
    lengths: Sequence[int] = (),
    characters: str = "",
) -> str:
    """One rule a line, so that two files can be compared."""
    classes = [terminal for terminal in terminals_of(rules) if isinstance(terminal, TokenClass)]
    numbers = {token: number for number, token in enumerate(classes)}
    spacing = gaps and {
        "filler": _pattern_data(gaps.filler),
        "word_chars": gaps.word_chars.ranges,
        "spaced": sorted(gaps.spaced),
    }
    added: dict[str, object] = {"lengths": list(lengths)} if lengths else {}
    if indentation:
        parts = {"strings": indentation.strings, "comments": indentation.comments}
        added["indentation"] = {name: _pattern_data(part) for name, part in parts.items()}
    fields = {
        "format": json.dumps(FORMAT),
        "version": json.dumps(VERSION if added or any(c.usual for c in classes) else 1),
        "words": json.dumps(words),
        "gaps": json.dumps(spacing),
        **{name: json.dumps(value) for name, value in added.items()},
        **({"characters": json.dumps(characters)} if characters else {}),
        "classes": _listed(map(_class_data, classes)),
        "rules": _listed(
            {"head": r.head, "body": [_item_data(i, numbers) for i in r.body], "weight": r.weight}
            for r in rules
        ),
    }
    return "{\n" + ",\n".join(f' "{key}": {value}' for key, value in fields.items()) + "\n}\n"


def _listed(rows: Iterable[object]) -> str:
    return "[" + ",".join(f"\n  {json.dumps(row)}" for row in rows) + "\n ]"


def _class_data(token: TokenClass) -> dict[str, object]:
    usual = {"usual": _pattern_data(token.usual)} if token.usual else {}
    return {"name": token.name, "pattern": _pattern_data(token.pattern), **usual}


def _item_data(item: Item, numbers: dict[TokenClass, int]) -> str | dict[str, object]:
    odds = {key: odds for key, odds in (("skip", item.skip), ("repeat", item.repeat)) if odds}
    match item.symbol:
        case Nonterminal(name):
            return {"rule": name, **odds}
        case Literal(text):
            return {"text": text, **odds} if odds else text
        case TokenClass():
            return {"class": numbers[item.symbol], **odds}


def _pattern_data(pattern: Pattern) -> dict[str, object]:
    match pattern:
        case Chars(ranges):
            return {"chars": ranges}
        case Concat(parts):
            return {"concat": [_pattern_data(part) for part in parts]}
        case Choice(options):
            return {"choice": [_pattern_data(option) for option in options]}
        case Repeat(part, least, most):
            return {"repeat": _pattern_data(part), "least": least, "most": most}


def loads(text: str, source: str) -> Fields:
    try:
        data = json.loads(text)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(source, None, "not a grammar saved by evogram")
        if _of(int, data["version"]) > VERSION:
            cause = (
                f"a grammar in format {data['version']}, from a newer evogram; upgrade to read it"
            )
            raise InputError(source, None, cause)
        classes = list(map(_class, _of(list, data["classes"])))
        rules = tuple(_rules(_of(list, data["rules"]), classes))
        gaps = None if data["gaps"] is None else _gaps(data["gaps"])
        indentation = _indentation(data["indentation"]) if "indentation" in data else None
        lengths = (_of(int, length) for length in _of(list, data.get("lengths", [])))
        bounded = tuple(_between(1, length, MAX_INPUT_LENGTH) for length in lengths)
        characters = _of(str, data.get("characters", ""))
        return rules, _of(bool, data["words"]), gaps, indentation, bounded, characters
    except InputError:
        raise
    except json.JSONDecodeError as error:
        cause = f"not a whole JSON file ({error.msg.lower()})"
        raise InputError(source, error.lineno, cause) from None
    except KeyError as error:
        raise InputError(source, None, f"a damaged grammar: {error} is missing") from None
    except RecursionError:
        raise InputError(source, None, "a damaged grammar: it is nested too deeply") from None
    except (TypeError, ValueError) as error:
        raise InputError(source, None, f"a damaged grammar: {error}") from None


def _of[T](kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise ValueError(f"expected {kind.__name__}, found {json.dumps(value)[:40]}")
    return value


def _between[T](low: float, value: T, high: float) -> T:
    if not isinstance(value, (int, float)) or not low <= value <= high:
        raise ValueError(f"expected a number from {low} to {high}, found {json.dumps(value)[:40]}")
    return value


def _class(data: Any) -> TokenClass:
    usual = check_size(_pattern(data["usual"])) if "usual" in data else None
    if usual is not None and first_chars(within(usual, ~SURROGATES)) == NOTHING:
        raise ValueError("the usual pattern of a class matches no text")
    return TokenClass(_of(str, data["name"]), check_size(_pattern(data["pattern"])), usual)


def _indentation(data: Any) -> Indentation:
    return Indentation(*(check_size(_pattern(data[part])) for part in ("strings", "comments")))


def _rules(entries: list[Any], classes: list[TokenClass]) -> Iterator[Rule]:
    shared: dict[str, Item] = {}

    def item(data: object) -> Item:
        """Equal items are one object, which later steps profit from."""
        if (key := repr(data)) not in shared:
            fields = {"text": data} if isinstance(data, str) else _of(dict, data)
            shared[key] = _item(fields, classes)
        return shared[key]

    for entry in entries:
        body = map(item, _of(list, _of(dict, entry)["body"]))
        yield Rule(_of(str, entry["head"]), tuple(body), _between(0, entry["weight"], 1e100))


def _item(data: dict[str, Any], classes: list[TokenClass]) -> Item:
    symbol: Symbol
    if "rule" in data:
        symbol = Nonterminal(_of(str, data["rule"]))
    elif "class" in data:
        symbol = classes[_between(0, _of(int, data["class"]), len(classes) - 1)]
    else:
        symbol = Literal(_of(str, data["text"]))
    if len(data) == 1:
        return Item(symbol)
    return Item(
        symbol, _between(0, data.get("skip", 0.0), 1), _between(0, data.get("repeat", 0.0), 1)
    )


def _gaps(data: Any) -> Gaps:
    filler = check_size(_pattern(data["filler"]))
    if first_chars(within(filler, ~SURROGATES)) == NOTHING:
        raise ValueError("the filler of its gaps matches no text")
    spaced = frozenset(_of(str, joint) for joint in _of(list, data["spaced"]))
    return Gaps(filler, _chars(data["word_chars"]), spaced)


def _chars(data: Any) -> Chars:
    def code(value: Any) -> int:
        return _between(0, _of(int, value), sys.maxunicode)

    return chars_between((code(low), code(high)) for low, high in _of(list, data))


def _pattern(data: Any) -> Pattern:
    if "concat" in _of(dict, data):
        return Concat(tuple(map(_pattern, _of(list, data["concat"]))))
    if "choice" in data:
        return Choice(tuple(map(_pattern, _of(list, data["choice"]))))
    if "repeat" in data:
        least = _between(0, _of(int, data["least"]), sys.maxsize)
        most = (
            None if data["most"] is None else _between(least, _of(int, data["most"]), sys.maxsize)
        )
        return Repeat(_pattern(data["repeat"]), least, most)
    return _chars(data["chars"])
