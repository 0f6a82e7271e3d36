"""Turns the rows of a run into the page for a reviewer."""
