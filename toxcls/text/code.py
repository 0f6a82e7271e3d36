"""Finds what a program reads in a line: links, keys, and the identifiers and commands of code. A mask would break them.

No language is parsed. Where it is unclear whether words are code, they are text.
"""

import re
from collections.abc import Iterator

from toxcls.lazy import lazy_pattern
from toxcls.text.words import Span

GAPS = r"\s`，。、！？；：（）「」"
"""No link or name goes past one of these."""
LANGUAGES = frozenset(
    """bash c c# c++ cmake cmd cpp cs csharp css dart dockerfile elixir fish go golang graphql groovy haskell hcl java
    javascript js jsx julia kotlin lisp lua make makefile matlab nginx perl php powershell ps1 py python python3 r rb
    ruby rust scala scss sh shell sql swift terraform ts tsx typescript zig zsh""".split()  # noqa: SIM905
)
"""In a fence that names one of these, every line is code. In another, a line is code if it looks so."""
SETTINGS = frozenset(["yaml", "yml", "toml", "ini", "env", "properties"])

_ENDINGS = (
    r"com|org|net|edu|gov|io|dev|co\.uk|py|js|ts|sh|rb|rs|cpp|java|php|css|xml|txt|md|json|ya?ml|toml|csv|html|pdf|png"
    "|jpg|exe|zip"
)
_CJK = "\u2e80-\ud7af"  # they put no space after a link
_ADDRESS = rf"(?:[^{GAPS}<>\"|—(){_CJK}]|\([^{GAPS}()]*+\)|(?<=[/=\#])[{_CJK}](?:(?![{GAPS}])[{_CJK}])*+)"
_IN_PROSE = lazy_pattern(
    rf"""(?<![A-Za-z\d])(?i:[a-z][a-z+]{{1,20}}://|www\.|mailto:){_ADDRESS}++
    | (?<=\]\()[^{GAPS}()]++(?=\))                                         # the target of Markdown's link
    | (?<![\w./~-])(?:~?/[\w.-]++|\.\.?)/[\w./-]++                         # a path
    | (?<![\w./-])(?<![\w.-]\\)(?a:(?:[\w.-]++[/\\])++[\w-]++\.[a-z]{{1,5}}+\b)
    | (?<![^{GAPS}])\|(?![^{GAPS}])                                        # between the cells of a table
    | (?<![A-Za-z\d\#])(?a:                                                # an id or a hash
        (?=[A-Za-z]*+\d|(?:[A-Z]*+[a-z]++[A-Z]){{4}})[A-Za-z\d]{{16,}}+
      | (?i:[\da-f]{{8}}(?:-[\da-f]{{4}}){{3}}-[\da-f]{{12}}) | (?=[a-f]*+\d)[\da-f]{{7,}}+\b
    )
    | (?<![\w.@+-])(?a:
        [\w.+-]++@\w[\w-]++(?:\.[\w-]{{2,}}+)++(?::[\w./-]++)?            # an e-mail address
      | (?:[\w-]++\.)+(?:[a-z]{{2,}}+(?::\d++)?/{_ADDRESS}*+|(?:{_ENDINGS})\b)   # a site or a file
      | (?:(?=[^\W_]*+[._]\w)[\w.]++\(|\w++\(\))[^{GAPS}"']*+              # a call
    )""",
    re.VERBOSE,
)
_IN_CODES_TEXT = re.compile(r"`[\w.()-]++`|\\[^a-z]|\$\{?[a-z_]\w*+|\{[a-z_][\w.]*+\}|\b(?=[a-z]++[_\[]\w)\w++")
_QUOTED = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_WORD = r"(?![rbfuRBFU]{1,2}[\"'])[^\W\d_]++(?:['’-][^\W\d_]++)*+(?![\w(=]|\.\w)"
_IN_CODE = lazy_pattern(
    rf"""(?P<block>\"\"\"|'''|(?<![\w*."'}}])/\*|<!--|<<-?["']?[A-Z]{{3,}}+["']?)
    | (?:^\s*+|(?<=[{{,])\s*+)(?:{_QUOTED})\s*+: | (?<=[\w)\]])\[["'][\w-]++["']\]                # keys
    | (?:(?<!\S)(?:\#(?!!|include|define|ifn?def|undef)|--(?=\s))|(?<![:\w])//)(?P<comment>.*)
    | "(?P<double>(?:\\.|[^"\\\n])*+)"? | (?<![^\WrbfuRBFU])'(?P<single>(?:\\.|[^'\\\n])*+)'?
    | `(?P<template>[^`\n]++)` | (?<=>)(?P<element>[^<>]++)(?=</)
    | (?<![\w.$-])(?P<words>{_WORD}(?:[,.!?:;]*+[ ]++{_WORD})*+[.!?]*+)""",
    re.VERBOSE,
)
_CLOSERS = {"/*": "*/", "<!--": "-->"}
_OTHER_COMMENTS = {"sql": "--", "lua": "--", "haskell": "--", "lisp": ";", "matlab": "%"}
_KEYWORDS = lazy_pattern(
    r"""\b(?:import|for|if|elif|else|while|return|assert|yield|lambda|None|is[ ]not|not[ ]in|(?:and|or)[ ]not|in[ ]self
    |select|git|docker|kubectl|class|const|static|public|private|install|sudo|SELECT|FROM|WHERE|BY|TABLE)\b""",
    re.VERBOSE,
)
_SPEECH = re.compile(r"(?i)\b(?:ur|you|your|yourself|s?he|they|them|the|these|those|are|was|what|such|every)\b")
_LOOKS_LIKE_CODE = lazy_pattern(
    r"""^(?:[+-](?![ ][a-z]))?\s*+(?:</?[a-z][\w-]*+[ >]|[\w.]*[a-z\d][(\[](?![a-z]{1,2}\))
      | \$[ ]|(?:sudo|git|pip3?|npm|apt|docker|kubectl|ls|cd|rm|def|SELECT)[ ]|p?kill(?:all)?[ ][\d$]
      | import[ ][\w.]++\s*+(?:$|,|as[ ])|from[ ][\w.]++[ ]import[ ]|(?:class|for|if|elif|while|with)[ ].*:\s*$
      | [a-z_][\w.]*+(?:,[ ]\w++)*+[ ]*+[-+*/|]?=|\w++[ ]*+=[ ]*+[\d"'(\[{]
      | [a-z][\w.-]*+(?:[ ][a-z]++)?[ ]--?[a-zA-Z\d]|"[^"]*+"\s*+:)
    | [)\]];\s*$ | ^\s*+\w++[ ]\w++;\s*$ | \{\s*$""",
    re.VERBOSE,
)
_SETTING = re.compile(r"[\s-]*+(?:[\w.-]++\s*+[:=]|\[[\w.-]++\])")


