"""A file for each output format. `formats` picks one, and `checkpoints` lets a stopped run go on."""
