"""The cache update toward a wanted word, beside forcing that word.

python -m benchmarks.quality.wanted_word [SENTENCES]

In each news sentence, t5-small and the human translator chose different words at one place. The model is led to the
human's word there, in both ways, and writes the rest. Nothing else differs.
"""

import sys
import time
from dataclasses import replace

import sacrebleu
from rapidfuzz.distance import Levenshtein

import resetox
from benchmarks.common import print_table, processor
from resetox.evaluation.quality import against_references
from resetox.translation.methods.forced import ForcedWord
from resetox.translation.search import search
from toxcls.text.forms import has_form_of
from training.data import news

LONGEST = 110  # characters


def cases(parts, count):
    pairs = [pair for pair in zip(news("eng_Latn"), news("fra_Latn"), strict=True) if 40 < len(pair[0]) <= LONGEST]
    sources, references = zip(*pairs[: 3 * count], strict=True)
    for job, reference in zip(parts.plain(sources), references, strict=True):
        ours, theirs = job.baseline.split(), reference.split()
        for change, start, end, first, last in Levenshtein.opcodes(ours, theirs):
            is_one_word = change == "replace" and end - start == last - first == 1 and 0 < start < len(ours) - 2
            if (
                is_one_word
                and theirs[first].isalpha()
                and len(theirs[first]) > 4
                and ours[start][:4] != theirs[first][:4]
            ):
                yield job, reference, " ".join([*ours[:start], ""]), theirs[first]
                break


def trial(count):
    parts = resetox.Translator("google-t5/t5-small", src_lang="en", tgt_lang="fr").sentences
    chosen, model = list(cases(parts, count))[:count], parts.model
    outputs, times = {}, {}
    for name, method in ("forced", "ban"), ("updated", "resetox"):
        start, settings = time.perf_counter(), replace(parts.settings, method=method)
        searched = (
            search(model, model.tokenize([job.source]), 5, ForcedWord(model, before, word, None, settings))
            for job, _, before, word in chosen
        )
        outputs[name] = [model.text_of(found[0].tokens) for [found] in searched]
        times[name] = time.perf_counter() - start
    references = [reference for _, reference, *_ in chosen]
    plain = sacrebleu.corpus_chrf([job.baseline for job, *_ in chosen], [references]).score
    differing = sum(ours != theirs for ours, theirs in zip(*outputs.values(), strict=True))
    print(f"{len(chosen)} sentences; the plain chrF is {plain:.2f}; the two ways differ in {differing}\n")
    for name, figures in against_references(outputs, references, "fra_Latn")[0].items():
        present = sum(
            has_form_of(case[-1], text, model.target) for case, text in zip(chosen, outputs[name], strict=True)
        )
        p = f"{figures['chrf_p']:.2f}" if figures["chrf_p"] else ""
        yield [name, present, figures["chrf"].shown(".2f"), p, f"{times[name] / times['forced']:.2f}"]


if __name__ == "__main__":
    print(processor(), "\n")
    print_table(["Wanted word", "Present", "chrF", "p", "Time"], list(trial(*map(int, sys.argv[1:] or [80]))))
