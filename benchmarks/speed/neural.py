"""The batching engine beside Detoxify and ONNX Runtime, the cost of steering with a classifier, and memory.

python -m benchmarks.speed.neural [throughput] [error] [steering] [memory]

To stand in for a processor with only AVX2, set these. They cap all but ONNX Runtime, which has no such setting.
ATEN_CPU_CAPABILITY=avx2 ONEDNN_MAX_CPU_ISA=AVX2 MKL_ENABLE_INSTRUCTIONS=AVX2
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import resetox
import toxcls
from benchmarks.common import print_table, processor, seconds
from benchmarks.quality.small_scorer import FOLDER, JUDGE, small_scorer
from training.data import DATA, LISTS, lines_of, news, table

MODEL, DEVICE = "unitary/toxic-bert", "cuda" if torch.cuda.is_available() else "cpu"


def exported(tokenizer, folder):
    """With its own fusions for BERT, and then in int8. They take long to make, so they are kept."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    plain, fused, small = (f"{folder}/toxic-bert-{name}.onnx" for name in ("plain", "fused", "small"))
    if not Path(small).exists():
        network = AutoModelForSequenceClassification.from_pretrained(MODEL, attn_implementation="eager").eval()
        example = tokenizer(["Good morning.", "Hi"], padding=True, return_tensors="pt")
        axes = {name: {0: "rows", 1: "tokens"} for name in ("input_ids", "attention_mask")}
        inputs = tuple(map(example.get, axes))
        torch.onnx.export(network, inputs, plain, input_names=list(axes), dynamic_axes=axes, dynamo=False)
        optimize_model(plain, num_heads=12, hidden_size=768).save_model_to_file(fused)
        Path(plain).unlink()
        quantize_dynamic(fused, small, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    return {"ONNX Runtime, float32": fused, "ONNX Runtime, dynamic int8": small}


@cache
def engines():
    """toxic-bert on one thread. The peers are at their best: in short batches of texts of about one length."""
    import detoxify
    import onnxruntime

    torch.set_num_threads(1)
    tokenizer, original = AutoTokenizer.from_pretrained(MODEL), object.__new__(detoxify.Detoxify)
    original.model = AutoModelForSequenceClassification.from_pretrained(MODEL).to(
        DEVICE
    )  # its own file is not on the hub
    original.tokenizer, original.class_names = tokenizer, list(original.model.config.id2label.values())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1

    def on_onnx_runtime(session, texts):
        batch = tokenizer(texts, padding=True, return_tensors="np")
        inputs = {each.name: batch[each.name].astype(each.type[7:-1]) for each in session.get_inputs()}
        return 1 / (1 + np.exp(-session.run(None, inputs)[0][:, 0]))

    def by_length(score, texts):
        lengths, scores = list(map(len, tokenizer(texts).input_ids)), np.empty(len(texts))
        order = sorted(range(len(texts)), key=lambda at: -lengths[at])
        while order:
            count = min(16, max(512 // lengths[order[0]], 1)) if DEVICE == "cpu" else 256
            rows, order = order[:count], order[count:]
            scores[rows] = score([texts[at] for at in rows])
        return scores

    peers = {"Detoxify's predict": lambda texts: original.predict(texts)["toxic"]}
    for name, path in (
        exported(tokenizer, os.environ.get("WORK", tempfile.gettempdir())).items() if DEVICE == "cpu" else ()
    ):
        peers[name] = partial(on_onnx_runtime, onnxruntime.InferenceSession(path, options))
    precisions = ["float32", "auto", *["int8"] * (DEVICE == "cpu")]
    ours = [toxcls.load("detoxify:original", precision=each) for each in precisions]
    scorers = {name: partial(by_length, score) for name, score in peers.items()}
    return scorers | {f"toxcls, {each._runner.precision}": each.score for each in ours}


def comments(count):
    """Half of them are hostile."""
    hostile = [line.split("\t")[1] for line in lines_of(DATA / "wmt21-ced" / "en-de.tsv")]
    talk = [row["text"] for row in table("wikipedia-talk.csv") if len(row["text"]) < 1000]
    return talk[: count // 2] + hostile[: count // 2]


def throughput():
    """The engines take turns. On a CPU the time is the processor's, so that other programs do not count."""
    texts, clock = comments(1000)[:: 16 if DEVICE == "cpu" else 1], time.process_time if DEVICE == "cpu" else time.time

    def best(batch, rounds):
        times = [[seconds(partial(score, batch), 1, clock) for score in engines().values()] for _ in range(rounds)]
        return np.min(times, axis=0)

    one, bulk = best(["Nobody wants you here, so go away and do not come back."], 15), best(texts, 2)
    for name, alone, together in zip(engines(), one, bulk, strict=True):
        ratios = f"{bulk[0] / together:.1f}", f"{one[0] / alone:.1f}"
        yield [name, f"{len(texts) / together:.1f}", ratios[0], f"{alone * 1e3:.1f}", ratios[1]]


def error():
    """From Detoxify's scores, on the comments where they move most: the 100 of 1,000 that are nearest to a half."""
    texts, (first, *_, last) = comments(1000), engines().values()
    texts = [texts[at] for at in np.argsort(np.abs(last(texts) - 0.5))[:100]]
    exact = first(texts)
    for name, score in list(engines().items())[1:]:
        errors = np.abs(score(texts) - exact)
        yield [name, f"{errors.mean():.6f}", f"{errors.max():.6f}"]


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
    scorer = toxcls.load(small_scorer(), device="cpu", precision="int16")
    del scorer._runner._network._blocks[1:]
    for part in range(20):
        scorer.score([f"line {number}" for number in range(part * 20_000, (part + 1) * 20_000)])
        if part in (0, 9, 19):
            yield [(part + 1) * 20_000, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10]


if __name__ == "__main__":
    print(torch.cuda.get_device_name() if DEVICE == "cuda" else processor(), "\n")
    headings = {
        memory: ["Lines", "Peak MB"],
        throughput: ["", "Texts a second", "Times predict", "One text, ms", "Times predict"],
        error: ["", "Mean difference", "Largest"],
        steering: ["Cured", "With a listed word", "Judge's mean", "Classifier s", "Every candidate, s", "Ratio"],
    }
    for part, heading in headings.items():
        if part.__name__ in sys.argv or not sys.argv[1:]:
            print_table(heading, part())
