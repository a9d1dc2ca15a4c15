"""What all stages share: folding, sounds, segmenting, language, disguises and the n-gram model."""
