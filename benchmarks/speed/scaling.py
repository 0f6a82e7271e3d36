"""How the time grows with ten times the input, friendly or hostile.

python -m benchmarks.speed.scaling
"""

import toxcls
from benchmarks.common import print_table, processor, race
from training.data import LISTS, news

SIZE = 200_000


def cases():
    french, chinese = (toxcls.load("etox", lang=code, lists=LISTS) for code in ("fr", "zh"))
    made_up = toxcls.load("etox", words=["frak", "a " * 400 + "b", "笨蛋"], allow=["frak street"])
    disguised = toxcls.load("etox", words=["frak", "a" * 60], look_alikes=True)
    yield "news, one line", french, " ".join(news("fra_Latn"))
    yield "news, many lines", french, "\n".join(news("fra_Latn"))
    yield "Chinese news, one line", chinese, "".join(news("zho_Hans"))
    yield "nothing but matches", made_up, "frak "
    yield "nothing but allowed phrases", made_up, "frak street "
    yield "nothing but doubtful matches", made_up, "笨蛋"
    yield "a long entry, always nearly matched", made_up, "a "
    yield "endless marks and invisibles", made_up, "\u0301\u200b"
    yield "look-alikes, stretched", disguised, "a4@а"
    yield "colour codes, to the classifier", toxcls.load("compiled"), "&ca||"
    yield "fillers, to the classifier", toxcls.load("compiled"), "笨1"
    yield "empty lines", french, "\n"


if __name__ == "__main__":
    print(processor(), "\n")
    rows = []
    for name, scorer, unit in cases():
        small = (unit * (SIZE // len(unit) + 1))[:SIZE]
        texts = {size: (small * size).split("\n") for size in (1, 10)}
        times = race({size: lambda s=scorer, lines=lines: s.score(lines) for size, lines in texts.items()}, rounds=5)
        rows.append([name, f"{times[10] / SIZE / 10 * 1e9:.1f}", f"{times[10] / times[1]:.1f}"])
    print_table(["Input", "ns a character", "Time for 10 times the input"], rows)
