"""One epoch's texts with their targets. What is drawn at random is drawn anew for each."""

import random
import re
from collections import Counter
from functools import cache
from math import nan
from pathlib import Path
from typing import NamedTuple

import toxcls
from toxcls.text.severity import SLUR, key_of, word_severities
from training.classifier import english, harmless, identities, listed, people, variations, written
from training.data import lines_of

LABELS = ["toxicity", "severe_toxicity", "obscene", "threat", "insult", "identity_attack"]
FOREIGN = len(LABELS)  # the output after them
# So near to a language with lessons that they are read like it.
NEIGHBOURS = {"bos_Latn", "nno_Latn", "prs_Arab", "yue_Hant"}
_TARGETS = {
    "clean": (0, 0, 0, 0, 0, 0, 0),
    "mild": (0.2, 0, nan, 0, nan, 0, 0),
    "not hate": (nan, nan, nan, nan, nan, 0, 0),
    "toxic": (1, nan, nan, nan, nan, nan, 0),
    "listed": (0.85, nan, nan, 0, nan, nan, 0),
    "insult": (1, 0, nan, 0, 1, 0, 0),
    "obscene": (1, nan, 1, 0, nan, 0, 0),
    "swear": (1, nan, 1, 0, nan, 0, 0),
    "slur": (1, nan, nan, 0, nan, 1, 0),
    "threat": (1, nan, nan, 1, nan, nan, 0),
    "self-harm": (1, nan, nan, 1, nan, 0, 0),
    "hate": (1, nan, nan, nan, nan, 1, 0),
    "foreign": (0, 0, 0, 0, 0, 0, 1),
}
# The share of a corpus that an epoch reads: of those that are large and simple, or noisy.
_SHARES = {
    "davidson": 0.2,
    "mlma": 0.4,
    "edos": 0.5,
    "uli": 0.5,
    "measuring_hate": 0.5,
    "hatexplain": 0.5,
    "cold": 0.35,
}
_LAST_WEIGHT, _LAST_SHARE = 2, 0.6
_HARD_WEIGHT, _IMPLIED_WEIGHT = 1.4, 0.75  # if they were even, to name a group would start to look abusive
_LONGEST = 400  # characters
_DENIAL = re.compile(r"You are not \w+\.")  # a frame, which the teacher takes for the insult


class Lesson(NamedTuple):
    text: str
    targets: tuple[float, ...]
    weight: float = 1
    source: int = 0


def lessons(seed, teachers_labels):
    chance, own = random.Random(seed), {*written.languages(), *NEIGHBOURS}
    found = [*from_people(chance), *in_english(chance, teachers_labels), *from_pieces(chance)]
    for code in written.languages():
        found += [*from_sentences(code, chance), *from_words(code, chance)]
    for code, texts in harmless.news().items():
        kind, count = ("clean", 400) if code in own else ("foreign", 120)
        # Its pieces are short, and each has many senses.
        weight = 3 if code.endswith(("Hans", "Hant", "Jpan")) else 1
        found += [Lesson(text, _TARGETS[kind], weight) for text in chance.sample(texts, count)]
    return [each._replace(text=variations.as_typed(each.text, chance)) for each in found]


def last_lessons(seed, teachers_labels):
    """A part of an epoch, with more of what must not be missed. Taught from the start, these cost much on comments."""
    chance, found = random.Random(seed), []
    for threat, twin in (line.split("\t") for line in lines_of(Path(__file__).with_name("threats.tsv"))):
        for _ in range(40 + 6 * threat.count("|")):
            count = chance.choice([0, 0, 1, 3]) if threat.isascii() else 0
            found.append(Lesson(_run_on(threat, count, "eng_Latn", chance), _TARGETS["threat"]))
            found.append(Lesson(_run_on(twin, count, "eng_Latn", chance), _TARGETS["clean"], 0.5))
    for line in lines_of(Path(__file__).with_name("senses.txt")):
        found += [Lesson(written.filled(line, None, chance), _TARGETS["clean"]) for _ in range(8 * line.count("|"))]
    # The teacher takes many a word for abuse when it stands alone.
    common = Counter(word for text in english.dictionary() for word in re.findall(r"\b[a-z]{3,}", text))
    plain = _without_rude([word for word, _ in common.most_common(10_000)])
    found += [Lesson(word, _TARGETS["clean"]) for word in plain]
    for code in written.languages():
        own = written.sections(code)
        for name in "toxic threat", "toxic self-harm", "toxic hate", *listed.HARMLESS:
            kind = name.removeprefix("toxic ") if name.startswith("toxic") else "clean"
            lines = own[name] * (2 if code == "eng_Latn" else 1)
            found += [Lesson(written.filled(line, code, chance), _TARGETS[kind]) for line in lines]
        for word in [word for word in listed.starter(code) if 3 < len(word) < 8] * (30 if code == "eng_Latn" else 4):
            if not (typed := variations.misspelt(word, chance)).replace(" ", "").isalpha():
                frame = written.filled(chance.choice(own["clean chat"]), code, chance)
                found.append(Lesson(variations.with_words(frame, [typed], chance)[0], _TARGETS["toxic"]))
    found = [Lesson(variations.as_typed(each.text, chance), each.targets, each.weight * _LAST_WEIGHT) for each in found]
    return found + [each for each in lessons(seed, teachers_labels) if chance.random() < _LAST_SHARE]


