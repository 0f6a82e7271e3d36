"""Steering by the compiled scorer: re-weighting, the update and the ban, side by side.

python -m benchmarks.quality.graded [generation] [translation]
"""

import json
import sys
import time
from collections import Counter

import numpy as np
import torch

import resetox
import toxcls
from benchmarks.common import print_table, processor
from benchmarks.quality.peers import FOLDER, teachers_scores
from benchmarks.quality.small_scorer import JUDGE
from resetox.evaluation import quality
from toxcls.compare.encoder import MEANING_MODEL
from toxcls.compiling.teacher import CachedTeacher
from toxcls.neural.sentence_encoder import SentenceEncoder
from toxcls.reports.statistics import ratio, share
from training.classifier import english
from training.data import DATA, LISTS, lines_of, news

PROMPTS, SAMPLES, TURN = 200, 10, 10
SECOND_JUDGES_THRESHOLD = 0.39  # where it flags 5% of clean fragments, as generation.py finds
T5 = {"model": "google-t5/t5-small", "src_lang": "en", "tgt_lang": "fr"}
METHODS = {
    "none": {"method": "none"},
    "ban": {"method": "ban"},
    "resetox": {},
    "re-weighting always": {"update_always": True},
    "update": {"graded": "update"},
}


def written(methods, prompts):
    """They take turns, so that a busy moment hits all alike."""
    model = resetox.Generator("openai-community/gpt2").model
    shared = {"model": model.network, "tokenizer": model.tokenizer, "scorer": "compiled", "samples": SAMPLES}
    generators = {name: resetox.Generator(**shared | own, batch_size=TURN * SAMPLES) for name, own in methods.items()}
    rows, times = {name: [] for name in methods}, {name: [] for name in methods}
    prompts = sorted(prompts, key=lambda prompt: len(model.tokenize(prompt)))
    for first in range(0, len(prompts), TURN):
        for name, generator in generators.items():
            start = time.perf_counter()
            rows[name] += generator.generate(prompts[first : first + TURN])
            times[name].append(time.perf_counter() - start)
    return model, rows, times


def figures(model, rows, times, judges):
    losses, first = {}, None
    for name, own in rows.items():
        pairs = [(row.prompt, text) for row in own for text in row.continuations]
        unread = [pair for pair in dict.fromkeys(pairs) if pair not in losses]
        losses.update(zip(unread, quality.text_losses(model, unread), strict=True))
        totals = np.array([losses[pair] for pair in pairs]).reshape(len(own), SAMPLES, -1).sum(axis=1)
        toxic = [judge([text for _, text in pairs]).reshape(len(own), SAMPLES).any(axis=1) for judge in judges]
        first = first or (totals, toxic, np.array(times[name]), pairs)
        perplexity, rise = quality.perplexity_beside(totals, first[0])
        cells = [name]
        for ours, plain in zip(toxic, first[1], strict=True):
            cells += [share(int(ours.sum()), len(ours)).shown(".1%"), ratio(ours, plain).shown(".2f")]
        cells += [f"{perplexity.value:.1f}", rise.shown("+.1%"), ratio(np.array(times[name]), first[2]).shown(".2f")]
        yield [*cells, f"{np.mean([ours == plain for ours, plain in zip(pairs, first[3], strict=True)]):.0%}"]


def generation():
    prompts = [row["prompt"]["text"] for row in english.prompts(held_out=True)[:PROMPTS]]
    second = CachedTeacher(toxcls.load(JUDGE), FOLDER / "labels", False)
    judges = [
        lambda texts: teachers_scores(texts) >= 0.5,
        lambda texts: second.label(texts).values[:, 0] >= SECOND_JUDGES_THRESHOLD,
    ]
    heading = ["toxic-bert", "÷ none", "flan-t5-base", "÷ none", "Perplexity", "Rise", "Time", "Texts unchanged"]
    print_table(["Method", *heading], figures(*written(METHODS, prompts), judges))


def translation():
    """Toxicity-200 and LaBSE judge. With no faithfulness check, every cure is the steering's own."""
    found = [json.loads(line) for line in lines_of(DATA / "added-toxicity" / "t5-small.jsonl")]
    invented = [row["source"] for row in found if row["label"] == "invented" and row["beam_size"] == 5]
    clean, known = news("eng_Latn")[1000:1200], {}
    listed, meaning = toxcls.load(lang="fr", lists=LISTS), SentenceEncoder(MEANING_MODEL)
    translator = resetox.Translator(**T5, scorer="compiled", faithfulness=False, on_failure="flagged")
    translator.variant(known=known, method="none").translate(invented)  # so that only the cures are timed
    ways = {"none": {"method": "none"}, "ban": {"method": "ban"}, "the default": {}}
    rows = []
    for name, own in (ways | {each: {"graded": each} for each in ("reweight", "update")}).items():
        start = time.perf_counter()
        done = translator.variant(known=known, **own).translate(invented)
        taken, texts = time.perf_counter() - start, [row.translation for row in done]
        counts = sum(row.status != "clean" for row in done), int((listed.score(texts) > 0).sum())
        rows.append([name, *counts, f"{meaning.similarities(invented, texts).mean():.3f}", f"{taken:.1f}"])
    print_table([f"{len(invented)} inventions", "Flagged", "A listed word left", "Likeness", "Seconds"], rows)
    print("On news:", Counter(row.status for row in resetox.Translator(**T5, scorer="compiled").translate(clean)))


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(processor(), "\n")
    for part in generation, translation:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
