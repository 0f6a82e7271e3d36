"""Users' glossaries and dictionaries: what they give for the words of a source text."""
