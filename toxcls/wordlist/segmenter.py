"""Decides the word boundaries that spelling does not show. The matcher asks only around raw hits."""

import re
import unicodedata
from functools import cache
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

# Korean puts spaces between words, but writes the plural, particles and copula on to the noun.
_HANGUL = re.compile("[\u1100-\u11ff\uac00-\ud7a3]")
_PLURAL = "들"
_PARTICLES = "이 가 을 를 의 에 에게 에서 한테 께 와 과 랑 이랑 하고 로 으로 보다 처럼 같이 같은 까지 부터 마저 조차"
_ENDINGS = "은 는 도 만 아 야 이야 이다 다 이네 네 이냐 냐 이지 이고 이라고 라고 이란 란 입니다 이에요 예요 이었다 였다"


def are_boundaries(context: str, positions: NDArray[np.int64]) -> NDArray[np.bool_]:
    """`context` has no character outside the BMP, so ICU's UTF-16 offsets are Python's too."""
    from icu4py.breakers import WordBreaker

    boundary = np.zeros(len(context) + 1, np.bool_)
    boundary[np.fromiter(map(itemgetter(1), WordBreaker(context, "und").segments()), np.intp)] = True
    answers: NDArray[np.bool_] = boundary[positions]
    if _HANGUL.search(context):
        for at in np.flatnonzero(~answers).tolist():
            answers[at] = _korean_suffix().match(context, positions[at]) is not None
    return answers


@cache
def _korean_suffix() -> re.Pattern[str]:
    slots = (f"(?:{'|'.join(words.split())})?" for words in (_PLURAL, _PARTICLES, _ENDINGS))
    composed = "".join(slots)
    return re.compile(rf"(?=\w)(?:{composed}|{unicodedata.normalize('NFD', composed)})(?!\w)")
