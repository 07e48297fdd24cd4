"""Short answers to questions, scored by exact match and F1 as in SQuAD."""
