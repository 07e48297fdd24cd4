"""The overview paper: its tables, figures and sentences."""
