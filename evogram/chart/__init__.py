"""Compiled kernels that parse a whole corpus: best parses, partial parses and MAXPARSE."""
