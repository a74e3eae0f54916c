"""Reading a user's Lark file as a `Grammar`."""

import re

from evogram.errors import InputError
from evogram.files import PathLike, read_text, source_name, split_lines
from evogram.grammar.value import Grammar


def read_lark(
    path: PathLike, words: bool | None = None, complete: bool = False, spare: bool = False
) -> Grammar:
    """The grammar of a Lark file. Its alternatives are equally likely.

    `words` says whether terminals are whitespace-separated words; by default they are if the file
    ignores whitespace and its terminals end in `(?!\\S)`. Rules that are used but not defined
    derive nothing, so that they can be learned; with `complete` they are an error. With `spare`,
    terminals that no rule uses are kept for learning too.
    """
    from lark.exceptions import LarkError  # slow to import

    from evogram.grammar.lark_rules import LarkRules, Unsupported

    source, lines = source_name(path), split_lines(read_text(path))
    try:
        found = LarkRules("\n".join(lines) + "\n", source)
        rules, spacing = found.rules(complete), found.spacing(words)
        return Grammar((*rules, *(found.spare() if spare else ())), *spacing)
    except Unsupported as error:
        mention = re.compile(rf"\b{re.escape(error.name)}\b")
        definition = re.compile(rf"\s*[?!%]*{re.escape(error.name)}\b")
        tests = (definition.match, mention.search)
        places = (at for test in tests for at, line in enumerate(lines, 1) if test(line))
        raise InputError(source, next(places, None), error.cause) from None
    except (LarkError, AssertionError, OSError) as error:
        cause = str(error).strip().split("\n")[0].rstrip(":")
        line = re.search(r"at line (\d+)", cause)
        raise InputError(source, line and int(line[1]), f"not a Lark grammar: {cause}") from None
    except RecursionError:
        raise InputError(source, None, "its parentheses are nested too deeply") from None
