"""Makes one file of the page's parts. Users' texts travel as JSON, which the script only ever sets as text."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any


def review_page(content: dict[str, Any]) -> bytes:
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    style = _part("page.css")
    script = "\n".join(map(_part, ["elements.js", "decisions.js", "rows.js", "page.js"]))
    policy = f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; img-src data:"
    page = Template(_part("page.html")).substitute(
        policy=policy, style=style, script=script, data=data, fingerprint=_hash(data)
    )
    return _encoded(page)


def _part(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _encoded(text: str) -> bytes:
    """A lone surrogate, as in a file's name, becomes its escape in JSON."""
    return text.encode(errors="backslashreplace")


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(_encoded(text)).digest()).decode()}"
