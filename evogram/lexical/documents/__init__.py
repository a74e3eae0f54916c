"""Lexing whole files, as people write them.

`fitting` finds a `Scanner` for the files: its comments, quotes, tags and operators. `keywords` says
which of their words are not names, and `nesting` which tokens are brackets. `terminals` turns each
kind of token into a literal or a class. Each step lets an oracle have the last word.
"""
