"""What parsing, sampling, tidying and the exports all need to know about a set of rules."""
