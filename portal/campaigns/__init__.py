"""Campaigns, their phases and tasks, and the files and gold behind them."""
