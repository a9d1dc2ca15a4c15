"""Find the stretches of a comment that could be a disguised lexicon word."""
