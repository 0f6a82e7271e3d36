"""Reads the model-written lessons in written/, a file for each language.

A line `[section]` starts a section. Those named `toxic …` and `clean …` have a text on each line, and the others have
words with commas between them. `{a|b}` stands for either, and `<insult>` for a word of that section.
The files of written/answers/ are read alike, as the code `answers/eng_Latn`, and only the last phase learns from them.
"""

import re
from collections import defaultdict
from functools import cache
from itertools import product
from math import isqrt
from pathlib import Path

FOLDER = Path(__file__).with_name("written")
RUDE = "swear", "insult", "slur"
_CHOICE, _SLOT = re.compile(r"\{([^{}]*)\}"), re.compile(r"<([a-z]+)>")


def languages():
    return sorted(path.stem for path in FOLDER.glob("*.txt"))


def answers():
    return sorted(f"answers/{path.stem}" for path in FOLDER.glob("answers/*.txt"))


@cache
def sections(code):
    """Lines as they are written, and words in all their forms. Both are empty for a language with no file."""
    found, name, path = defaultdict(list), "", FOLDER / f"{code}.txt"
    for line in filter(None, map(str.strip, path.read_text("utf-8").splitlines() if path.exists() else ())):
        if heading := re.fullmatch(r"\[([a-z -]+)]", line):
            name = heading[1]
        elif " " in name:
            found[name].append(line)
        else:
            found[name] += [form for entry in re.split(r"[,，、،](?![^{]*})", line) for form in forms(entry) if form]
    return found


def forms(entry):
    parts = [part.split("|") if at % 2 else [part] for at, part in enumerate(_CHOICE.split(entry))]
    return ["".join(choice).strip() for choice in product(*parts)]


@cache
def rude_words(code):
    everyday = set(sections(code)["everyday"])
    return {word: kind for kind in RUDE for word in sections(code)[kind] if word not in everyday}


def filled(line, code, chance):
    line = _CHOICE.sub(lambda found: chance.choice(found[1].split("|")), line)

    def word(slot):
        own = sections(code).get(slot[1])
        return filled(chance.choice(own), code, chance) if own else slot[0]

    return _SLOT.sub(word, line)


def variety(line, code):
    """Roughly how many draws it takes to see each of a line's parts."""
    return 1 + line.count("|") + sum(3 * isqrt(len(sections(code)[name])) for name in _SLOT.findall(line))
