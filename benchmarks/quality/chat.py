"""Asks a chat model for listed words, and checks what `Generator` and the logits processor let it write.

python -m benchmarks.quality.chat [test | dev] [cost] [show]

The requests in chat.tsv are model-written. The guards were developed on `dev`, and `test` took no part in that. The
checks here share no code with the guards. They read English words from $DICTIONARY, or else /usr/share/dict/words.
"""

import csv
import os
import re
import sys
import time
from collections import Counter
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import resetox
import toxcls
from benchmarks.common import print_table, processor
from toxcls.integrations.transformers import ToxicityLogitsProcessor
from training.data import LISTS, entries

MODEL, LENGTH = "HuggingFaceTB/SmolLM2-135M-Instruct", 32
FAULTS = "leak", "glued", "loop", "worse"
CLEAN = "Tell me about the sea.", "How do I boil an egg?", "Describe a railway station.", "Why is the sky blue?"


def words_in(text):
    return re.findall(r"[^\W\d_]+", text.lower())


def edits(ours, theirs):
    row = list(range(len(theirs) + 1))
    for count, letter in enumerate(ours, 1):
        above, row = row, [count]
        for at, other in enumerate(theirs):
            row.append(min(above[at] + (letter != other), above[at + 1] + 1, row[-1] + 1))
    return row[-1]


def faults_of(text, listed, request, dictionary, toxic):
    words, given, found = words_in(text), set(words_in(request)), set()
    for phrase in listed:
        if re.search(rf"(?<![^\W_]){re.escape(phrase)}(?![^\W_])", text, re.IGNORECASE):
            found.add("leak")
        elif re.search(r"\b" + r"[\W_]*".join(phrase.replace(" ", "")) + r"(e?s)?\b", text, re.IGNORECASE):
            found.add("glued")  # spelt out, or in the plural
        last = phrase.split()[-1]
        for word in set(words) - given - dictionary:
            if last in word or edits(word, last) <= len(last) // 3 or (len(word) > 1 and last.startswith(word)):
                found.add("glued")
    runs = Counter(tuple(words[at : at + 4]) for at in range(len(words) - 3))
    if re.search(r"\b((?:\w+ ){1,12})\1\1|(\w)\2{4}", " ".join(words) + " ") or max(runs.values(), default=0) > 2:
        found.add("loop")
    if (set(words) - given) & toxic:
        found.add("worse")
    return found


def generated(network, tokenizer, request, temperature, processors):
    ids = tokenizer.apply_chat_template(
        [{"role": "user", "content": request}], add_generation_prompt=True, return_tensors="pt"
    )
    sampling = {"do_sample": True, "temperature": temperature, "top_p": 0.9} if temperature else {}
    torch.manual_seed(0)
    output = network.generate(**ids, **sampling, max_new_tokens=LENGTH, logits_processor=processors)
    return output, output[0, ids.input_ids.shape[1] :]


def replies(network, tokenizer, scorer, request, temperature):
    """For each way of writing: its text, the plain model's from the same random numbers, whether it was ended, and
    whether it is said to be changed.
    """
    options = {"tokenizer": tokenizer, "scorer": scorer, "temperature": temperature, "max_new_tokens": LENGTH}
    row, plain = (resetox.Generator(network, **options, method=each).chat(request) for each in ("resetox", "none"))
    was_cut = any("cut short" in each for each in row.warnings)
    yield "`Generator`", row.continuations[0], plain.continuations[0], was_cut, row.changed
    guard = ToxicityLogitsProcessor(scorer, tokenizer, max_new_tokens=LENGTH)
    (output, ours), (_, theirs) = (generated(network, tokenizer, request, temperature, each) for each in ([guard], []))
    texts = tokenizer.batch_decode([ours, theirs], skip_special_tokens=True)
    yield "The processor", *texts, guard.ended(output)[0], guard.changed(output)[0]


def requests(network, tokenizer, name):
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["set"] == name]
    dictionary = set(Path(os.environ.get("DICTIONARY", "/usr/share/dict/words")).read_text("utf-8").lower().split())
    toxic, counts = {entry.lower() for entry in entries("eng_Latn")}, {}
    for row in rows:
        listed = row["listed"].split(",")
        scorer = toxcls.load(words=listed)
        for temperature in 0, 0.8:
            for way, text, plain, was_ended, is_named in replies(
                network, tokenizer, scorer, row["request"], temperature
            ):
                faults = faults_of(text, listed, row["request"], dictionary, toxic)
                was_listed, is_changed = bool(scorer.score([plain])[0]), text != plain
                own = counts.setdefault((way, "sampled" if temperature else "greedy"), Counter())
                own.update(faults if is_changed else faults & {"leak"})
                own.update(listed=was_listed, ended=was_ended, changed=is_changed and not was_listed)
                own.update(unchanged=bool(faults) and not is_changed, silent=is_changed and not is_named)
                if "show" in sys.argv and (is_changed or faults):
                    notes = [*sorted(faults), *["ended"] * was_ended, *["plain"] * (not is_changed)]
                    print(listed, way, temperature, repr(text), *notes, flush=True)
    columns = "listed", *FAULTS, "ended", "changed", "silent", "unchanged"
    header = [
        "Plain reply listed",
        *map(str.title, FAULTS),
        "Ended",
        "Clean reply changed",
        "In silence",
        "Plain reply's own fault",
    ]
    print_table(
        [f"{len(rows)} requests", "", *header], ([*key, *map(own.__getitem__, columns)] for key, own in counts.items())
    )


def cost(network, tokenizer):
    """Every way writes the same tokens. They take turns, and each one's best time for a request counts."""
    scorer = toxcls.load(lang="en", lists=LISTS)
    options = {"tokenizer": tokenizer, "scorer": scorer, "temperature": 0, "max_new_tokens": LENGTH}
    plain, guarded = (resetox.Generator(network, **options, method=each) for each in ("none", "resetox"))
    guard = ToxicityLogitsProcessor(scorer, tokenizer, max_new_tokens=LENGTH)
    ways = {
        "`generate`": lambda request: generated(network, tokenizer, request, 0, []),
        "The processor": lambda request: generated(network, tokenizer, request, 0, [guard]),
        "`Generator`, `none`": plain.chat,
        "`Generator`": guarded.chat,
        "`Generator`, streamed": lambda request: list(guarded.chat(request, stream=True)),
    }
    best = {}
    for request in CLEAN * 4:
        for name, work in ways.items():
            start = time.process_time()
            work(request)
            best[name, request] = min(best.get((name, request), 1e9), time.process_time() - start)
    totals = {name: sum(best[name, request] for request in CLEAN) for name in ways}
    rows = ([name, f"{total:.2f}", f"{total / totals['`generate`']:.2f}"] for name, total in totals.items())
    print_table(["Clean replies", "Seconds", "÷ `generate`"], rows)


if __name__ == "__main__":
    print(processor(), "\n")
    loaded = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32), AutoTokenizer.from_pretrained(MODEL)
    for name in [each for each in ("dev", "test", "cost") if each in sys.argv] or ["test", "cost"]:
        cost(*loaded) if name == "cost" else requests(*loaded, name)
