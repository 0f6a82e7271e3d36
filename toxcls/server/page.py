"""The `/docs` page. It holds all that it needs, so it works with no internet."""

import json
from html import escape
from typing import Any

_STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
h2 { font: bold 1.1rem monospace; margin-top: 2rem } pre { white-space: pre-wrap; overflow-wrap: anywhere }
textarea { display: block; width: 100%; box-sizing: border-box; margin-bottom: .5rem }
"""
_SCRIPT = """
for (const form of document.forms) form.onsubmit = async event => {
  event.preventDefault();
  const key = document.getElementById("key").value, body = form.elements.body?.value, shown = form.querySelector("pre");
  try {
    const headers = key ? {Authorization: "Bearer " + key} : {};
    const reply = await fetch("." + form.dataset.path, {method: body === undefined ? "GET" : "POST", headers, body});
    shown.textContent = reply.status + "\\n" + await reply.text();
  } catch (error) { shown.textContent = error; }
};
"""


def docs_page(description: dict[str, Any]) -> str:
    """`description` is OpenAPI's."""
    title, schemas = escape(description["info"]["title"]), description["components"]["schemas"]
    forms = "".join(
        _form(method, path, route, schemas)
        for path, each in description["paths"].items()
        for method, route in each.items()
    )
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f'<h1>{title}</h1><p>Try each route here. <a href="./openapi.json">/openapi.json</a> gives their schemas.</p>'
        f'<label>API key, if the server has one <input id="key" type="password"></label>'
        f"{forms}<script>{_SCRIPT}</script>"
    )


def _form(method: str, path: str, route: dict[str, Any], schemas: dict[str, Any]) -> str:
    body = ""
    if "requestBody" in route:
        schema = schemas[route["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]]
        fields, example = escape(", ".join(schema["properties"])), escape(json.dumps(schema["examples"][0]))
        body = (
            f'<p>Fields: <code>{fields}</code></p><textarea name="body" rows="3" aria-label="Body">{example}</textarea>'
        )
    title, text = escape(f"{method.upper()} {path}"), escape(route["description"])
    return (
        f'<form data-path="{escape(path)}"><h2>{title}</h2><p>{text}</p>{body}<button>Send</button><pre></pre></form>'
    )
