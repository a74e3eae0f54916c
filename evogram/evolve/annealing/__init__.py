"""The compiled climb: mutate a grammar, tidy it, measure its description length, keep or undo."""
