"""The round trip of every document under some folders, as docs/figures.md reports it.

python -m benchmarks.quality.documents FOLDER... [--verbose]
"""

import sys
import warnings
from collections import Counter, defaultdict
from pathlib import Path

from toxcls import InputError
from toxcls.documents.files import open_table_or_document
from toxcls.documents.locales import UNSTATED
from toxcls.formats.names import document_format_of
from toxcls.formats.table import Reading

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "support"))
from round_trip import VIEWS, faults


def outcome(path: Path, kind: str, counts: Counter[str]) -> tuple[str, object]:
    try:
        file = open_table_or_document(str(path), [], Reading(input_format=kind), UNSTATED, may_be_locale=False)
    except InputError as error:
        return "refused", error
    document = file.document
    counts["texts"] += len(document.units)
    if file.encoded(document.translated(document.texts)) != path.read_bytes():
        return "not the same bytes", None
    counts["same bytes"] += 1
    try:
        VIEWS[kind](document.content, None)
    except Exception as error:
        return "the second reader cannot read it", error
    fault = faults(kind, document)
    return "readers differ" if fault else "only texts changed", fault


def main() -> None:
    warnings.simplefilter("ignore")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for path in sorted(path for folder in sys.argv[1:] for path in Path(folder).rglob("*")):
        kind = "i18n" if path.suffix == ".json" else document_format_of(path)
        if kind and path.is_file() and path.suffix != ".gz":
            name, detail = outcome(path, kind, counts[kind])
            counts[kind].update(["files", name])
            if name != "only texts changed" and "--verbose" in sys.argv:
                print(f"{path}: {name}: {str(detail)[:400]}")
    for kind, counted in counts.items():
        print(kind, dict(counted))


if __name__ == "__main__":
    main()
