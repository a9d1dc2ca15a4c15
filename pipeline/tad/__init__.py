"""Tad, the domain-adaptive hate speech classifier: its networks, training, adaptation and checkpoints."""
