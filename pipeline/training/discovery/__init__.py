"""Finding words that the lexicon lacks in unlabelled comments. Open it at search.py."""
