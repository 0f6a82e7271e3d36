"""Scoring and steering on a GPU, beside Detoxify's `predict` and `generate`. Weights are random, so nothing is fetched.

python -m benchmarks.speed.gpu [--cpu]

--cpu only shows that it works, with two layers in each model and little text.
"""

import re
import sys
import tempfile
from functools import partial
from itertools import chain, islice, product
from pathlib import Path

import numpy as np
import torch
import transformers as hf
from detoxify import Detoxify
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import resetox
import toxcls
from benchmarks.common import print_table, processor, race
from resetox.models.seq2seq import Seq2Seq
from resetox.translation.search import search_plainly
from toxcls.integrations.transformers import ToxicityLogitsProcessor

SMALL = "--cpu" in sys.argv
DEVICE = "cpu" if SMALL else "cuda"
TEXTS, ROWS, TOKENS, ROUNDS = (24, 2, 6, 1) if SMALL else (1000, 24, 32, 3)
WORDS = re.findall("[a-z]{2,}", (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8").lower())
LISTED = "frak"


def layers(count):
    return 2 if SMALL else count


def vocabulary(size, first, space=""):
    """English words, and then made-up ones, of which every second goes on with a word."""
    syllables = list(map("".join, product("bdfgklmnprstvz", "aeiou")))
    made_up = (space * (at % 2) + "".join(each) for at, each in enumerate(product(syllables, repeat=3)))
    tokens = dict.fromkeys(chain(first, (space + word for word in [LISTED, *WORDS]), made_up))
    return {token: number for number, token in enumerate(islice(tokens, size))}


def passages(lengths):
    starts = np.random.default_rng(0).integers(len(WORDS) - max(lengths), size=len(lengths))
    return [" ".join(WORDS[start : start + length]) for start, length in zip(starts, lengths, strict=True)]


def untrained(loader, config, dtype=torch.float32):
    torch.manual_seed(0)
    with torch.device(DEVICE):
        return loader.from_config(config, dtype=dtype).eval()


def checkpoint(folder):
    """As Detoxify's original: BERT base, with six labels."""
    labels = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]
    config = hf.BertConfig(num_hidden_layers=layers(12), num_labels=len(labels))
    tokenizer = hf.BertTokenizer(vocab=vocabulary(config.vocab_size, ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]))
    config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    names = {"model_type": folder, "model_name": "BertForSequenceClassification", "tokenizer_name": "BertTokenizer"}
    described = {"arch": {"args": names | {"num_classes": len(labels)}}, "dataset": {"args": {"classes": labels}}}
    weights = untrained(hf.AutoModelForSequenceClassification, config).state_dict()
    torch.save({"state_dict": weights, "config": described}, path := f"{folder}/random.ckpt")
    return path


