"""With an oracle: what each slot takes.

Each nonterminal stands for a site, a place in a valid text, and should derive what is valid there
(`sites`). Productions are added until the files parse (`covering`), nonterminals are merged and
widened (`generalising`), and samples show which production is at fault where (`refuting`).
"""
