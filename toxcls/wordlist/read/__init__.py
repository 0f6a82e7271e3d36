"""Reads a word list in any of the forms in which lists are published or typed."""
