"""Agreement between judges, and automatic measures against human ones."""
