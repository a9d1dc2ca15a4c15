"""The stages as plain synchronous Python over batches."""
