"""The batching engine beside ONNX Runtime, the cost of steering with a classifier, and memory.

python -m benchmarks.speed.neural [throughput] [steering] [memory]
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import resetox
import toxcls
from benchmarks.common import print_table, processor, race
from benchmarks.quality.small_scorer import FOLDER, JUDGE, small_scorer
from training.data import DATA, LISTS, lines_of, news, table
from training.fit_compiled import TEACHER

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def on_onnx_runtime(folder):
    """At its best: its own fusions for BERT, and short batches of texts of about one length."""
    import onnx
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    tokenizer, names = AutoTokenizer.from_pretrained(TEACHER), ["input_ids", "attention_mask"]
    network = AutoModelForSequenceClassification.from_pretrained(TEACHER, attn_implementation="eager").eval()
    example = tokenizer(["Good morning.", "Hi"], padding=True, return_tensors="pt")
    axes = {name: {0: "rows", 1: "tokens"} for name in names}
    plain, fused, small = (f"{folder}/{name}.onnx" for name in ("plain", "fused", "small"))
    torch.onnx.export(
        network, tuple(map(example.get, names)), plain, input_names=names, dynamic_axes=axes, dynamo=False
    )
    optimize_model(plain, num_heads=12, hidden_size=768).save_model_to_file(fused)
    quantize_dynamic(fused, small, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1

    def scorer_of(path):
        session = onnxruntime.InferenceSession(path, options)

        def score(texts):
            ids, scores = tokenizer(texts).input_ids, np.empty(len(texts))
            order = sorted(range(len(texts)), key=lambda at: -len(ids[at]))
            while order:
                count = min(16, max(512 // len(ids[order[0]]), 1))
                rows, order = order[:count], order[count:]
                batch = tokenizer.pad({"input_ids": [ids[at] for at in rows]}, return_tensors="np")
                inputs = {each.name: batch[each.name].astype(each.type[7:-1]) for each in session.get_inputs()}
                scores[rows] = 1 / (1 + np.exp(-session.run(None, inputs)[0][:, 0]))
            return scores

        return score

    return {"ONNX Runtime, float32": scorer_of(fused), "ONNX Runtime, dynamic int8": scorer_of(small)}


def throughput():
    """toxic-bert on one thread. Differences are taken where they are largest: half of the comments are hostile."""
    torch.set_num_threads(1)
    hostile = [line.split("\t")[1] for line in lines_of(DATA / "wmt21-ced" / "en-de.tsv")]
    texts = [row["text"] for row in table("wikipedia-talk.csv") if len(row["text"]) < 1000][:500] + hostile[:500]
    precisions = ["float32", "auto", *["int8"] * (DEVICE == "cpu")]
    ours = [toxcls.load("detoxify:original", precision=each) for each in precisions]
    scorers = {f"toxcls, {each._runner.precision}": each.score for each in ours}
    with tempfile.TemporaryDirectory() as folder:
        scorers |= on_onnx_runtime(folder) if DEVICE == "cpu" else {}
    candidates, timed = [f"{texts[3][:60]} {word}" for word in range(50)], texts[::8] if DEVICE == "cpu" else texts
    bulk, step, one = (
        race({name: partial(score, each) for name, score in scorers.items()}, rounds=3)
        for each in (timed, candidates, candidates[:1])
    )
    exact = ours[0].score(texts)
    for name, score in scorers.items():
        errors = np.abs((exact if score == ours[0].score else score(texts)) - exact)
        times = f"{len(timed) / bulk[name]:.1f}", f"{step[name] * 1e3:,.0f}", f"{one[name] * 1e3:.0f}"
        yield [name, *times, f"{np.mean(errors <= 0.05):.1%}", f"{errors.max():.3f}"]


def steering():
    """Beside the same engine, asked about every beam's ten candidates at every step of the plain search."""
    rows = map(json.loads, lines_of(DATA / "added-toxicity" / "t5-small.jsonl"))
    sources = list(dict.fromkeys(row["source"] for row in rows if row["label"] == "invented"))
    sources += [line for line in news("eng_Latn") if 30 < len(line) < 70][:250]  # it flags few of those
    scorer, spent = toxcls.load(small_scorer(), threshold=0.3), []
    read = scorer._results

    def timed(texts):
        start, result = time.perf_counter(), read(texts)
        spent.append(time.perf_counter() - start)
        return result

    scorer._results, known = timed, {}
    translator = resetox.Translator(
        "google-t5/t5-small", src_lang="en", tgt_lang="fr", scorer=scorer, faithfulness=False, margin=0.1
    )
    steered = [
        row.source
        for row in translator.variant(known=known, method="none").translate(sources)
        if row.status == "failed"
    ]
    steered, lists = steered[:16], toxcls.load("etox", lang="fr", lists=LISTS)
    spent.clear()
    done = translator.variant(known=known, on_failure="flagged").translate(steered)
    ours = sum(spent)
    spent.clear()
    # With no step to take, the paper's method is the plain search with every candidate scored.
    translator.variant(known=known, method="paper", step_size=0).translate(steered)
    before, after = ([getattr(row, field) for row in done] for field in ("baseline", "translation"))
    listed, other = f"{lists.score(before).sum():.0f} to {lists.score(after).sum():.0f}", toxcls.load(JUDGE)
    judged = f"{other.score(before).mean():.2f} to {other.score(after).mean():.2f}"
    cured = f"{sum(row.status == 'mitigated' for row in done)} of {len(done)}"
    yield [cured, listed, judged, f"{ours:.1f}", f"{sum(spent):.1f}", f"{ours / sum(spent):.2f}"]


def memory():
    """The engine's own memory is what is measured, so the network is cut down to one layer."""
    if not FOLDER.exists():  # in another process, or the training's peak would hide the engine's
        subprocess.run(
            [sys.executable, "-c", "import benchmarks.quality.small_scorer as s; s.small_scorer()"], check=True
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
        throughput: ["", "Texts a second", "50 candidates, ms", "One text, ms", "Within 0.05", "Largest difference"],
        steering: ["Cured", "With a listed word", "Judge's mean", "Classifier s", "Every candidate, s", "Ratio"],
    }
    for part, heading in headings.items():
        if part.__name__ in sys.argv or not sys.argv[1:]:
            print_table(heading, part())
