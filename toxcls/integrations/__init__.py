"""One small adapter for each outside framework."""
