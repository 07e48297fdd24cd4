"""From a gold file to an open task. Task types offer themselves; none is named here."""
