"""Makes a compiled classifier: what `toxcls compile` does. Importing this imports torch."""

from toxcls.compiling.job import CompileReport, compile

__all__ = ["CompileReport", "compile"]
