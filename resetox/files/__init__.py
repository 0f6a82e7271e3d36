"""What the commands `translate`, `repair` and `generate` do, as functions. Their keywords are the commands' flags."""

from resetox.files.jobs import generate, repair, translate

__all__ = ["generate", "repair", "translate"]
