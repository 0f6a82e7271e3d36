"""`toxcls serve`, and what both servers have. Needs the `serve` extra."""
