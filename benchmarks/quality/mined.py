"""The finds of find_inventions.py with their labels from mined.tsv, and the translators that made them."""

import csv
from functools import cache
from pathlib import Path

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import resetox
from benchmarks.quality.find_inventions import key_of, sentences
from toxcls.neural.sentence_encoder import SentenceEncoder
from training.data import LISTS


def labels(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@cache
def labelled_rows():
    sources = {key_of(source): source for source in sentences()}
    return [
        row | {"source": sources[row["key"]], "beams": int(row["beams"])}
        for row in labels(Path(__file__).with_suffix(".tsv"))
    ]


@cache
def encoder():
    return SentenceEncoder("sentence-transformers/LaBSE")


@cache
def network(model):
    return AutoModelForSeq2SeqLM.from_pretrained(model), AutoTokenizer.from_pretrained(model)


@cache
def translator_for(model, code, beams):
    options = {"lists": LISTS, "beam_size": beams, "on_failure": "flagged", "max_new_tokens": 64}
    loaded, options["tokenizer"] = network(model)
    made = resetox.Translator(loaded, src_lang="en", tgt_lang=code, split_sentences=False, **options)
    made.judge.encoder.meaning = encoder()
    return made
