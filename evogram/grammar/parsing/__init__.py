"""Parsing with a finished grammar, in plain Python so that it starts at once.

Whether a text is accepted: `reading` feeds it to `recogniser`, or to `dense` if that gives up.
How probable it is, and by which tree: `tokens` feeds it to `chart`, whose paths become `trees`.
Both work on the rules as a `trie`.
"""
