"""Splits a text into sentences."""


def split_sentences(text: str, language: str) -> list[str]:
    """The parts add up to the text. `language` is a short code, such as `fr`."""
    import sentencex

    parts = list(sentencex.segment(language, text))
    return parts if "".join(parts) == text else [text]
