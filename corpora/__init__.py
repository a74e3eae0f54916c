"""Bundled corpora. Each folder holds about.txt, train.*, test.* and reference.lark."""
