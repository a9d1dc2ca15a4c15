"""Writing records as JSON Lines, CSV or a table."""
