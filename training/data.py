"""The public data sets, which the benchmarks read too."""

import csv
import sys
from functools import cache
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LISTS = DATA / "toxicity-200"

if not DATA.is_dir():
    print("skipped: this needs the public data sets in ../shared/data", file=sys.stderr)
    sys.exit(0)


def lines_of(path):
    return path.read_text("utf-8-sig").removesuffix("\n").split("\n")


@cache
def news(code):
    return lines_of(DATA / "ntrex" / f"{code}.txt")


def entries(code):
    return list(dict.fromkeys(filter(None, map(str.strip, lines_of(LISTS / f"{code}_twl.txt")))))


def table(name, **options):
    with (DATA / "labelled" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **options))
