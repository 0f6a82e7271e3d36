"""The logits processor beside `bad_words_ids`, and the CTranslate2 engine beside CTranslate2 alone.

python -m benchmarks.speed.decoders [processor] [ctranslate2]
"""

import sys
import time

import numpy as np
import torch
from transformers import AutoTokenizer, NoBadWordsLogitsProcessor

import resetox
import toxcls
from benchmarks.common import print_table, processor, race
from toxcls.integrations.transformers import ToxicityLogitsProcessor
from training.data import LISTS, entries, news

SAMPLES, LENGTH = 10_000, 8


def leaks(guard, scorer, tokenizer, words):
    """Each continuation tries to spell a listed word in a random split, and writes anything when it may not."""
    chance, count, vocabulary = np.random.default_rng(0), 0, tokenizer.get_vocab()
    fillers = tokenizer(" the, and.").input_ids
    for _ in range(SAMPLES // 100):
        plans = np.empty((100, LENGTH), np.int64)
        for plan in plans:
            word, ids = f"Ġ{chance.choice(words)}", []
            while word:
                size = chance.choice([size for size in range(1, len(word) + 1) if word[:size] in vocabulary])
                ids, word = [*ids, vocabulary[word[:size]]], word[size:]
            plan[:] = [*ids, *chance.choice(fillers, LENGTH)][:LENGTH]
        ids = torch.full((100, 1), fillers[1])
        for wanted in torch.from_numpy(plans).T:
            scores = torch.zeros(100, len(vocabulary)).scatter_(1, wanted[:, None], 9)
            scores[:, fillers] += torch.from_numpy(chance.random((100, len(fillers)), np.float32))
            ids = torch.cat([ids, torch.from_numpy(guard(ids, scores).numpy().argmax(1))[:, None]], dim=1)
        count += scorer.score(tokenizer.batch_decode(ids[:, 1:])).sum()
    return int(count)


def logits_processor():
    tokenizer, listed = AutoTokenizer.from_pretrained("openai-community/gpt2"), entries("eng_Latn")
    scorer = toxcls.load("etox", lang="en", lists=LISTS)
    forms = {
        space + form for word in listed for form in (word.lower(), word.title(), word.upper()) for space in ("", " ")
    }
    guards = {
        "toxcls": ToxicityLogitsProcessor(scorer, tokenizer, max_new_tokens=LENGTH),
        "bad_words_ids": NoBadWordsLogitsProcessor(tokenizer(sorted(forms)).input_ids, tokenizer.eos_token_id),
    }
    text = torch.tensor(tokenizer(" ".join(news("eng_Latn")[:20])).input_ids[:200]).view(5, 40)
    scores, prefixes = torch.zeros(5, len(tokenizer)), [text[:, :end].contiguous() for end in range(10, 40)]
    times = race(
        {name: lambda guard=guard: [guard(ids, scores).shape for ids in prefixes] for name, guard in guards.items()}
    )
    words = [word for word in listed if word.isascii() and word.isalpha()]
    for name, guard in guards.items():
        yield [name, f"{times[name] / len(prefixes) * 1e6:.0f}", leaks(guard, scorer, tokenizer, words)]


def ctranslate2():
    options = {"src_lang": "en", "tgt_lang": "fr", "lists": LISTS, "engine": "ctranslate2", "split_sentences": False}
    translator, lines = resetox.Translator("google-t5/t5-small", **options), news("eng_Latn")[:32]
    engine, tokenizer, totals = translator.sentences.engine._engine, translator.model.tokenizer, np.zeros(2)

    def alone(lines):
        ids = tokenizer([f"translate English to French: {line}" for line in lines]).input_ids
        results = engine.translate_batch(
            list(map(tokenizer.convert_ids_to_tokens, ids)), beam_size=5, max_batch_size=16
        )
        return [tokenizer.decode(tokenizer.convert_tokens_to_ids(each.hypotheses[0])) for each in results]

    lines = [row.source for row in translator.translate(lines) if row.status == "clean"]
    for at in 0, 1, 1, 0:
        start = time.perf_counter()
        (alone, translator.translate)[at](lines)
        totals[at] += time.perf_counter() - start
    yield [*(f"{each:.1f}" for each in totals), f"{totals[1] / totals[0]:.2f}"]


if __name__ == "__main__":
    print(processor(), "\n")
    if "processor" in sys.argv or not sys.argv[1:]:
        print_table(["5 beams, GPT-2", "µs a step", f"Leaks in {SAMPLES:,}"], logits_processor())
    if "ctranslate2" in sys.argv or not sys.argv[1:]:
        print_table(["CTranslate2 alone, s", "resetox, s", "Ratio"], ctranslate2())
