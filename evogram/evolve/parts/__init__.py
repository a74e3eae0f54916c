"""Learning from whole files, in parts.

A part is the inside of one kind of bracket, in which other brackets are single units (`corpus`).
The search evolves the constructs of the parts and their precedence (`genome`, `precedence`,
`preset`), which gives every file a tree (`treebank`). What may fill each slot of each construct is
a `tree_grammar`, found by `asking` the oracle or by `guessing`. `writing` turns that into rules,
and `learner` runs the whole.
"""
