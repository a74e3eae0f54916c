"""Learning from whole files, in parts.

A part is the inside of one kind of bracket, in which other brackets are single units (`corpus`).
The search evolves the constructs of the parts and their precedence (`constructs`, `precedence`,
`preset`), which gives every file a tree (`treebank`). What may fill each slot of each construct is
then read off the trees, and tested by chance or by the oracle (`splitting`, `merging`, `judges`).
`writing` turns the outcome into rules, and `learner` runs the whole.
"""
