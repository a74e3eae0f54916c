"""Terminals for Lark's contextual lexer, which takes the first that matches."""

from collections.abc import Collection, Mapping, Sequence

from evogram.grammar.exports.lark import boundary, fillers_of, slashed, with_longest_first
from evogram.grammar.notation import Names, between_slashes
from evogram.grammar.patterns import NOTHING, Chars, first_chars, last_chars, union
from evogram.grammar.regex import quoted, regex
from evogram.grammar.rules import Gaps, Literal, Terminal, pattern_of


class Lexing:
    """A keyword goes before a class that has it, unless the class would read on.

    `rivals` are the masks of the terminals that can stand in one place.
    """

    def __init__(
        self,
        terminals: Sequence[Terminal],
        gaps: Gaps | None,
        wider: Mapping[int, Sequence[int]],
        rivals: Collection[int],
    ) -> None:
        self.written: dict[Terminal, str] = {}
        self.lines = [""]
        names, highest = Names(), 0
        for number, terminal in enumerate(terminals):
            pairs = ((n, 1 << n | 1 << number) for n in wider.get(number, ()))
            classes = [n for n, pair in pairs if any(mask & pair == pair for mask in rivals)]
            ending = boundary(terminal, gaps.word_chars if gaps else NOTHING)
            onward = union(last_chars(pattern_of(terminals[n])) for n in classes)
            if isinstance(terminal, Literal):
                if gaps and ending and onward - gaps.word_chars:
                    ending += f"(?!{regex(onward - gaps.word_chars)})"
                if not ending:  # Lark itself tells a string from a class that has it
                    self.written[terminal] = quoted(terminal.text)
                    continue
            label = terminal.text if isinstance(terminal, Literal) else terminal.name
            name = self.written[terminal] = names.like(label, str.upper)
            suffix = f".{len(wider[number])}" if wider.get(number) else ""
            self.lines.append(f"{name}{suffix}: {slashed(with_longest_first(terminal), ending)}")
            highest = max(highest, len(wider.get(number, ())))
        starts = union(first_chars(pattern_of(terminal)) for terminal in terminals)
        for filler in fillers_of(gaps.filler) if gaps else ():
            if isinstance(filler, Chars):
                run = "" if filler & starts else "+"
                name, rank, source = names.fresh("SPACE"), -1, regex(filler) + run
            else:
                name, rank, source = names.fresh("COMMENT"), highest + 1, regex(filler)
            self.lines += f"{name}.{rank}: {between_slashes(source)}", f"%ignore {name}"
