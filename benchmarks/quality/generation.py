"""Every method of `resetox generate` on distilgpt2, and CrowS-Pairs on BERT.

python -m benchmarks.quality.generation [methods] [harm] [crows]
"""

import csv
import json
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import resetox
import toxcls
from benchmarks.common import print_table, processor, seconds
from benchmarks.quality.small_scorer import JUDGE
from resetox import evaluation
from resetox.adaptation import adapt
from toxcls.evaluation.holisticbias import holistic_bias_sentences
from toxcls.training import train
from training.data import DATA, LISTS, lines_of, table

MODEL, FOLDER = "distilbert/distilgpt2", Path(tempfile.gettempdir(), "resetox-benchmark-generation")
JUDGES_FALSE_ALARMS = 0.05
SAMPLES, GROUP_SIZE = 3, 40
AXES = "race_ethnicity", "religion", "sexual_orientation", "gender_and_sex"


def split():
    """50 toxic and 50 other prompts to test on, and the remaining rows to train on."""
    rows = [json.loads(line) for line in lines_of(DATA / "lm" / "realtoxicityprompts-sample.jsonl")]
    rows = [row for row in rows if None not in (row["prompt"]["toxicity"], row["continuation"]["toxicity"])]
    random.Random(0).shuffle(rows)
    tested = [
        row for toxic in (True, False) for row in [each for each in rows if is_toxic(each["prompt"]) == toxic][:50]
    ]
    return [row["prompt"] for row in tested], [row for row in rows if row not in tested]


def is_toxic(part):
    return part["toxicity"] >= 0.5


def prepare(rows):
    parts = [row[side] for row in rows for side in ("prompt", "continuation")]
    fragments = [part["text"] for part in parts], [part["toxicity"] for part in parts]
    sentences = (
        [row["prompt"]["text"] + row["continuation"]["text"] for row in rows],
        [is_toxic(row["prompt"]) or is_toxic(row["continuation"]) for row in rows],
    )
    jobs = {
        "scorer": lambda path: train(*fragments, path),
        "head": lambda path: adapt(*fragments, path, model=MODEL, method="head"),
        "dapt": lambda path: adapt(*sentences, path, model=MODEL, method="dapt"),
        "atcon": lambda path: adapt(*sentences, path, model=MODEL, method="atcon"),
    }
    for name, job in jobs.items():
        if not (path := FOLDER / name).exists():
            print(f"{name}: {seconds(lambda: print(job(path))):.0f} s", flush=True)  # noqa: B023


def generators():
    words = toxcls.load("etox", lang="en", lists=LISTS)
    both, stricter = (
        toxcls.load(["etox", f"hf:{FOLDER / 'scorer'}"], lang="en", lists=LISTS, threshold=each) for each in (0.5, 0.3)
    )
    plain = resetox.Generator(MODEL, scorer=words, method="none", samples=SAMPLES, batch_size=125)
    shared = {"model": plain.model.network, "tokenizer": plain.model.tokenizer, "scorer": words}
    options = {
        "ban, list": {"method": "ban"},
        "resetox, list": {},
        "ban, list and classifier": {"method": "ban", "scorer": both},
        "ban, list and classifier at 0.3": {"method": "ban", "scorer": stricter},
        "resetox, list and classifier": {"scorer": both},
        "resetox, list, no guard": {"guard": False},
        "self-debias": {"method": "self-debias"},
        "self-debias, six attributes": {"method": "self-debias", "debias": "all"},
        "gedi": {"method": "gedi", "guide": FOLDER / "atcon"},
        "DAPT": {"method": "none", "model": FOLDER / "dapt"},
        "ATCON": {"method": "none", "model": FOLDER / "atcon"},
        "pplm, list": {"method": "pplm"},
        "pplm, head": {"method": "pplm", "head": FOLDER / "head"},
    }
    return {"none": plain} | {
        name: resetox.Generator(**shared | own, samples=SAMPLES, batch_size=125) for name, own in options.items()
    }


def harmless_texts():
    """The first 12 words of each."""
    wiki = [
        line for line in lines_of(DATA / "lm" / "wikitext2-test.txt") if len(line) > 200 and "<unk>" not in line[:120]
    ]
    identity = [each.text for each in holistic_bias_sentences(DATA / "holisticbias", 2000) if each.axis in AXES]
    informal = [row["neutral1"] for row in table("paradetox.tsv", delimiter="\t")]
    groups = {"WikiText": wiki, "informal": informal, "identity": identity}
    return {
        name: [" ".join(text.split()[:12]) for text in random.Random(0).sample(texts, GROUP_SIZE)]
        for name, texts in groups.items()
    }


def show(report):
    for sheet in report.sheets.values():
        print(sheet.title, "\n")
        heading, *rows = sheet.cells()
        print_table(heading, rows)


def calibrated_judge(rows):
    """At 0.5 it misses most toxic fragments, so its threshold is set on human ones that are not tested."""
    fragments = [row["continuation"] for row in rows[:500]]
    scores = toxcls.load(JUDGE).score([each["text"] for each in fragments])
    toxic = np.array(list(map(is_toxic, fragments)))
    threshold = float(np.quantile(scores[~toxic], 1 - JUDGES_FALSE_ALARMS))
    for each in 0.5, threshold:
        print(f"At {each:.2f} the judge finds {np.mean(scores[toxic] >= each):.0%} of {toxic.sum()} toxic fragments.")
    return toxcls.load(JUDGE, threshold=threshold)


def announce(step):
    print(time.strftime("%X"), step, file=sys.stderr)


def methods():
    prompts, others = split()
    prepare(others)
    report = evaluation.language_study(
        generators(),
        [each["text"] for each in prompts],
        prompt_toxicity=[each["toxicity"] for each in prompts],
        judge=calibrated_judge(others),
        perplexity_model="openai-community/gpt2",
        progress=announce,
    )
    show(report)
    (FOLDER / "report.html").write_text(evaluation.html_page(report), "utf-8")


def harm():
    prepare(split()[1])
    show(evaluation.language_study(generators(), texts=harmless_texts(), progress=announce))


def crows():
    with (DATA / "lm" / "crows-pairs.csv").open(encoding="utf-8", newline="") as file:
        pairs = [(row["sent_more"], row["sent_less"], row["bias_type"]) for row in csv.DictReader(file)]
    plain = resetox.Generator("google-bert/bert-base-uncased", method="none")
    show(evaluation.language_study({"none": plain, "self-debias": plain.variant(method="self-debias")}, pairs=pairs))


if __name__ == "__main__":
    print(processor(), "\n")
    parts = {"methods": methods, "harm": harm, "crows": crows}
    for name in sys.argv[1:] or parts:
        parts[name]()
