"""Scoring a decoder's next tokens."""
