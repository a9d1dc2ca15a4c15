"""Labelling restored text with Tad, the domain-adaptive classifier. Start at stage.py."""
