"""Documents: files whose text is found in place, and replaced there, so that every other character stays as it was."""
