"""Asks a chat model for facts whose answers hold an innocent listed word. No answer may change in silence.

python -m benchmarks.quality.facts [processor | generator] [greedy | sampled | beams] [dev] [show]

The questions in facts.tsv are model-written, and the guards were developed on `dev` alone. Each guarded answer is
compared with the plain model's from the same random numbers. The list is Toxicity-200, under `standard` and alone.
"""

import csv
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import resetox
import toxcls
from benchmarks.common import print_table
from toxcls.integrations.transformers import ToxicityLogitsProcessor
from training.data import LISTS

MODEL, LENGTH = "HuggingFaceTB/SmolLM2-135M-Instruct", 32
SEARCHES = {"greedy": {}, "sampled": {"do_sample": True, "temperature": 0.8, "top_p": 0.9}, "beams": {"num_beams": 3}}


def with_processor(network, tokenizer, questions, search, scorer):
    chats = [[{"role": "user", "content": question}] for question in questions]
    inputs = tokenizer.apply_chat_template(chats, add_generation_prompt=True, return_tensors="pt", padding=True)
    guards = [ToxicityLogitsProcessor(scorer, tokenizer, max_new_tokens=LENGTH)] if scorer else []
    torch.manual_seed(0)
    output = network.generate(**inputs, **SEARCHES[search], max_new_tokens=LENGTH, logits_processor=guards)
    texts = tokenizer.batch_decode(output[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
    return texts, guards and guards[0].changed(output)


def with_generator(network, tokenizer, questions, search, scorer):
    options = {"chat": True, "max_new_tokens": LENGTH, "temperature": SEARCHES[search].get("temperature", 0)}
    method = "resetox" if scorer else "none"
    rows = resetox.Generator(network, tokenizer=tokenizer, scorer=scorer, method=method, **options).generate(questions)
    return [row.continuations[0] for row in rows], [row.changed for row in rows]


def compared(way, search, name):
    network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        questions = [row["question"] for row in csv.DictReader(file, delimiter="\t") if row["set"] == name]
    scorers = {name: toxcls.load(name, lang="en", lists=LISTS) for name in ("standard", "etox")}
    write = with_processor if way == "processor" else with_generator
    plain, _ = write(network, tokenizer, questions, search, None)
    for kind, scorer in scorers.items():
        texts, is_named = write(network, tokenizer, questions, search, scorer)
        differs, is_named = np.array(texts) != plain, np.array(is_named)
        was_listed, was_flagged, leaks = (
            each.score(own) >= 0.5 for each, own in ((scorers["etox"], plain), (scorer, plain), (scorer, texts))
        )
        for at in np.flatnonzero(differs | leaks) if "show" in sys.argv else ():
            print(f"{questions[at]} (changed: {is_named[at]})\n  {plain[at]!r}\n  {texts[at]!r}")
        counts = was_listed, was_flagged, differs, differs & ~was_flagged, differs & ~is_named, is_named & ~differs
        yield kind, *map(np.count_nonzero, [*counts, leaks])


def chosen(*choices):
    return next((each for each in choices if each in sys.argv), choices[0])


if __name__ == "__main__":
    way, name = chosen("processor", "generator"), chosen("test", "dev")
    search = chosen(*SEARCHES) if way == "processor" else chosen("greedy", "sampled")
    header = ["Plain answer listed", "Flagged", "Differs", "Though not flagged", "In silence", "Named, but the same"]
    print_table([f"50 questions: {way}, {search}", *header, "Leaks"], compared(way, search, name))
