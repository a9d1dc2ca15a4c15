"""Deciding which candidates are real disguises."""
