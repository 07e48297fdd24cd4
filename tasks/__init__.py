"""Task types, and what they share: reading files, problems and tables. Knows no Django."""
