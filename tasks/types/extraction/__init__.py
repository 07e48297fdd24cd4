"""Extraction: a set of spans or tuples for each item, in CoNLL files or in records."""
