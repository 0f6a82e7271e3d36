"""How often a sentence of NTREX is wrongly cut, and how often the end of one is found.

python -m benchmarks.quality.sentences [show] [dev]

The figures are for the second half of the lines, or with `dev` for the first. Translators often made two sentences of
one line. sentences.tsv lists such lines of the second half, model-labelled. Any other line that is cut counts as
wrong, and `show` prints it.
"""

import re
import sys
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import sentencex

from benchmarks.common import print_table
from toxcls.text.languages import language_table, short_code
from toxcls.text.sentences import split_sentences
from training.data import DATA, lines_of, news

HALF, PARAGRAPH = 998, 5
# These need no reading: a mark that has no other use, outside any quotation, before more words.
PLAINLY_SEVERAL = re.compile(r"""^[^"'“”‘’「『(（]*(?:[。।။]|다\. )\s*[^\W\d]""")


def labelled_several():
    rows = (line.split("\t") for line in lines_of(Path(__file__).with_suffix(".tsv")))
    return {code: set(map(int, numbers.split())) for code, numbers in rows}


def cuts_in(parts):
    return set(accumulate(map(len, parts[:-1])))


def shown(parts):
    return " … ".join(f"{before[-25:]}¦{after[:20]}" for before, after in pairwise(parts))


def ends_found(split, lines, space):
    """When the lines are joined into paragraphs. Also the share of all cuts that are at a line's end."""
    paragraphs = [[line + space for line in lines[at : at + PARAGRAPH]] for at in range(0, len(lines), PARAGRAPH)]
    cuts = [(cuts_in(each), cuts_in(split("".join(each)))) for each in paragraphs]
    hits = sum(len(true & made) for true, made in cuts)
    return f"{hits / sum(len(true) for true, _ in cuts):.0%}", f"{hits / sum(len(made) for _, made in cuts):.0%}"


def figures(code, several):
    numbered = list(enumerate(map(str.strip, news(code)), 1))
    lines = dict(numbered[:HALF] if "dev" in sys.argv else numbered[HALF:])
    texts, space = list(lines.values()), "" if code[4:] in ("Hans", "Jpan") else " "
    ours, theirs = partial(split_sentences, language=short_code(code)), partial(sentencex.segment, short_code(code))
    single = {at: line for at, line in lines.items() if at not in several and not PLAINLY_SEVERAL.match(line)}
    wrong = {at: parts for at, line in single.items() if len(parts := ours(line)) > 1}
    if "show" in sys.argv:
        print(*(f"{code} {at} {shown(parts)}\n" for at, parts in wrong.items()), sep="", end="", file=sys.stderr)
    cut, cut_by_them = (sum(len(split(line)) > 1 for line in texts) for split in (ours, theirs))
    return (
        *(language_table()[code].name, cut, f"{len(wrong)} ({len(wrong) / len(single):.1%})"),
        *(*ends_found(ours, texts, space), cut_by_them, ends_found(theirs, texts, space)[0]),
    )


if __name__ == "__main__":
    several = labelled_several()
    codes = sorted(path.stem for path in (DATA / "ntrex").glob("*.txt"))
    header = "Language", "Lines cut", "Wrongly", "Ends found", "Cuts at an end", "sentencex cuts", "sentencex finds"
    print_table(header, [figures(code, several.get(code, ())) for code in codes])
