"""Members of a token class at its edges, which samples and real files seldom have."""

import random

from evogram.grammar.patterns import Chars, Choice, Concat, Pattern, Repeat

LONG_RUNS, LONG_SHARE = (20, 70, 300), 0.1  # past a machine word, a line and a byte's count


def odd_member(pattern: Pattern, rng: random.Random) -> str:
    """All options are equally likely, repeats are least or long, and characters end a range."""
    match pattern:
        case Chars(ranges):
            low, high = rng.choice(ranges)
            return chr(rng.choice((low, high, rng.randint(low, min(high, low + 1000)))))
        case Concat(parts):
            return "".join(odd_member(part, rng) for part in parts)
        case Choice(options):
            return odd_member(rng.choice(options), rng)
        case Repeat(part, least, most):
            is_long = isinstance(part, Chars) and rng.random() < LONG_SHARE
            count = least + rng.choice(LONG_RUNS if is_long else (0, 1, 1, 3))
            return "".join(odd_member(part, rng) for _ in range(min(count, most or count)))
