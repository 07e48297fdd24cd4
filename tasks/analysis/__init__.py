"""The reports on human judgments: agreement, and correlation with automatic measures."""
