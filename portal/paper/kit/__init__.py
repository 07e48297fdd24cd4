"""Turns a `Paper` into files. It reads no database."""
