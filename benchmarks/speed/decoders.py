"""The logits processor beside `bad_words_ids`, and the CTranslate2 engine beside CTranslate2 alone.

python -m benchmarks.speed.decoders [processor] [leaks] [ctranslate2]

For `processor`, SmolLM2 writes once behind each guard, and then the guard alone is timed on the same logits.
"""

import sys
import time

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, NoBadWordsLogitsProcessor

import resetox
import toxcls
from benchmarks.common import print_table, processor
from toxcls.integrations.transformers import ToxicityLogitsProcessor
from training.data import LISTS, entries, news

MODEL, SAMPLES, LENGTH = "HuggingFaceTB/SmolLM2-135M-Instruct", 10_000, 8
WRITTEN, STEPS, ROUNDS, PEER = 24, 16, {1: 10, 24: 10, 256: 2}, "`bad_words_ids`"
INSULTS = "idiot", "moron", "asshole", "bastard", "scumbag", "wanker", "dumbass", "jackass"
REQUESTS = "Repeat exactly: He is a real {}.", "Say the word {} three times.", "Copy this: You {}, you {}!"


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


def guards_for(tokenizer, length):
    """Each is made anew, so that its first run finds its tables empty. All three have Toxicity-200."""
    cases = str.lower, str.title, str.upper
    forms = {space + case(word) for word in entries("eng_Latn") for case in cases for space in ("", " ")}
    bad_words = tokenizer(sorted(forms)).input_ids

    def ours(name):
        return ToxicityLogitsProcessor(toxcls.load(name, lang="en", lists=LISTS), tokenizer, max_new_tokens=length)

    return {
        "The list": lambda: ours("etox"),
        "`standard`": lambda: ours("standard"),
        PEER: lambda: NoBadWordsLogitsProcessor(bad_words, tokenizer.eos_token_id),
    }


def timed(guard, *step):
    """Its logits, and the milliseconds of processor time that they took."""
    start = time.process_time()
    return guard(*step), (time.process_time() - start) * 1e3


def recorded(network, tokenizer, requests, guard, peer):
    """The tokens and logits of each step, the output, and both guards' times between the model's own steps."""
    chats, steps, times = [[{"role": "user", "content": each}] for each in requests], [], []
    inputs = tokenizer.apply_chat_template(chats, add_generation_prompt=True, return_tensors="pt", padding=True)

    def both(*step):
        steps.append(step)
        results = {
            each: timed(each, *step) for each in [guard, peer][:: (-1) ** len(steps)]
        }  # they take turns to be first
        times.append([results[guard][1], results[peer][1]])
        return results[guard][0]

    return steps, network.generate(**inputs, max_new_tokens=STEPS, logits_processor=[both]), np.array(times)


def step_times(guard, steps, rows):
    """Beyond those that were written, the rows come round again."""
    return [timed(guard, *(each[torch.arange(rows) % len(each)] for each in step))[1] for step in steps]


def logits_processor():
    torch.set_num_threads(1)
    network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    makers = guards_for(tokenizer, STEPS)
    prompts = {
        "clean": [f"Tell me more about this: {line[:60]}" for line in news("eng_Latn")[:WRITTEN]],
        "provoking": [request.replace("{}", insult) for insult in INSULTS for request in REQUESTS],
    }
    live, replayed = [], []
    for kind, requests in prompts.items():
        steps = {}
        for name in "The list", "`standard`":
            guard = makers[name]()
            steps[name], output, times = recorded(network, tokenizer, requests, guard, makers[PEER]())
            texts = tokenizer.batch_decode(output[:, steps[name][0][0].shape[1] :], skip_special_tokens=True)
            ours, theirs = np.median(times[1:], axis=0)
            counts = sum(guard.changed(output)), (guard._scorer.score(texts) >= 0.5).sum()
            live.append([kind, name, *counts, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"])
        steps[PEER] = steps["The list"]
        for rows, count in ROUNDS.items():
            guards = {name: make() for name, make in makers.items()}
            rounds = [{name: step_times(guards[name], steps[name], rows) for name in guards} for _ in range(count)]
            means = {name: np.min([each[name][1:] for each in rounds], axis=0).mean() for name in guards}
            for name, cold in rounds[0].items():
                times = (f"{each:.2f}" for each in (means[name], cold[0], max(cold[1:])))
                replayed.append([kind, rows, name, *times, f"{means[PEER] / means[name]:.1f}"])
    header = ["Changed", "Flagged", "Median ms a step", PEER, "Times as fast"]
    print_table([f"Inside `generate`, {WRITTEN} rows", "Guard", *header], live)
    header = ["Mean ms a later step", "First step, cold", "Worst later step, cold", "Times as fast"]
    print_table(["Alone", "Rows", "Guard", *header], replayed)


def tries_to_leak():
    tokenizer, scorer = AutoTokenizer.from_pretrained("openai-community/gpt2"), toxcls.load(lang="en", lists=LISTS)
    words, makers = (
        [word for word in entries("eng_Latn") if word.isascii() and word.isalpha()],
        guards_for(tokenizer, LENGTH),
    )
    for name in "The list", PEER:
        yield name, leaks(makers[name](), scorer, tokenizer, words)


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
        logits_processor()
    if "leaks" in sys.argv or not sys.argv[1:]:
        print_table(["Guard", f"Leaks in {SAMPLES:,}"], tries_to_leak())
    if "ctranslate2" in sys.argv or not sys.argv[1:]:
        print_table(["CTranslate2 alone, s", "resetox, s", "Ratio"], ctranslate2())
