"""A best guess at the plain wording of a whole comment, for the classifier alone.

Abusers also disguise words that no lexicon holds. Guesses are often wrong, so they are never published.
"""
