"""The peak memory of `score --censor` for each byte of a document, as docs/figures.md reports it.

python -m benchmarks.speed.document_memory [MEGABYTES [NAME...]]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE, TARGET = "The early train to the coast was late, number @.", "Le train pour la côte était en retard, numéro @."
TIMES = "00:00:01.000 --> 00:00:02.000"
FILES = {  # what opens it, what is repeated with a number for @, and what closes it
    "a.srt": ("", f"@\n{TIMES}\n{TARGET}\n\n", ""),
    "a.vtt": ("WEBVTT\n\n", f"{TIMES}\n<v Anna>{TARGET}\n\n", ""),
    "a.po": ("", f'#: a.py:@\nmsgid "{SOURCE}"\nmsgstr "{TARGET}"\n\n', ""),
    "a.xlf": (
        "<xliff><file><body>",
        f'<trans-unit id="@">\n <source>{SOURCE}</source>\n <target>{TARGET}</target>\n</trans-unit>\n',
        "</body></file></xliff>",
    ),
    "a.tmx": (
        "<tmx><body>",
        f'<tu>\n <tuv xml:lang="en"><seg>{SOURCE}</seg></tuv>\n <tuv xml:lang="fr"><seg>{TARGET}</seg></tuv>\n</tu>\n',
        "</body></tmx>",
    ),
    "fr.json": ("{", f'"key@": "{TARGET}",\n', '"a": "b"}'),
    "a.md": ("", f"{TARGET} Voir *ceci* et [cela](/a).\n\n", ""),
    "a.html": ("", f'<p>{TARGET} Voir <b>ceci</b> et <a href="/a">cela</a>.</p>\n', ""),
}
RUN = "import sys, toxcls.files; toxcls.files.score(sys.argv[1], censor=True, output=sys.argv[2], words=['frak'])"


def peak(path: Path, repeats: int) -> int:
    opening, part, closing = FILES[path.name]
    with path.open("w", encoding="utf-8") as file:
        file.write(opening)
        file.writelines(part.replace("@", str(number)) for number in range(repeats))
        file.write(closing)
    process = subprocess.Popen([sys.executable, "-c", RUN, path, path.with_stem(f"masked{repeats}")])
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    return usage.ru_maxrss * 1024


def main() -> None:
    size = int(float(sys.argv[1]) * 10**6) if sys.argv[1:] else 4_000_000
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[2:] or FILES:
            path = Path(folder, name)
            least, most = (peak(path, repeats) for repeats in (1, size // len(FILES[name][1].replace("@", "10000"))))
            print(f"{name}: {(most - least) / path.stat().st_size:.0f} bytes for each, {most / 10**6:.0f} MB in all")


if __name__ == "__main__":
    main()