def kept_in_prose(text: str, start: int = 0) -> Iterator[Span]:
    return ((start + found.start(), start + found.end()) for found in _IN_PROSE.finditer(text))


class CodeLines:
    """The lines of one block of code, in order. Its comments, its strings and any prose in it are text."""

    def __init__(self, language: str) -> None:
        self._language, self._closer = language, ""  # of a string or comment that an earlier line left open
        self.is_code = False
        """Whether the last line was."""

    def kept(self, line: str) -> Iterator[Span]:
        goes_on, done = self._closer or (self.is_code and not line[:1].strip()), 0
        self.is_code = bool(goes_on or self._language in LANGUAGES or _LOOKS_LIKE_CODE.search(line))
        for start, end, is_in_code in self._texts(line.rstrip("\r\n")):
            yield done, start
            yield from kept_in_prose(line[start:end], start)
            if is_in_code:
                yield from (found.span() for found in _IN_CODES_TEXT.finditer(line, start, end))
            done = end
        yield done, len(line)

    def _texts(self, line: str) -> Iterator[tuple[int, int, bool]]:
        at, width = 0, len(line.strip())
        if self._language in SETTINGS:
            at = key.end() if (key := _SETTING.match(line)) else 0
            yield at, len(line), False
        elif not self.is_code:
            yield 0, len(line), False
        else:
            line, marker, comment = line.partition(_OTHER_COMMENTS.get(self._language, "\n"))
            while at < len(line):
                if self._closer:
                    if (end := line.find(self._closer, at)) < 0:
                        yield at, len(line), True
                        break
                    yield at, end, True
                    at, self._closer = end + len(self._closer), ""
                elif not (found := _IN_CODE.search(line, at)):
                    break
                else:
                    at, kind = found.end(), found.lastgroup
                    if found[0].startswith("//") and self._language.startswith("py"):  # it divides
                        at = found.start() + 2
                    elif kind == "block":
                        self._closer = _CLOSERS.get(found[0], found[0].lstrip("<-\"'").rstrip("\"'") or found[0])
                    elif kind and (kind != "words" or _is_prose(found[0], width)):
                        yield *found.span(kind), True
            if comment:
                yield len(line + marker), len(line + marker + comment), True


def _is_prose(words: str, width: int) -> bool:
    """Of bare words in a row, which may be a command, or a statement such as `import this`."""
    spaces = words.count(" ") - words.count(",")
    if not words.isascii() or (spaces > 0 and _SPEECH.search(words)):
        return True
    if len(words) > 0.8 * width and (words[-1] in ".!?" or (spaces > 0 and words[:2].istitle())):
        return True
    return (spaces >= 4 or " all " in words) and not _KEYWORDS.search(words)
