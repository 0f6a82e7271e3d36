"""Describes a server's routes: as OpenAPI does, and as a page that works with no internet."""

import json
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from pydantic import TypeAdapter

from toxcls.server.dialect import Dialect
from toxcls.server.routes import DescribedRoute
from toxcls.version import __version__

_Schema = dict[str, Any]

_STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h2 { font: bold 1.1rem monospace; margin-top: 2rem } pre { white-space: pre-wrap; overflow-wrap: anywhere }
textarea { display: block; width: 100%; box-sizing: border-box; margin: .5rem 0 }
table { width: 100%; table-layout: fixed; border-collapse: collapse; margin-bottom: 1rem; font-size: .9rem }
caption { text-align: left; font-weight: bold } th { text-align: left } th:nth-child(2) { width: 15% }
th:nth-child(3) { width: 35% } td { border-top: 1px solid #8886; padding: .2rem .8rem .2rem 0; vertical-align: top }
td { overflow-wrap: anywhere } td code { display: block; max-height: 4.5em; overflow: auto }
"""
_SCRIPT = """
for (const form of document.forms) form.onsubmit = async event => {
  event.preventDefault();
  const key = document.getElementById("key").value, body = form.elements.body?.value, shown = form.querySelector("pre");
  try {
    const headers = key ? {Authorization: "Bearer " + key} : {};
    if (body !== undefined) headers["Content-Type"] = form.elements.body.dataset.type;
    const reply = await fetch("." + form.dataset.path, {method: body === undefined ? "GET" : "POST", headers, body});
    shown.textContent = reply.status + "\\n" + await reply.text();
  } catch (error) { shown.textContent = error; }
};
"""


def openapi(title: str, routes: Sequence[DescribedRoute], dialect: Dialect) -> dict[str, Any]:
    kinds = dict.fromkeys([dialect.error, *(each for route in routes for each in (route.body, route.reply) if each)])
    references, schemas = TypeAdapter.json_schemas(
        [(kind, "validation", TypeAdapter(kind)) for kind in kinds], ref_template="#/components/schemas/{model}"
    )

    def content(kind: Any, other: str = "text/plain") -> dict[str, Any]:
        return {"content": {"application/json": {"schema": references[kind, "validation"]}} if kind else {other: {}}}

    paths: dict[str, Any] = {}
    for route in routes:
        other = route.raw[0].partition(";")[0] if route.raw else "text/plain"
        replies = {
            "200": {"description": "Success"} | content(route.reply, other),
            "default": {"description": "An error"} | content(dialect.error),
        }
        operation = {"description": route.endpoint.__doc__, "responses": replies}
        body = {"requestBody": {"required": True} | content(route.body, other)}
        paths[route.path] = {"post": operation | body} if route.body or route.raw else {"get": operation}
    about = {"title": title, "version": __version__}
    return {"openapi": "3.1.0", "info": about, "paths": paths, "components": {"schemas": schemas["$defs"]}}


def docs_page(title: str, routes: Sequence[DescribedRoute], dialect: Dialect) -> str:
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<h1>{title}</h1><p>Each route is described below, with a request that you can change and send. "
        '<a href="./openapi.json">/openapi.json</a> says the same to programs.</p>'
        f"<label>API key, if the server has one; a client sends it as {escape(dialect.key_places)} "
        f'<input id="key" type="password"></label>{"".join(map(_form, routes))}'
        f"<h2>Errors</h2>{_table('Reply with a status of 400 or more', dialect.error)}<script>{_SCRIPT}</script>"
    )


def _form(route: DescribedRoute) -> str:
    method, path, body, given = "GET", escape(route.path), "", route.raw
    if route.body:
        given = "application/json", json.dumps(route.body.model_json_schema()["examples"][0], ensure_ascii=False)
    if given:
        method, (kind, example), rows = "POST", map(escape, given), given[1].count("\n") + 3
        body = f'<textarea name="body" rows="{rows}" data-type="{kind}" aria-label="Body">{example}</textarea>'
    about = f"<h2>{method} {path}</h2><p>{escape(route.endpoint.__doc__ or '')}</p>"
    tables = _table("Request", route.body) + _table("Reply", route.reply)
    return f'<form data-path="{path}">{about}{tables}{body}<button>Send</button><pre></pre></form>'


def _table(caption: str, kind: Any) -> str:
    if not kind:
        return ""
    schema = TypeAdapter(kind).json_schema()
    rows = "".join(
        "<tr><td><code>{}</code><td>{}<td>{}<td><code>{}</code>".format(*map(escape, cells))
        for cells in _fields(schema, schema.get("$defs", {}), "")
    )
    return f"<table><caption>{caption}</caption><tr><th>Field<th>Type<th>Meaning<th>Example{rows}</table>"


def _fields(schema: _Schema, named: _Schema, path: str) -> Iterator[tuple[str, str, str, str]]:
    """Each field at any depth: its path, its type, its meaning and an example."""
    schema = named[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    for name, field in schema.get("properties", {}).items():
        own = f"{path}.{name}".removeprefix(".")
        kind = _type(field) + ("" if name in schema.get("required", ()) else ", optional")
        yield own, kind, field["description"], json.dumps(field["examples"][0], ensure_ascii=False)
        yield from _fields(field, named, own)
    for key, step in ("items", "[]"), ("additionalProperties", ".NAME"):
        if isinstance(schema.get(key), dict):
            yield from _fields(schema[key], named, path + step)
    # Of an object or a list of the same, the first says all.
    yield from next(filter(None, (list(_fields(each, named, path)) for each in _alternatives(schema))), ())


def _type(schema: _Schema) -> str:
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return " or ".join(map(json.dumps, values))
    if alternatives := _alternatives(schema):
        shown = (each for each in alternatives if each.get("type") != "null" or "default" not in schema)
        first, *others = dict.fromkeys(map(_type, shown))
        return " or ".join([first, *("a list of such" if each == f"list of {first}" else each for each in others)])
    kind = schema.get("type", "object" if "$ref" in schema else "any")
    return f"list of {_type(schema['items'])}" if kind == "array" else str(kind)


def _alternatives(schema: _Schema) -> list[_Schema]:
    return list(schema.get("anyOf") or schema.get("allOf", ()))
