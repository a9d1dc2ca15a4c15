"""What the first release (commit 9d55511) offered and stored. `write.py` made `written/` from `given/`."""
