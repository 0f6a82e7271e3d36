"""A file for each input format. `formats` picks one, and `inputs` gives the commands their rows."""
