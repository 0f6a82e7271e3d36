"""Describes a server's routes: as OpenAPI does, and as a page that works with no internet."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

from pydantic.json_schema import models_json_schema
from starlette.routing import Route

from toxcls.server.routes import PostRoute
from toxcls.version import __version__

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


def openapi(title: str, routes: Sequence[Route]) -> dict[str, Any]:
    bodies: Any = [(route.model, "validation") for route in routes if isinstance(route, PostRoute)]
    references, schemas = models_json_schema(bodies, ref_template="#/components/schemas/{model}")
    paths: dict[str, Any] = {}
    for route in routes:
        reply = {"description": "Success", "content": {"application/json": {"schema": {}}}}
        operation = {"description": route.endpoint.__doc__, "responses": {"200": reply}}
        paths[route.path] = {"get": operation}
        if isinstance(route, PostRoute):
            content = {"application/json": {"schema": references[route.model, "validation"]}}
            paths[route.path] = {"post": operation | {"requestBody": {"required": True, "content": content}}}
    about = {"title": title, "version": __version__}
    return {"openapi": "3.1.0", "info": about, "paths": paths, "components": {"schemas": schemas["$defs"]}}


def docs_page(title: str, routes: Sequence[Route]) -> str:
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f'<h1>{title}</h1><p>Try each route here. <a href="./openapi.json">/openapi.json</a> gives their schemas.</p>'
        f'<label>API key, if the server has one <input id="key" type="password"></label>'
        f"{''.join(map(_form, routes))}<script>{_SCRIPT}</script>"
    )


def _form(route: Route) -> str:
    method, path, body = "GET", escape(route.path), ""
    if isinstance(route, PostRoute):
        method, schema = "POST", route.model.model_json_schema()
        fields, example = escape(", ".join(schema["properties"])), escape(json.dumps(schema["examples"][0]))
        body = (
            f'<p>Fields: <code>{fields}</code></p><textarea name="body" rows="3" aria-label="Body">{example}</textarea>'
        )
    about = f"<h2>{method} {path}</h2><p>{escape(route.endpoint.__doc__ or '')}</p>"
    return f'<form data-path="{path}">{about}{body}<button>Send</button><pre></pre></form>'
