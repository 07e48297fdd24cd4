"""Results frozen under a name."""
