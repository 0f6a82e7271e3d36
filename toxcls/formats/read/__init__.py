"""A file for each input format. `formats` picks one."""
