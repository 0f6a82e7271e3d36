"""Guards a text that arrives in chunks."""
