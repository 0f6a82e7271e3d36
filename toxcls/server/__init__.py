"""`toxcls serve`. Needs the `serve` extra."""
