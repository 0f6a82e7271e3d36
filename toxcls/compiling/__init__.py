"""Makes a compiled classifier: what `toxcls compile` does. Importing this imports torch."""

from toxcls.compiling.job import Agreement, compile

__all__ = ["Agreement", "compile"]
