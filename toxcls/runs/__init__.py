"""Runs a task over the rows of files: reading, writing, saved work, shards, and the engines that spread them."""
