"""The compiled classifier: a small network that reads text a piece at a time. It needs no torch."""
