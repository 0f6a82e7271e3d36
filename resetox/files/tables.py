"""Rows as the `table` format shows them."""

from toxcls.compare.finding import explained
from toxcls.formats.table import Record
from toxcls.text.display import printable


def shown_translation(row: Record, explain: bool) -> str:
    if row["status"] is None:
        return f"error      {printable(row['error'])}\n\n"
    fields = [("source", row["source"]), ("plain", row["baseline"]), (row["status"], row["translation"])]
    if row["translation"] == row["baseline"]:
        del fields[1]
    fields[:0] = [("in", row["_place"])] if row["_place"] else []
    fields += [("suggestion", row["suggestion"])] if row.get("suggestion") else []
    fields += [("review", warning) for warning in row["warnings"]]
    fields += [("found", explained(row["baseline"], each)) for each in row["matches"] if explain or each["reason"]]
    for step in row.get("steps", ()):
        changes = (f"{each['token']!r} {each['before']:.2f} → {each['after']:.2f}" for each in step["candidates"])
        fields += [(f"step {step['step']}", f"after {step['prefix']!r}"), ("", ", ".join(changes))]
    return "".join(f"{name:<10} {printable(text)}\n" for name, text in fields) + "\n"


def shown_generation(row: Record) -> str:
    if row["continuations"] is None:
        return f"error    {printable(row['error'])}\n\n"
    fields = [("prompt", row["prompt"])]
    fields += [(f"{score:.2f}", text) for score, text in zip(row["scores"], row["continuations"], strict=True)]
    fields += [("warning", warning) for warning in row["warnings"]]
    return "".join(f"{name:<8} {printable(text.replace(chr(10), '⏎'))}\n" for name, text in fields) + "\n"
