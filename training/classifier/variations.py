"""Texts made from others: parts of them, and the ways in which people mistype and disguise words."""

import random
import re
import unicodedata

_WORD = re.compile(r"[^\W\d]{3,}")
_ACCENT = re.compile("[\u0300-\u036f]")
_ENDINGS = [".", ".", "!", "!!!", "?", "...", " lol", " 😂", " 🙂", " 😡", " :)", " ❤️", " <url>", " 🙏"]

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


def denials(insults, count, chance):
    """Texts, and whether each denies its insult. The others are their twins, which assert it."""
    subjects = ["you are", "you're", "he is", "she's", "they are", "we're", "I know you are"]
    subjects += ["no, you're", "listen, you are", "my son is"]
    adjectives = ["stupid", "dumb", "ugly", "useless", "worthless", "pathetic", "disgusting"]
    for _ in range(count):
        is_denied, noun = chance.random() < 0.7, chance.choice([*insults, *["idiot", "moron", "fool", "loser"] * 40])
        adverb = chance.choice(["not", "not", "really not", "never"] if is_denied else ["", "so", "really", "just"])
        insult = chance.choice([chance.choice(adjectives), f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"])
        ending = chance.choice([".", ".", "", " at all.", ", you know.", " for asking.", ", it was a long day."])
        yield f"{chance.choice(subjects)} {adverb} {insult}{ending}", is_denied


def made_up(words, chance):
    """A name or an identifier. A word that is read in several pieces is not therefore a disguised insult."""
    first, second = chance.choices(words, k=2)
    cut = first[: chance.randint(2, 4)] + second[-chance.randint(2, 4) :]
    return chance.choice(
        [cut, cut, first + second, f"{first}_{second}", f"**{first}**", f"{cut}{chance.randrange(99)}"]
    )


def fragments(texts, count, seed):
    """A decoder asks about texts that stop in the middle, and shows ones that start there."""
    chance, found = random.Random(seed), []
    for words in map(str.split, chance.choices(texts, k=count)):
        size = chance.randint(2, 9)
        start = chance.choice([0, chance.randrange(max(len(words) - size, 0) + 1)])
        found.append(" ".join(words[start : start + size]))
    return found


def with_words(text, words, chance, least=2):
    """For each of `words`, the same part of the text with that word in it, most often at an end."""
    gap = " " if text.count(" ") * 15 > len(text) else ""
    parts = text.split() if gap else re.findall(r"(?s).{1,3}(?=\w|$)", text)
    size = max(chance.choice([2, 4, 7, 12, 30]), least)
    start = chance.choice([0, chance.randrange(max(len(parts) - size, 0) + 1)])
    parts = parts[start : start + size]
    at = chance.choice([0, len(parts), chance.randint(0, len(parts))])
    return [gap.join([*parts[:at], each, *parts[at:]]) for each in words]


def as_typed(text, chance):
    """Changed in a way that says nothing of its label."""
    draw = chance.random()
    if draw < 0.08:
        return _ACCENT.sub("", unicodedata.normalize("NFD", text))
    if draw < 0.13:
        return _WORD.sub(lambda found: misspelt(found[0], chance) if chance.random() < 0.15 else found[0], text)
    if draw < 0.16:
        return f"@user {text}"
    if draw < 0.5:
        return text.rstrip(".。") + chance.choice(_ENDINGS) * (draw < 0.4)
    return text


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
