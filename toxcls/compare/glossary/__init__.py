"""Users' glossaries and dictionaries: what they give for the words of a source text."""

from toxcls.compare.glossary.glossary import Glossary, Term

__all__ = ["Glossary", "Term"]
