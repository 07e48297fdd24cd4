"""The made-up campaigns and accounts of the demo."""

DEMO_DOMAIN = "demo.invalid"  # of its accounts' addresses
