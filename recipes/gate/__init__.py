"""Rebuilds the filter's weights and the trigram model."""
