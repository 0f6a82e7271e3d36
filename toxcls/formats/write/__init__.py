"""A file for each output format. `formats` picks one."""
