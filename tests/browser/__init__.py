"""A package, so that the demo site stops when these tests are over."""
