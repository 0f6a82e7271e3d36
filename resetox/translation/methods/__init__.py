"""Ways to steer the search, one to a file."""
