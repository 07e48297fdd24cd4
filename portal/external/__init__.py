"""Scores made elsewhere: by the organizers' own script, or brought in as a table."""
