"""Asks the oracle how short texts are built, for a first sketch of the grammar."""
