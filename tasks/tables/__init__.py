"""A table is data. Every format is a renderer of it, so no two can disagree."""
