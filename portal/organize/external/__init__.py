"""The page for scores made elsewhere."""
