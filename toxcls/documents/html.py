"""HTML, over the tokenizer of turbohtml."""

import re

from toxcls.documents.flow import Flow

_CHARSET = re.compile(rb"""<meta\s[^<>]*charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)


class Html(Flow):
    """A page or a fragment."""

    @staticmethod
    def declared_encoding(start: bytes) -> str | None:
        name = found[1].decode().lower() if (found := _CHARSET.search(start[:4096])) else None
        return "cp1252" if name in ("iso-8859-1", "latin1", "us-ascii") else name  # as browsers read them

    def reencoded(self, content: str, encoding: str) -> bytes:
        return content.encode(encoding, "xmlcharrefreplace")