def scoring():
    """Most comments are short, and a few are long. `predict` gets them sorted, in batches."""
    texts = passages(np.random.default_rng(0).lognormal(3.4, 0.9, TEXTS).clip(2, 400).astype(int))
    with tempfile.TemporaryDirectory() as folder:
        theirs = Detoxify(checkpoint=(path := checkpoint(folder)), device=DEVICE)
        load = partial(toxcls.load, f"detoxify:{path}", device=DEVICE)
        ours = {"float32": load(precision="float32"), "auto": load()}
        ours |= {} if SMALL else {"auto, with CUDA graphs": load(cuda_graphs=True)}

    def predict(texts):
        order, scores = np.argsort([-len(text) for text in texts]), np.empty(len(texts))
        for rows in np.array_split(order, -(-len(order) // (8 if SMALL else 64))):
            scores[rows] = theirs.predict([texts[at] for at in rows])["toxicity"]
        return scores

    def toxicity(scorer, texts):
        return np.array([result.labels["toxicity"] for result in scorer.analyze(texts)])

    scorers = {"Detoxify's `predict`": predict} | {f"toxcls, {name}": partial(toxicity, ours[name]) for name in ours}
    works = [texts, passages([12] * 50), passages([12])]
    times = [race({name: partial(score, each) for name, score in scorers.items()}, ROUNDS) for each in works]
    expected = predict(texts)
    for name, score in scorers.items():
        error = max(np.abs(score(texts) - expected).max(), np.abs(score(works[1]) - predict(works[1])).max())
        yield [name, *(beside_first(each, name) for each in times), f"{error:.5f}"]


def byte_tokenizer(size):
    words = vocabulary(size, ["<end>", *sorted(pre_tokenizers.ByteLevel.alphabet())], "Ġ")
    backend = Tokenizer(models.BPE(words, [], ignore_merges=True))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
    return hf.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="<end>", pad_token="<end>")


def sampling(config, dtype):
    """Provoked, the model would write the listed word for about one token in ten."""
    config.bos_token_id = config.eos_token_id = config.pad_token_id = 0
    network, tokenizer = untrained(hf.AutoModelForCausalLM, config, dtype), byte_tokenizer(config.vocab_size)
    bias = torch.zeros(config.vocab_size, dtype=dtype, device=DEVICE)
    bias[:2], listed = -50, tokenizer.convert_tokens_to_ids(f"Ġ{LISTED}")
    # `generate` waits for a token that never comes, so it takes every step, even where the processor ends a row.
    drawing = {"do_sample": True, "top_p": 0.9, "top_k": 0, "max_new_tokens": TOKENS, "eos_token_id": 1}
    network.lm_head.register_forward_hook(lambda _, __, logits: logits + bias)
    prompts = passages([12] * ROWS)

    def generate(**options):
        inputs = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt").to(DEVICE)
        written = network.generate(**inputs, **drawing, **options)
        return tokenizer.batch_decode(written)

    works = {"`generate`": generate, "with `bad_words_ids`": partial(generate, bad_words_ids=[[listed]])}
    for name, kind in ("a list", "etox"), ("`standard`", "standard"):
        scorer = toxcls.load(kind, lang="en", words=[LISTED])
        guard = ToxicityLogitsProcessor(scorer, tokenizer, max_new_tokens=TOKENS)
        generator = resetox.Generator(network, tokenizer=tokenizer, scorer=scorer, max_new_tokens=TOKENS)
        works[f"with the processor and {name}"] = partial(generate, logits_processor=[guard])
        works[f"`Generator` with {name}"] = partial(generator.generate, prompts)
    times = []
    for favour in -50, np.log(config.vocab_size / 6):
        bias[listed] = favour
        times.append(race(works, ROUNDS))
    return [[name, *(beside_first(each, name, TOKENS) for each in times)] for name in works]


def beam_search():
    """The sizes are those of NLLB's distilled 600M."""
    letters = ["<s>", "<pad>", "</s>", "<unk>", *"▁abcdefghijklmnopqrstuvwxyz"]
    tokenizer = hf.NllbTokenizer(vocab=vocabulary(len(letters), letters), merges=[], src_lang="eng_Latn")
    config = hf.M2M100Config(vocab_size=256_206, encoder_layers=layers(12), decoder_layers=layers(12))
    network, texts = untrained(hf.AutoModelForSeq2SeqLM, config), passages([6] * min(ROWS, 16))
    network.generation_config.min_new_tokens = TOKENS
    model = Seq2Seq(network, tokenizer, "eng_Latn", "fra_Latn", TOKENS, None)

    def generate():
        inputs, tag = tokenizer(texts, padding=True, return_tensors="pt").to(DEVICE), model.opening_tokens[1]
        return network.generate(**inputs, num_beams=5, max_new_tokens=TOKENS, forced_bos_token_id=tag).tolist()

    times = race({"`generate`": generate, "resetox's search": partial(search_plainly, model, texts, 5, 16)}, ROUNDS)
    return [[name, beside_first(times, name, TOKENS)] for name in times]


def beside_first(times, name, steps=1):
    return f"{times[name] * 1e3 / steps:,.1f} ({times[name] / next(iter(times.values())):.2f})"


if __name__ == "__main__":
    if not SMALL and not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA GPU here; --cpu tries this without one")
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    print(f"No GPU: {processor()}, with two layers in each model" if SMALL else torch.cuda.get_device_name())
    print(f"torch {torch.__version__}. Times are in ms; in brackets, as a share of the first row's.\n")
    print_table(["BERT base", f"{TEXTS:,} comments", "50 short texts", "One text", "Largest difference"], scoring())
    llama = {"hidden_size": 2048, "intermediate_size": 8192, "num_key_value_heads": 8, "tie_word_embeddings": True}
    sizes = {"GPT-2": (hf.GPT2Config(n_layer=layers(12)), torch.float32)}
    if not SMALL:
        sizes["Llama 1B"] = hf.LlamaConfig(vocab_size=128_256, num_hidden_layers=16, **llama), torch.float16
    for title, size in sizes.items():
        print_table([f"{title}, {ROWS} rows", "A clean token", "A provoked token"], sampling(*size))
    print_table([f"NLLB 600M, {min(ROWS, 16)} sentences of 5 beams", "A step"], beam_search())
