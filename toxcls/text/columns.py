"""Reads an Arrow, pandas or Polars string column in place."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_column(texts: object) -> bool:
    dtype = getattr(texts, "dtype", None)
    in_pandas_objects = "python" in str(getattr(dtype, "storage", "")) or getattr(dtype, "name", None) == "object"
    return not in_pandas_objects and (hasattr(texts, "__arrow_c_stream__") or hasattr(texts, "__arrow_c_array__"))


def as_utf8(texts: list[str]) -> tuple[bytes, NDArray[np.int64]]:
    """As `score_utf8` takes them."""
    if all(map(str.isascii, texts)):  # several times as quick
        data, sizes = "".join(texts).encode(), list(map(len, texts))
    else:
        rows = [text.encode(errors="replace") for text in texts]
        data, sizes = b"".join(rows), list(map(len, rows))
    return data, np.array([0, *sizes], np.int64).cumsum()


def score_column(
    column: Any, score_utf8: Callable[[Any, NDArray[np.int64]], NDArray[np.float32]]
) -> NDArray[np.float32]:
    """`score_utf8` is given each chunk's bytes, and the edges of its texts in them."""
    import pyarrow as pa

    whole = pa.chunked_array(column if hasattr(column, "__arrow_c_stream__") else [pa.array(column)])
    kind = whole.type.value_type if pa.types.is_dictionary(whole.type) else whole.type
    if len(whole) and str(kind) not in ("string", "large_string", "string_view"):
        raise TypeError(f"every text must be a str, not {kind}")
    if whole.null_count:
        raise TypeError('every text must be a str, and the column has missing values; fill them with ""')
    scores = [np.empty(0, np.float32)]
    for chunk in filter(len, whole.chunks):
        strings = chunk.cast(pa.large_string())
        _, edges, data = strings.buffers()
        scores.append(score_utf8(data or b"", np.frombuffer(edges, np.int64, len(strings) + 1, 8 * strings.offset)))
    return np.concatenate(scores)