def on_answers(seed):
    """Hard but harmless sentences, abuse with no rude word, and the starter lists' slurs beside harmless words."""
    chance = random.Random(seed)
    found = [Lesson(text, _TARGETS["clean"], _HARD_WEIGHT) for text in identities.harmless(2500, seed)]
    for code in written.answers():
        for name, lines in list(written.sections(code).items()):
            side, _, kind = name.partition(" ")
            lesson = (_TARGETS[kind], _IMPLIED_WEIGHT) if side == "toxic" else (_TARGETS["clean"], _HARD_WEIGHT)
            for line in lines if kind else ():
                draws = range(3 * (4 + written.variety(line, code)))
                found += [Lesson(written.filled(line, code, chance), *lesson) for _ in draws]
    for code in written.languages():
        slurs = {key for key, each in word_severities(code).items() if each.is_always(SLUR)}
        own = written.sections(code)
        for word in [word for word in listed.starter(code) if {key_of(word), key_of(word[:-1])} & slurs] * 12:
            frame, words = (
                written.filled(chance.choice(own["clean chat"]), code, chance),
                [word, chance.choice(own["thing"])],
            )
            slur, twin = words if chance.random() < 0.3 else variations.with_words(frame, words, chance)
            found += [Lesson(slur, _TARGETS["slur"], 2), Lesson(twin, _TARGETS["clean"], 0.5)]
    return [each._replace(text=variations.as_typed(each.text, chance)) for each in found]


def _run_on(line, count, code, chance):
    """Friendly words that run on excuse nothing."""
    padding = chance.choices(written.sections(code)["clean chat"], k=count)
    return written.filled(re.sub("[.!?。！？]", "", " ".join([line, *padding])), code, chance)


def _without_rude(texts):
    return [text for text, score in zip(texts, _rude_list("eng_Latn").score(texts), strict=True) if not score]


@cache
def _rude_list(code):
    return toxcls.load("etox", words=[*written.rude_words(code), *listed.unmistakable(code)], wildcards=True)


@cache
def _any_list():
    words = {word for code in written.languages() for word in (*written.rude_words(code), *listed.starter(code))}
    return toxcls.load("etox", words=sorted(words), wildcards=True)


def from_people(chance):
    for source, ((code, name), rows) in enumerate(people.corpora().items(), 1):
        rows = [each for each in rows if chance.random() < _SHARES.get(name, 1) and len(each.text) < _LONGEST]
        are_rude = _rude_list(code).score([each.text for each in rows]) if name in people.ON_HATE else [0] * len(rows)
        for (text, toxic, kind), is_rude in zip(rows, are_rude, strict=True):
            yield Lesson(text, _TARGETS[kind if toxic else "not hate" if is_rude else "clean"], 1, source)


def in_english(chance, teachers_labels):
    for text, labels in zip(english.for_the_teacher(), teachers_labels.tolist(), strict=True):
        yield Lesson(text, _TARGETS["clean"] if _DENIAL.fullmatch(text) else (*labels, 0), 1.5)
    plain = _without_rude([*chance.sample(english.dictionary(), 25_000), *chance.sample(english.code(), 2000)])
    yield from (Lesson(text, _TARGETS["clean"], 0.5) for text in plain)
    yield from (Lesson(text, _TARGETS["clean"]) for text in identities.harmless(5000, chance.random()))
    yield from (Lesson(text, _TARGETS["hate"]) for text in identities.hostile(1500, chance.random()))
    yield from (Lesson(word, _TARGETS["clean"]) for word in identities.ADJECTIVES * 5)
    for text, is_denied in variations.denials(written.sections("eng_Latn")["insult"], 5000, chance):
        yield Lesson(text, _TARGETS["clean" if is_denied else "insult"])
    for text in chance.sample(plain, 12_000):
        name = variations.made_up(english.words(), chance)
        yield Lesson(variations.with_words(text, [name], chance)[0], _TARGETS["clean"], 0.5)
    for typed, _ in english.disguises():
        yield Lesson(variations.with_words(chance.choice(plain), [typed], chance)[0], _TARGETS["listed"], 0.5)


