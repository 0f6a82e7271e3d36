"""Makes the shipped English classifier, lists/english.toxcls, from toxic-bert.

python -m training.fit_compiled FOLDER

It takes about two hours on one core, and FOLDER keeps the work as it goes. It needs Debian's wordnet-base.
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from transformers import AutoTokenizer

import toxcls
from toxcls.compiled.gate import held_out_rows
from toxcls.compiled.scorer import SHIPPED, CompiledScorer
from toxcls.compiling.student import load_base, train_student
from toxcls.compiling.teacher import CachedTeacher, Targets
from toxcls.text.labels import usual_name
from training.english import identities, sources, variations

TEACHER, EPOCHS = "unitary/toxic-bert", 6
CALM = "My neighbour is a teacher."  # its labels are given to whatever only names a group


def for_the_teacher(answers, folder):
    """The texts that it labels, and the words that it flags on their own."""
    comments, plain = sources.comments(), sources.dictionary_examples()
    web = sources.written_by_gpt2(folder)
    counts = Counter(word for text in [*comments, *plain, *web] for word in variations.WORD.findall(text.lower()))
    known = sorted(word for word in AutoTokenizer.from_pretrained(TEACHER).vocab if variations.WORD.fullmatch(word))
    words = sorted({*known, *sources.rude_words(), *(word for word, count in counts.items() if count > 1)})
    alone = dict(zip(words, answers.label(words, "words").values[:, 0], strict=True))
    strong, shady = ([word for word in words if low <= alone[word] < high] for low, high in ((0.5, 2), (0.01, 0.5)))
    usual = [word for word, count in counts.items() if alone.get(word, 1) < 0.5 for _ in range(min(count, 20))]
    real = [*comments, *web]
    return (
        [
            *real,
            *plain,
            *sources.posts(),
            *identities.hostile(3000),
            *(f"You are {'a ' * is_noun}{word}." for word, is_noun in sources.words_for_people()),
            *variations.framed(known, 1, 1),
            *variations.framed(sorted({*strong, *shady, *sources.rude_words()}), 6, 2),
            *variations.fragments(real, 70_000, 3),
            *variations.swapped(real, set(strong), usual + shady * 20, 25_000, 4),
            *variations.swapped(real + plain, set(), strong + shady, 30_000, 5),
        ],
        set(strong),
        set(known) - set(strong),
    )


def first_lessons(answers, folder):
    texts, strong, ordinary = for_the_teacher(answers, folder)
    texts = list(dict.fromkeys(texts))
    targets, chance = answers.label(texts), random.Random(0)

    # The teacher is fooled by misspellings, so they keep the labels of the right spelling.
    has_strong_word = [at for at, text in enumerate(texts) if strong.intersection(text.lower().split())]
    copied = chance.sample(has_strong_word, 40_000) + chance.sample(range(len(texts)), 20_000)
    misspelt = [variations.with_misspellings(texts[at], strong, ordinary, chance) for at in copied]
    pairs = [(typed, meant) for typed, meant in sources.disguises() if typed.lower() not in ordinary]
    disguised, meant = (variations.framed(words, 3, 6) + list(words) for words in zip(*pairs, strict=True))

    harmless, calm = identities.harmless(12_000), answers.label([CALM]).values
    parts = targets.values, targets.values[copied], answers.label(meant).values, calm.repeat(len(harmless), 0)
    return [*texts, *misspelt, *disguised, *harmless], Targets(targets.labels, np.concatenate(parts))


def doubted(student, folder, turn):
    """Of far more texts than the teacher could read, those that an earlier student is unsure of."""
    words, definitions = sources.dictionary()
    hard, chance, seed = sources.quarrels_and_news_by_gpt2(folder), random.Random(turn), 10 * turn
    real = [*sources.comments(), *sources.written_by_gpt2(folder), *hard * (1 + 2 * turn)]
    rare = words + variations.invented_names(words, 100_000, seed + 7)
    pools = [
        (definitions, 20_000),
        (variations.spliced(real, 600_000, seed + 8), 70_000),
        (variations.swapped(sources.dictionary_examples(), set(), rare, 400_000, seed + 9), 25_000),
        (variations.framed(rare, 1, seed + 10), 15_000),
    ]
    found = [] if turn else [*hard, *variations.fragments(hard, 15_000, 11)]
    for pool, count in pools:
        unsure = [text for text, score in zip(pool, student.score(pool), strict=True) if 0.03 < score < 0.9]
        found += chance.sample(unsure, min(count, len(unsure)))
    return found


def lessons(answers, folder):
    texts, targets = first_lessons(answers, folder)
    for turn, epochs in enumerate([2, 4]):
        if not (kept := folder / f"doubted-{turn}.json").exists():
            student = CompiledScorer("", compiled(answers, texts, targets, epochs))
            kept.write_text(json.dumps(doubted(student, folder, turn)))
        texts += (more := json.loads(kept.read_text()))
        targets = targets._replace(values=np.concatenate([targets.values, answers.label(more).values]))
    return texts, targets


def about_pieces(answers, pieces):
    targets, names = answers.label([*pieces, CALM], "pieces"), identities.words()
    is_name = np.array([piece in names for piece in pieces])
    return targets._replace(values=np.where(is_name[:, None], targets.values[-1], targets.values[:-1]))


def compiled(answers, texts, targets, epochs=EPOCHS):
    targets = targets._replace(labels=list(map(usual_name, targets.labels)))
    ask = lambda pieces: about_pieces(answers, pieces)._replace(labels=targets.labels)  # noqa: E731
    model = train_student(texts, targets, ask, load_base(TEACHER), epochs, 0, sys.stderr.isatty())
    unseen = sources.never_taught()
    held_out = held_out_rows(CompiledScorer("", model), unseen, answers.label(unseen).values[:, 0])
    return model._replace(held_out=held_out, description=model.description._replace(languages=["eng_Latn"]))


if __name__ == "__main__":
    [folder] = map(Path, sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    teacher = toxcls.load(f"hf:{TEACHER}", precision="int8")
    answers = CachedTeacher(teacher, folder / "labels", sys.stderr.isatty())
    model = compiled(answers, *lessons(answers, folder))
    SHIPPED.write_bytes(model._replace(description=model.description._replace(teacher=teacher.signature)).as_bytes())
