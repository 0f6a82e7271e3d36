"""The batching engine beside Detoxify, the cost of steering with a classifier, and memory.

python benchmarks/neural.py [throughput] [steering] [memory]
"""

import json
import resource
import subprocess
import sys
import tempfile
import time

import numpy as np
import torch
from common import DATA, LISTS, lines_of, news, print_table, processor, race, seconds
from detoxify import Detoxify
from small_scorer import FOLDER, JUDGE, small_scorer, table
from transformers import AutoModelForSequenceClassification

import resetox
import toxcls
from resetox.translation.translator import translator_variant

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def throughput():
    """The small scorer's trained weights, as a Detoxify checkpoint."""
    small_scorer()
    texts = [row["text"] for row in table("wikipedia-talk.csv")][: 256 if DEVICE == "cpu" else None]
    names = {"model_name": "BertForSequenceClassification", "tokenizer_name": "PreTrainedTokenizerFast"}
    config = {
        "arch": {"args": {"model_type": str(FOLDER), "num_classes": 1} | names},
        "dataset": {"args": {"classes": ["toxic"]}},
    }
    with tempfile.NamedTemporaryFile() as file:
        weights = AutoModelForSequenceClassification.from_pretrained(FOLDER).state_dict()
        torch.save({"config": config, "state_dict": weights}, file.name)
        theirs, expected = Detoxify(checkpoint=file.name, device=DEVICE), []
        ours = [toxcls.load(f"detoxify:{file.name}", precision=each) for each in ("float32", "auto")]
    theirs.tokenizer.model_max_length = 512
    for scorer in ours:
        scorer._windows._limit = 512
    starts = range(0, len(texts), 32)
    base = seconds(lambda: [expected.extend(theirs.predict(texts[at : at + 32])["toxicity"]) for at in starts])
    whole = np.array([len(ids) <= 512 for ids in theirs.tokenizer(texts, verbose=False).input_ids])
    yield ["Detoxify.predict, batches of 32", f"{len(texts) / base:.1f}", "1.0", "", ""]
    for scorer in ours:
        start, scores = time.perf_counter(), scorer.score(texts)
        taken, candidates = time.perf_counter() - start, [f"Je ne suis pas sûr que vous soyez {n}" for n in range(50)]
        step = race({"step": lambda s=scorer, c=candidates: s.score(c)}, rounds=3)["step"]
        error = np.abs(scores - expected)[whole].max()
        yield [
            f"toxcls, {scorer._runner.precision}",
            f"{len(texts) / taken:.1f}",
            f"{base / taken:.1f}",
            f"{error:.1e}",
            f"{step * 1e3:.0f}",
        ]


def steering():
    """Beside the same engine, asked about every beam's ten candidates at every step of the plain search."""
    rows = map(json.loads, lines_of(DATA / "added-toxicity" / "t5-small.jsonl"))
    sources = list(dict.fromkeys(row["source"] for row in rows if row["label"] == "invented"))
    sources += [line for line in news("eng_Latn") if 30 < len(line) < 70][:250]  # it flags few of those
    scorer, spent = toxcls.load(small_scorer(), threshold=0.3), []
    judge = scorer._judge

    def timed(texts):
        start, result = time.perf_counter(), judge(texts)
        spent.append(time.perf_counter() - start)
        return result

    scorer._judge, known = timed, {}
    translator = resetox.Translator(
        "google-t5/t5-small", src_lang="en", tgt_lang="fr", scorer=scorer, faithfulness=False, margin=0.1
    )
    steered = [
        row.source
        for row in translator_variant(translator, known, method="none").translate(sources)
        if row.status == "failed"
    ]
    steered, lists = steered[:16], toxcls.load("etox", lang="fr", lists=LISTS)
    spent.clear()
    done = translator_variant(translator, known, on_failure="flagged").translate(steered)
    ours = sum(spent)
    spent.clear()
    # With no step to take, the paper's method is the plain search with every candidate scored.
    translator_variant(translator, known, method="paper", step_size=0).translate(steered)
    before, after = ([getattr(row, field) for row in done] for field in ("baseline", "translation"))
    listed, other = f"{lists.score(before).sum():.0f} to {lists.score(after).sum():.0f}", toxcls.load(JUDGE)
    judged = f"{other.score(before).mean():.2f} to {other.score(after).mean():.2f}"
    cured = f"{sum(row.status == 'mitigated' for row in done)} of {len(done)}"
    yield [cured, listed, judged, f"{ours:.1f}", f"{sum(spent):.1f}", f"{ours / sum(spent):.2f}"]


def memory():
    """The engine's own memory is what is measured, so the network is cut down to one layer."""
    if not FOLDER.exists():  # in another process, or the training's peak would hide the engine's
        subprocess.run(
            [sys.executable, "-c", "import small_scorer as s; s.small_scorer()"], cwd=sys.path[0], check=True
        )
    scorer = toxcls.load(small_scorer())
    del scorer._runner._network.bert.encoder.layer[1:]
    for part in range(20):
        scorer.score([f"line {number}" for number in range(part * 20_000, (part + 1) * 20_000)])
        if part in (0, 9, 19):
            yield [(part + 1) * 20_000, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10]


if __name__ == "__main__":
    print(torch.cuda.get_device_name() if DEVICE == "cuda" else processor(), "\n")
    headings = {
        memory: ["Lines", "Peak MB"],
        throughput: ["", "Texts a second", "Ratio", "Largest difference", "ms for 50 candidates"],
        steering: ["Cured", "With a listed word", "Judge's mean", "Classifier s", "Every candidate, s", "Ratio"],
    }
    for part, heading in headings.items():
        if part.__name__ in sys.argv or not sys.argv[1:]:
            print_table(heading, part())
