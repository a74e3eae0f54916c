"""The stated limits. Input past one of them is refused at once; docs/formats.md lists them."""

MAX_FILE_BYTES = 256_000_000
"""One file, or all the files of a folder of samples together."""
MAX_LINES = 5_000_000
"""Lines in one file of examples."""
MAX_INPUT_LENGTH = 1_000_000
"""Characters in one example or input."""
MAX_LEARNED_TOKENS = 100_000
"""Tokens in one example that a grammar is learned from."""
MAX_ALPHABET = 200_000
"""Distinct words in one corpus."""
MAX_NESTING = 10_000
"""Depth of a bracketed tree."""
MAX_PARSE_STEPS = 20_000_000
"""Steps to the best tree or the probability of one text. Only ambiguity takes so many."""
MAX_REGEX_LENGTH = 1_000_000
"""Characters in a regular-expression export."""
