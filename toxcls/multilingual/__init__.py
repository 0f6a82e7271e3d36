"""Scores each text with the list or classifier of its own language."""