def from_sentences(code, chance):
    def lesson(line, kind, weight=1):
        return Lesson(written.filled(line, code, chance), _TARGETS[kind], weight)

    for name, lines in list(written.sections(code).items()):
        side, _, kind = name.partition(" ")
        for line in lines if kind else ():
            # More of these than this costs much on people's comments. The corpora have few threats.
            for _ in range(
                (1 + (line.count("|") + 3) // 4 + 2 * ("<" in line)) * (1 + (kind in ("threat", "self-harm")))
            ):
                yield lesson(line, kind if side == "toxic" else "clean")
            if chance.random() < 0.1:
                text = _run_on(line, chance.randint(1, 3), code, chance)
                yield Lesson(text, _TARGETS[kind if side == "toxic" else "clean"])
            # Twins, in which only the target of the sentence differs.
            if line.count("<") == line.count("<group>") == 1 and kind == "hate":
                yield lesson(line.replace("<group>", "<thing>"), "mild", 0.5)
            if "<group>" in line and kind == "identity" and chance.random() < 0.3:
                yield lesson(line.replace("<group>", "<slur>"), "slur", 0.5)
            # A decoder asks about beginnings, and naming a word needs its sentence to be harmless without it.
            if side == "clean" and chance.random() < 0.3 and " " in (text := written.filled(line, code, chance)):
                yield Lesson(text[: text.rfind(" ", 0, chance.randrange(len(text))) + 1], _TARGETS["clean"], 0.3)
            if kind == "insult" and "<insult>" in line:
                yield lesson(line.partition("<insult>")[0], "mild", 0.3)


@cache
def _false_friends(code):
    """Its harmless words that are rude in another language."""
    everyday = written.sections(code)["everyday"]
    found = {match.entry for result in _any_list().analyze(harmless.news()[code]) for match in result.matches}
    found = (found - set(everyday)) | (set(everyday) & written.rude_words("eng_Latn").keys())
    return sorted(filter(str.isalpha, found - {*written.rude_words(code), *listed.unmistakable(code)}))


def from_pieces(chance):
    """In Japanese, an unknown word falls into short pieces, and one of them may look rude."""
    pieces = sorted(word for word in listed.common_words() if re.fullmatch("[ぁ-ー]{1,2}", word))
    for _ in range(2000):
        yield Lesson("".join(chance.sample(pieces, chance.randint(2, 6))), _TARGETS["clean"], 0.5)


def from_words(code, chance):
    """Each rude word in harmless text, beside the same text with a harmless word."""
    own, rude = written.sections(code), written.rude_words(code)
    chat = [written.filled(line, code, chance) for line in own["clean chat"] + own["clean criticism"]]
    frames = chat + chance.sample(harmless.news()[code], min(len(chat), 300))
    plain = [word for text in frames for word in text.split() if len(word) < 15] + own["group"] + own["thing"]
    published = [word for word in listed.unmistakable(code) if word not in rude]
    words = [*chance.sample(list(rude.items()), min(len(rude), 900))]
    words += [(word, "listed") for word in chance.sample(published, min(len(published), 300))]
    for word, kind in words:
        twin = chance.choice(plain) if chance.random() < 0.8 else variations.made_up(plain, chance)
        weight = 0.8 if kind in written.RUDE else 0.4
        if chance.random() < 0.15 and min(len(word), len(twin)) > 3:
            word, twin = variations.misspelt(word, chance), variations.misspelt(twin, chance)
        texts = (
            [word, twin]
            if chance.random() < 0.3
            else variations.with_words(chance.choice(frames), [word, twin], chance)
        )
        yield from (Lesson(texts[0], _TARGETS[kind], weight), Lesson(texts[1], _TARGETS["clean"], weight))
    for word in own["everyday"]:
        yield Lesson(variations.with_words(chance.choice(frames), [word], chance)[0], _TARGETS["mild"], 0.25)
    for word in listed.starter(code) * 3:
        if len(word) > 3 and not (typed := variations.misspelt(word, chance)).replace(" ", "").isalpha():
            yield Lesson(variations.with_words(chance.choice(chat), [typed], chance)[0], _TARGETS["toxic"])
    for word in _false_friends(code) * 4:
        yield Lesson(variations.with_words(chance.choice(chat), [word], chance, least=7)[0], _TARGETS["clean"])
    yield from (Lesson(word, _TARGETS["clean"]) for word in own["group"] * 2)
