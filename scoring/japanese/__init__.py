"""Japanese text as the three token views of the PoliInfo scorer."""
