"""Bytes to tables, and tables to bytes. Nothing here knows a scorer or a run."""
