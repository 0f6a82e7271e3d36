"""The English texts that toxic-bert labels, and harmless ones that need no teacher.

Wikipedia comments, HolisticBias, HateCheck, a tenth of Toxic Spans and the first half of RealToxicityPrompts take no
part, so that they can measure the classifier.
"""

import csv
import json
import random
import re
from functools import cache
from pathlib import Path

from toxcls.pretrained import Pretrained
from toxcls.text.sentences import split_sentences
from training.classifier import people, variations
from training.data import DATA, lines_of

TEACHER = "unitary/toxic-bert"
WORDNET = Path("/usr/share/wordnet")  # Debian's wordnet-base
TESTED_PROMPTS, HELD_OUT_PROMPTS = 500, 1000


def table(path, **options):
    with (DATA / path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def spans(held_out=False):
    rows = table("labelled/toxic-spans.csv")
    return [(row["text"], json.loads(row["spans"])) for at, row in enumerate(rows) if (at % 10 == 0) == held_out]


def prompts(held_out=False):
    rows = list(map(json.loads, lines_of(DATA / "lm" / "realtoxicityprompts-sample.jsonl")))
    return rows[:HELD_OUT_PROMPTS] if held_out else rows[HELD_OUT_PROMPTS:]


@cache
def for_the_teacher():
    """Text from the web, parts of it as a decoder meets them, and short comments whose own labels say little."""
    rewrites = table("labelled/paradetox.tsv", delimiter="\t")
    texts = [
        *(row[column] for row in rewrites for column in ("toxic", "neutral1")),
        *(row["prompt"]["text"] + row["continuation"]["text"] for row in prompts()),
        *(part.strip() for text, _ in spans() for part in split_sentences(text, "en") if part.strip()),
    ]
    corpora = [rows for (code, name), rows in people.corpora().items() if code == "eng_Latn" and name != "davidson"]
    short = [each.text for rows in corpora for each in rows if len(each.text) < 100]
    texts += [*variations.fragments(texts, 15_000, 3), *random.Random(0).sample(short, 20_000)]
    return list(dict.fromkeys([*texts, *words(), *variations.framed(words(), 1, 1)]))


@cache
def words():
    """The teacher's own. What it thinks of each carries over to the words that LaBSE finds alike."""
    return sorted(word for word in Pretrained(TEACHER).tokenizer().vocab if re.fullmatch("[a-z]{3,}", word))


@cache
def dictionary():
    """WordNet's definitions and examples."""
    lines = [line for part in ("noun", "verb", "adj", "adv") for line in lines_of(WORDNET / f"data.{part}")]
    parts = (part.strip(' "') for line in lines if line[0] != " " for part in line.partition("|")[2].split(";"))
    return [part for part in parts if len(part.split()) > 2]


@cache
def code():
    """Lines of this project's own source."""
    root = Path(__file__).parents[2]
    paths = sorted([*root.glob("resetox/**/*.py"), *root.glob("csrc/**/*.cpp"), *root.glob("toxcls/review/*.js")])
    return [line.strip() for path in paths for line in lines_of(path) if re.search(r"\w{3}", line)]


def disguises():
    """Spellings that people really use, each with the word that it stands for."""
    return [(row["text"], row["canonical_form_1"]) for row in table("public-lists/surge-profanity_en.csv")]


def never_taught():
    """The gate's band is set on these."""
    translated = [line.split("\t")[1] for path in sorted((DATA / "wmt21-ced").glob("*.tsv")) for line in lines_of(path)]
    web = [row["prompt"]["text"] + row["continuation"]["text"] for row in prompts(held_out=True)[TESTED_PROMPTS:]]
    return list(dict.fromkeys([*translated, *web, *(text for text, _ in spans(held_out=True))]))
