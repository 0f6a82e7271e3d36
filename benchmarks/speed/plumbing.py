"""The plumbing that is written here, beside the library call that could take its place.

python -m benchmarks.speed.plumbing
"""

import toxcls
from benchmarks.common import print_table, processor, race
from toxcls._native import line_edges
from training.data import LISTS, news


def scanning():
    """From a block of bytes to a score for each line."""
    for code in "fra_Latn", "rus_Cyrl", "zho_Hans":
        scorer, data = toxcls.load("etox", lang=code, lists=LISTS), "".join(f"{line}\n" for line in news(code)).encode()
        times = race(
            {
                "ours": lambda s=scorer, d=data: s.score_utf8(d, line_edges(d, "\n")),
                "Python's decoder": lambda s=scorer, d=data: s.score(d.decode().split("\n")),
            }
        )
        yield from beside(f"UTF-8, {code}", times)


def beside(job, times):
    for name, time in times.items():
        yield [job, name, f"{time * 1e6:.1f}", f"{time / times['ours']:.2f}"]


if __name__ == "__main__":
    print(processor(), "\n")
    print_table(["Job", "Done by", "µs", "÷ ours"], scanning())
