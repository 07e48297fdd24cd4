"""Intervals and significance tests: computed by a worker, and stored."""
