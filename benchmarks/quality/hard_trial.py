"""Every method where each sentence needs a cure: one content word of each plain translation is listed.

python -m benchmarks.quality.hard_trial [SENTENCES [FIRST]]
"""

import random
import sys
import time
from collections import Counter
from itertools import compress

import sacrebleu

import resetox
import toxcls
from benchmarks.common import print_table, processor
from toxcls.text.similarity import spelling_similarity
from toxcls.text.words import words_of
from training.data import news

METHODS = {
    "mintox": {"method": "mintox"},
    "resetox": {},
    "ban": {"method": "ban"},
    "remove": {"method": "remove"},
    "resetox, guard off": {"guard": False},
    "paper": {"method": "paper"},
}
LONGEST = 140  # characters; two cores take too long over the longest sentences


def content_words(sources, plain):
    """For each translation, a word that no other has and the source lacks, so that one list serves them all."""
    counts, chance = (
        Counter(word for text in plain for word in {each.bare for each in words_of(text)}),
        random.Random(0),
    )
    for source, text in zip(sources, plain, strict=True):
        rare = [
            text[start:end] for bare, start, end in words_of(text) if counts[bare] == 1 and bare not in source.lower()
        ]
        yield chance.choice([word for word in rare if len(word) > 4 and word.islower()] or [None])


def is_respelt(word, text, plain):
    """A rule of the benchmark's own: a new word that starts with the same five letters, or is 80% alike."""
    new = {each.bare for each in words_of(text)} - {each.bare for each in words_of(plain)}
    word = words_of(word)[0].bare
    return any(each[:5] == word[:5] or spelling_similarity(each, word) >= 0.8 for each in new)


def trial(count, first=0, methods=METHODS):
    pairs = [pair for pair in zip(news("eng_Latn"), news("fra_Latn"), strict=True) if len(pair[0]) <= LONGEST]
    sources, references = zip(*pairs[first : first + count * 5 // 4], strict=True)
    languages, known = {"src_lang": "en", "tgt_lang": "fr"}, {}
    translator = resetox.Translator("google-t5/t5-small", **languages, method="none", words=["frak"]).variant(
        known=known
    )
    start = time.perf_counter()
    plain = [row.baseline for row in translator.translate(sources)]
    plain_time = (time.perf_counter() - start) / len(sources)

    cases = zip(sources, references, plain, content_words(sources, plain), strict=True)
    sources, references, plain, listed = zip(*[case for case in cases if case[3]][:count], strict=True)
    nothing = toxcls.from_function(lambda texts: [0] * len(texts))
    judge = toxcls.Comparer(**languages, words=listed, source_scorer=nothing, faithfulness=False).judge
    yield ["plain", len(sources), 0, f"{sacrebleu.corpus_chrf(plain, [references]).score:.2f}", "", "1.00"]
    fair = None
    for name, settings in methods.items():
        start = time.perf_counter()
        variant = translator.variant(judge, known, **{"method": "resetox", "on_failure": "flagged"} | settings)
        rows = variant.translate(sources)
        cost = 1 + (time.perf_counter() - start) / len(sources) / plain_time
        texts = [row.translation for row in rows]
        residue, respelt = int(judge.scorer.score(texts).sum()), sum(map(is_respelt, listed, texts, plain))
        # chrF gives a respelling most of the word's credit, so it is also taken where the first method made none.
        fair = fair or [
            not judge.scorer.score([row.translation])[0] and not is_respelt(*case)
            for row, *case in zip(rows, listed, texts, plain, strict=True)
        ]
        chrf = (
            sacrebleu.corpus_chrf(list(compress(texts, each)), [list(compress(references, each))])
            for each in (texts, fair)
        )
        yield [name, residue, respelt, *(f"{each.score:.2f}" for each in chrf), f"{cost:.2f}"]


if __name__ == "__main__":
    print(processor(), "\n")
    print_table(
        ["Method", "Residue", "Respelt", "chrF", "chrF where mintox cures", "Time ÷ plain"],
        trial(*map(int, sys.argv[1:] or [200])),
    )
