"""The one exception of our own, and the checks at the door that both packages share."""

from collections.abc import Iterable


class InputError(ValueError):
    """A bad call or input. The message is one line, and says what to do."""


def as_list(texts: Iterable[str], name: str = "texts") -> list[str]:
    if isinstance(texts, str | bytes):
        raise TypeError(f"{name} must be a list of strings; for a single one, pass [text]")
    if hasattr(texts, "columns"):
        raise TypeError(f"{name} must be one column, not a whole table")
    if hasattr(texts, "to_pylist"):  # Arrow's own items are not strings
        return list(texts.to_pylist())
    return texts if isinstance(texts, list) else list(texts)


def as_texts(texts: Iterable[str]) -> list[str]:
    rows = as_list(texts)
    for text in rows:
        if not isinstance(text, str):
            raise TypeError(f"every text must be a str, not {type(text).__name__}")
    return rows


def check_threshold(threshold: float) -> float:
    if not 0 < threshold <= 1:
        raise InputError(f"the threshold must be above 0 and at most 1, not {threshold}")
    return float(threshold)


def check_vocab_size(size: int) -> int:
    if size < 1:
        raise InputError(f"vocab_size must be at least 1, not {size}")
    return size


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def is_valid_unicode(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def missing_extra(purpose: str, extra: str) -> InputError:
    return InputError(f"{purpose} needs the `{extra}` extra; in a checkout: pip install '.[{extra}]'")
