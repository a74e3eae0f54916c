"""The default method: beam searches for the shortest description of the sample."""
