"""Fits the weights with which `decloak discover` ranks words, on invented disguises and on real slang."""
