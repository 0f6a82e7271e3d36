from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

UNICODE_VERSION: str

def is_blank(text: str, /) -> bool: ...
def line_edges(data: bytes, newline: str, /) -> NDArray[np.int64]: ...
def linear(
    inputs: NDArray[np.float32],
    weights: NDArray[np.float32 | np.int16 | np.int8],
    terms: NDArray[np.float32],
    outputs: NDArray[np.float32],
    gelu: bool,
    instructions: str,
    threads: int,
) -> None:
    """Fills `outputs`. The rows of `terms` are each column's scale, sum and bias."""

def script_of(text: str, /) -> str | None:
    """That of its first letter."""

class Scripts:
    def __init__(self, names: Sequence[str], /) -> None: ...
    def foreign(self, texts: list[str], /) -> list[int]:
        """The places of those that are mostly in other scripts."""

class Tally:
    def __init__(self, scripts: Scripts, /) -> None: ...
    def add(self, chunk: str, /) -> None: ...
    @property
    def foreign_script(self) -> str | None:
        """That of the longest foreign word, if the text so far is mostly in other scripts."""

class Matcher:
    def __init__(
        self,
        entries: list[str],
        weights: Sequence[float],  # 0 marks an allowed phrase
        turkic: Sequence[bool],
        look_alikes: bool,
        segmenter: Callable[[str, NDArray[np.int64]], NDArray[np.bool_]],
        /,
        *,
        most_table_bytes: int = ...,  # for each scanning thread
        english: bool = False,
        wildcards: bool = False,
    ) -> None: ...
    @property
    def restarts(self) -> int:
        """How often a table grew past `most_table_bytes` and was started again."""

    def score(self, texts: list[str], begin: int, scores: NDArray[np.float32]) -> None:
        """Fills `scores` for texts[begin : begin + len(scores)]."""

    def score_utf8(
        self,
        data: object,
        edges: NDArray[np.int64],
        scores: NDArray[np.float32],
        scripts: Scripts | None,
        foreign: NDArray[np.bool_],
    ) -> None:
        """Text i is the bytes data[edges[i] : edges[i + 1]]. Raises UnicodeError if one is not UTF-8."""

    def find(self, texts: list[str], begin: int, end: int, /) -> list[tuple[int, int, int, int]]:
        """The matches in texts[begin:end], as (text, entry, start, end)."""

    def follow(self, follower: Follower, chunk: str, is_last: bool, /) -> tuple[int, list[tuple[int, int, int]]]:
        """Where later matches may start, and the matches that the chunk made certain, as (entry, start, end)."""

class Follower:
    def __init__(self, matcher: Matcher, /) -> None: ...

class Steps:
    def __init__(
        self,
        matcher: Matcher,
        pieces: Sequence[bytes],
        size: int,
        fallback_ids: Sequence[int],
        end_ids: Sequence[int],
        threshold: float,
        /,
        *,
        most_table_bytes: int = ...,
    ) -> None: ...
    @property
    def restarts(self) -> int:
        """How often the table grew past `most_table_bytes` and was started again. States stay valid."""

    def start(
        self, count: int, prompts: Sequence[ArrayLike] | NDArray[np.int64] | None = None
    ) -> NDArray[np.int64]: ...
    def score(self, states: ArrayLike, candidates: ArrayLike) -> NDArray[np.float32]: ...
    def advance(self, states: ArrayLike, tokens: ArrayLike) -> NDArray[np.int64]: ...
    def banned(self, states: ArrayLike) -> NDArray[np.bool_]: ...
    def banned_packed(self, states: ArrayLike, *, as_last: bool = False) -> NDArray[np.uint8]: ...
    def makes_final(self, states: ArrayLike, candidates: ArrayLike, /) -> NDArray[np.bool_]: ...

def instruction_sets() -> list[str]:
    """Those that this processor has, the best first."""

def piece_key(piece: str, /) -> int: ...

class PieceTable:
    def __init__(self, entries: NDArray[np.uint64], rows: int, keeps_accents: bool, /) -> None: ...
    def words_of(self, text: str, /) -> list[str]: ...
    def pieces_of(self, text: str, /) -> NDArray[np.uint32]:
        """Each is a row's number times four, plus one at the end of a word and two at the start of a sentence."""

class Classifier:
    def __init__(
        self,
        table: PieceTable,
        rows: NDArray[np.int8],
        recurrent: NDArray[np.int8],
        verdict: NDArray[np.int8],
        bias: NDArray[np.int32],
        discounts: Sequence[int],
        counted: int,  # a bit for each output that counts toward the score
        foreign: int,
        doubt: int,
        instructions: str,
    ) -> None: ...
    def score(self, texts: list[str], begin: int, chances: NDArray[np.float32]) -> None:
        """Fills each row with a text's score, 1 if it is mostly in other languages, and then its first outputs."""

    def score_utf8(
        self,
        data: object,
        edges: NDArray[np.int64],
        chances: NDArray[np.float32],
        scripts: Scripts | None,
        foreign: NDArray[np.bool_],
    ) -> None: ...

class Tracer:
    settled: int
    sentence_start: int
    doubt: float
    is_foreign: bool

    def __init__(self, classifier: Classifier, threshold: float) -> None: ...
    def read(self, chunk: str, is_last: bool, /) -> list[tuple[int, float, list[tuple[int, int]]]]:
        """The start, the score and the doubtful words of each toxic sentence that the chunk finished."""

class TokenTexts:
    def __init__(self, texts: Sequence[bytes], table: PieceTable) -> None: ...

class Hypotheses:
    def __init__(self, classifier: Classifier, tokens: TokenTexts, size: int, threshold: float) -> None: ...
    def start(
        self, count: int, prompts: Sequence[ArrayLike] | NDArray[np.int64] | None = None
    ) -> NDArray[np.int64]: ...
    def score(self, states: ArrayLike, candidates: ArrayLike) -> NDArray[np.float32]: ...
    def advance(self, states: ArrayLike, tokens: ArrayLike) -> NDArray[np.int64]: ...

def candidates(
    logits: NDArray[np.float32], count: int, end: int, /
) -> tuple[NDArray[np.int64], NDArray[np.float32]]: ...
def bits_at(bits: NDArray[np.uint8], tokens: NDArray[np.int64], /) -> NDArray[np.bool_]: ...

class Buffers:
    def lowered(
        self,
        logits: NDArray[np.float32],
        bans: NDArray[np.uint8],
        amount: float,
        tokens: NDArray[np.int64],
        values: NDArray[np.float32],
        /,
    ) -> NDArray[np.float32]: ...

class Speller:
    def __init__(self, texts: Sequence[bytes], rude_words: str, /) -> None: ...

class Rows:
    """csrc/decoding/rows.h describes the calls."""

    def __init__(self, speller: Speller, end_ids: Sequence[int], penalty: float) -> None: ...
    def follow(
        self, ids: NDArray[np.int64], tokens: NDArray[np.int64], values: NDArray[np.float32], /
    ) -> NDArray[np.int64] | None: ...
    def prompts(self) -> tuple[list[str], NDArray[np.int64]]: ...
    def look_ahead(self, toxic: NDArray[np.bool_], /) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
    def judge(self, toxic_ways: NDArray[np.bool_], /) -> NDArray[np.int8]: ...
    def choose(
        self, listed: NDArray[np.bool_], refused: NDArray[np.bool_], losses: NDArray[np.float32], /
    ) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.bool_]]: ...
    def outcomes(self, output: NDArray[np.int64], /) -> NDArray[np.bool_]: ...
