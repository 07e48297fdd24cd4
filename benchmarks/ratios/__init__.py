"""Our speed beside that of peers, in one table: `make ratios`."""
