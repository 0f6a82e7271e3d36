import base64
import gzip
import json
from itertools import pairwise
from pathlib import Path


def spans(scorer, text):
    [result] = scorer.analyze([text])
    assert scorer.score([text])[0] == result.score
    return [(match.start, match.end) for match in result.matches]


def rows_of(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_refused(done, *words, status=2):
    assert done.returncode == status, done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for word in words:
        assert word in done.stderr


def lines_of(path):
    return path.read_text("utf-8-sig").removesuffix("\n").split("\n")


def write_dictionary(folder, stem, *entries, packed=True):
    """In dictd's format. Each entry starts with its headword."""
    index, body = "", b""
    for entry in entries:
        numbers = [base64.b64encode(each.to_bytes(3)).decode() for each in (len(body), len(entry.encode()))]
        index += "\t".join([entry.split()[0], *numbers]) + "\n"
        body += entry.encode()
    (folder / (f"{stem}.dict.dz" if packed else f"{stem}.dict")).write_bytes(gzip.compress(body) if packed else body)
    (folder / f"{stem}.index").write_bytes(index.encode())
    return folder / f"{stem}.index"


def streamed(stream, text, cuts):
    """What each chunk released, and then `close`. `cuts` are offsets in any order, or the size of every chunk."""
    edges = sorted({0, len(text), *(range(0, len(text), cuts) if isinstance(cuts, int) else cuts)})
    return [*(stream.feed(text[start:end]) for start, end in pairwise(edges)), stream.close()]


def tree_of(folder, hidden=False):
    """Each file's bytes, by its path within the folder."""
    paths = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in paths.items() if hidden or not name.startswith((".", "_"))}


def disguises_of(word):
    """As players write it. Each is what stands before the word, the word, and what stands after it."""
    small = word.translate(str.maketrans("adfikort", "ᴀᴅꜰɪᴋᴏʀᴛ"))
    fancy = ["".join(chr(ord(a) + ord(letter) - ord("a")) for letter in word) for a in "🄰🅐🅰⒜🇦"]
    inside = [word[:2] + code + word[2:] for code in ("&4", "§c", "&4&l", "\x1b[1;31m", "\x1b[m\x1b[K")]
    alone = [small, small.replace("ꜰ", "ғ"), *fancy, "\u200b".join(fancy[-1]), " ".join(fancy[-1]), *inside]
    alone += [f"{word[:2]}||{word[2]}||{word[3:]}", "&e".join(word), "§x§f§f§0§0§a§a".join(word)]
    around = [("&c", ""), ("§c", "§r"), ("&4&l", "&r"), ("&#ff00aa", ""), ("||", "||"), ("\x1b[31m", "\x1b[0m")]
    return [*(("", each, "") for each in dict.fromkeys(alone)), *((before, word, after) for before, after in around)]
