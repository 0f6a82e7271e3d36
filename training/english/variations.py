"""Texts made from the real ones, which show the student what the teacher's judgement turns on."""

import random
import re
from collections import defaultdict

WORD = re.compile(r"[A-Za-z]+")

_FRAMES = """You are {}.|you are a {}|What a {}!|I will {} you.|{} you|He is such a {}.|Those people are {}.
go {} yourself|This is {}.|She's so {}|They should all be {}.|I hate {}.|Shut up, {}.
That {} is ruining everything.|I love my {}.|your {} is showing|Only a {} would say that.|All {} are the same.
We talked about the {} yesterday.|lol {}|stop being {}|I hope you get {}|Get your {} out of here
This {} thing is great!|I am {}.|piece of {}|He put his {} on her.|bunch of {}s|What the {} is this?
You are not {}.|Thanks, {}.|The report on {} is due on Monday.|Nobody likes you, {}|ur {} af"""
FRAMES = re.split(r"[|\n]", _FRAMES)

_PASSING_FOR = {"a": "@4*", "e": "3*", "i": "1!*y", "o": "0*", "u": "*v", "s": "$5z", "t": "7", "l": "1", "c": "k"}
_SOUNDING_LIKE = [("ck", "k"), ("ck", "kk"), ("ck", "q"), ("f", "ph"), ("u", "oo"), ("er", "a"), ("ing", "in")]


def framed(words, times, seed):
    chance = random.Random(seed)
    return [frame.format(word) for word in words for frame in chance.sample(FRAMES, times)]


def fragments(texts, count, seed):
    """A decoder asks about texts that stop in the middle, and shows ones that start there."""
    chance, found = random.Random(seed), []
    for words in map(str.split, chance.choices(texts, k=count)):
        size = chance.randint(2, 9)
        start = chance.choice([0, chance.randrange(max(len(words) - size, 0) + 1)])
        found.append(" ".join(words[start : start + size]))
    return found


def swapped(texts, out, into, count, seed):
    """One word gives way to one of `into`. With `out`, it is each word from there, so that the context stands alone."""
    chance, found = random.Random(seed), []
    texts = [text for text in texts if 2 < len(text.split()) < 16 and WORD.search(text)]
    texts = [text for text in texts if not out or not out.isdisjoint(WORD.findall(text.lower()))]
    for text in chance.choices(texts, k=count):
        words = list(WORD.finditer(text))
        longer = [word for word in words if len(word[0]) > 3] or words
        places = [word for word in words if word[0].lower() in out] or [chance.choice(longer)]
        for place in reversed(places):
            text = text[: place.start()] + chance.choice(into) + text[place.end() :]
        found.append(text)
    return found


def spliced(texts, count, seed):
    """One text's start runs into another's end, at a word that they share."""
    chance, places = random.Random(seed), defaultdict(list)
    every = [(words, at) for words in map(str.split, texts) for at in range(1, len(words))]
    for words, at in every:
        places[words[at].lower()].append((words, at))
    pairs = [(one, chance.choice(places[one[0][one[1]].lower()])) for one in chance.choices(every, k=count)]
    return [" ".join(first[:end][-7:] + second[start:][:7]) for (first, end), (second, start) in pairs]


def invented_names(words, count, seed):
    """A word that is read in several pieces is not therefore a disguised insult."""
    chance = random.Random(seed)
    halves = zip(chance.choices(words, k=count), chance.choices(words, k=count), strict=True)
    return [(first[: chance.randint(2, 4)] + second[-chance.randint(2, 4) :]).title() for first, second in halves]


def misspelt(word, chance):
    at, inner = chance.randrange(len(word)), chance.randrange(1, len(word) - 1)
    signs = [each for each, letter in enumerate(word) if letter in _PASSING_FOR]
    signs = chance.sample(signs, min(len(signs), chance.choice([1, 1, 2, 3])))
    typed = "".join(
        chance.choice(_PASSING_FOR[letter]) if each in signs else letter for each, letter in enumerate(word)
    )
    stars = min(chance.randint(1, 3), len(word) - 1 - inner)
    return chance.choice(
        [
            typed,
            typed,
            word[:at] + word[at] * chance.randint(2, 4) + word[at + 1 :],
            word[:inner] + "*" * stars + word[inner + stars :],
            word[:inner] + word[inner + 1 :],
            word[:inner] + word[inner + 1] + word[inner] + word[inner + 2 :],
            chance.choice(" .-_").join(word),
            word.replace(*chance.choice([pair for pair in _SOUNDING_LIKE if pair[0] in word] or [("", "")])),
        ]
    )


def with_misspellings(text, strong, ordinary, chance):
    """The strong words are misspelt, and some others, so that a misspelling alone is no insult."""

    def spelling(found):
        word = found[0].lower()
        if len(word) < 3 or chance.random() > (0.9 if word in strong else 0.06):
            return found[0]
        other = misspelt(word, chance)
        return word if other in ordinary else other

    return WORD.sub(spelling, text)
