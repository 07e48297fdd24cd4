"""A campaign in one file that can be scored again."""
