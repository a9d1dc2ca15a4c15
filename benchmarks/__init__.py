"""Every published figure, and the recipes that rebuild the shipped models."""
