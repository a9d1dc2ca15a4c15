"""Word lists and allow lists, with their loader."""
