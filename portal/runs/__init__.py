"""Runs: accepting them, and scoring them in workers."""
