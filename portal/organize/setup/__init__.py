"""Setting a campaign up."""
