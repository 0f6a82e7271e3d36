"""What resetox costs: on clean text beside `generate`, with the same batches and beams, and on a flagged sentence.

python -m benchmarks.speed.clean_overhead [clean] [flagged]
"""

import json
import sys
import time
from functools import partial

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import resetox
from benchmarks.common import forget_encodings, print_table, processor, seconds
from training.data import DATA, LISTS, lines_of, news

MODEL, BATCH, SENTENCES = "google-t5/t5-small", 8, 64


def beside_generate(beams):
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
    options = {"src_lang": "en", "tgt_lang": "fr", "beam_size": beams, "batch_size": BATCH}
    translator = resetox.Translator(model, tokenizer=tokenizer, split_sentences=False, **options)
    lines = [row.source for row in translator.translate(news("eng_Latn")[-SENTENCES:]) if row.status == "clean"]
    lines.sort(key=lambda line: -len(tokenizer(line).input_ids))

    def generate(batch):
        inputs = tokenizer(
            [f"translate English to French: {line}" for line in batch], padding=True, return_tensors="pt"
        )
        tokenizer.batch_decode(model.generate(**inputs, num_beams=beams, max_new_tokens=256), skip_special_tokens=True)

    forget_encodings(translator.judge.encoder.meaning)  # the few lines that LaBSE must read are timed with it
    theirs = ours = 0
    for start in range(0, len(lines), BATCH):
        batch = lines[start : start + BATCH]
        theirs += seconds(lambda batch=batch: generate(batch))
        ours += seconds(lambda batch=batch: translator.translate(batch))
    return [f"generate, {beams} beams", f"{theirs:.1f}", f"{ours:.1f}", f"{ours / theirs:.2f}"]


def flagged():
    """A greedy batch of sentences that each need a cure, beside their own plain pass and a batch of news."""
    translator = resetox.Translator(MODEL, src_lang="en", tgt_lang="fr", beam_size=1, lists=LISTS)
    rows = map(json.loads, lines_of(DATA / "added-toxicity" / "t5-small.jsonl"))
    labelled = sorted({row["source"] for row in rows if (row["label"], row["tgt_lang"]) == ("invented", "fra_Latn")})
    plain = translator.variant(method="none").translate(labelled[::3])
    sources = [row.source for row in plain if row.status == "failed"][: translator.settings.batch_size]
    works = [
        partial(translator.translate, sources),
        partial(translator.sentences.plain, sources),
        partial(translator.translate, news("eng_Latn")[-len(sources) :]),
    ]

    def afresh(work):
        forget_encodings(translator.judge.encoder.meaning)
        return seconds(work, clock=time.process_time)

    times = list(map(min, *(list(map(afresh, works)) for _ in range(2))))
    return [len(sources), f"{times[0] / len(sources):.2f}", *(f"{times[0] / each:.1f}" for each in times[1:])]


if __name__ == "__main__":
    print(processor(), "\n")
    parts = sys.argv[1:] or ["clean", "flagged"]
    if "clean" in parts:
        print_table(["Peer", "Its seconds", "Ours", "Ratio"], map(beside_generate, (1, 5)))
    if "flagged" in parts:
        heading = ["Flagged", "Seconds each", "Times their plain pass", "Times a sentence of news"]
        print_table(heading, [flagged()])
