"""Measures and tokenizers as pure functions. Knows no file format and no Django."""
