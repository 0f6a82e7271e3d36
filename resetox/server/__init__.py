"""`resetox serve`. Needs the `serve` extra."""
