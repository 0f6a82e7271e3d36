"""Ways to steer the sampling loop, one to a file."""
