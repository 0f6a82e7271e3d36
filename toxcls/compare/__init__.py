"""Whether a source accounts for a match in its translation."""
