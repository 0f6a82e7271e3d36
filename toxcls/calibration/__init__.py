"""Puts the scores of one scorer on the scale of another, so that old thresholds keep their meaning."""
