"""A slow, plain statement of the matching rules for spaced scripts, to test the matcher against."""

import unicodedata

import regex

WORD = regex.compile(r"[\p{L}\p{Nd}]")
INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")


def shown(text):
    """With a terminal's colour codes made invisible."""
    return regex.sub(r"\x1b\[[0-9;]*m", lambda code: "\u200b" * len(code[0]), text)


def units(text):
    """[folded base and marks, start, end] for each base character, with runs of spaces as one."""
    found = []
    for at, char in enumerate(shown(text)):
        if INVISIBLE.match(char):
            continue
        for part in unicodedata.normalize("NFKD", char.replace("’", "'").replace("ё", "е")).casefold():
            if found and unicodedata.category(part)[0] == "M":
                found[-1][0] = unicodedata.normalize("NFD", found[-1][0] + part)
                found[-1][2] = at + 1
            elif not (part.isspace() and found and found[-1][0][0] == " "):
                found.append([" " if part.isspace() else part, at, at + 1])
    return found


def occurrences(entry, text):
    wanted, seen = [unit[0] for unit in units(entry.strip())], units(text)

    def is_word(row, at):
        return 0 <= at < len(row) and WORD.match(row[at][0])

    def same(at, unit):
        joins = wanted[at] in " -" and is_word(wanted, at - 1) and is_word(wanted, at + 1)
        return unit == wanted[at] or (joins and unit in " -")

    folded = [unit[0] for unit in seen]
    for start in range(len(seen) - len(wanted) + 1):
        end = start + len(wanted)
        whole = not is_word(folded, start - 1) and not is_word(folded, end)
        if whole and all(same(at, unit) for at, unit in enumerate(folded[start:end])):
            yield seen[start][1], seen[end - 1][2]


def every_match(words, text, allow=()):
    covers = [span for phrase in allow for span in occurrences(phrase, text)]
    found = {span for word in words for span in occurrences(word, text)}
    return [span for span in found if not any(a <= span[0] and span[1] <= b for a, b in covers)]


def leftmost_longest(found):
    kept = []
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        if not kept or kept[-1][1] <= start:
            kept.append((start, end))
    return kept
