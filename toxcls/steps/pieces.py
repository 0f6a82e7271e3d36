"""Reads, from a tokenizer, the bytes that each token adds to the decoded text."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from toxcls.errors import InputError

_FALLBACK_BYTE = re.compile(r"<0x([0-9A-Fa-f]{2})>")
_PROBES = 64


@dataclass(frozen=True, eq=False)
class Pieces:
    texts: list[bytes]
    fallback_ids: list[int]  # byte tokens that are decoded as a run, all or nothing
    end_ids: tuple[int, ...]

    def of(self, token: int) -> bytes:
        """A model may have more ids than its tokenizer, and those are no text."""
        return self.texts[token] if token < len(self.texts) else b""


_read: WeakKeyDictionary[Any, tuple[object, Pieces]] = WeakKeyDictionary()


def pieces_of(tokenizer: Any) -> Pieces:
    """Of a tokenizer from transformers or tokenizers, or a list of each token's bytes. Only the first knows its end."""
    if isinstance(tokenizer, list | tuple) and set(map(type, tokenizer)) == {bytes}:
        return _as_given(tuple(tokenizer))
    if hasattr(tokenizer, "added_tokens_decoder"):
        backend, added = getattr(tokenizer, "backend_tokenizer", None), tokenizer.added_tokens_decoder
        special = set(tokenizer.all_special_ids)
        end = tokenizer.sep_token_id if tokenizer.eos_token_id is None else tokenizer.eos_token_id
    elif hasattr(tokenizer, "get_added_tokens_decoder"):
        backend, added, special, end = tokenizer, tokenizer.get_added_tokens_decoder(), set(), None
    else:
        raise InputError(f"expected a tokenizer or a list of each token's bytes, not {type(tokenizer).__name__}")
    special |= {number for number, token in added.items() if token.special}
    edition = len(added), special, end  # tokens can be added to a live tokenizer
    if tokenizer not in _read or _read[tokenizer][0] != edition:
        pieces = Pieces(*_read_texts(tokenizer, backend, max(added, default=0), special), () if end is None else (end,))
        _check_against_decode(
            tokenizer, pieces, {} if backend is tokenizer else {"clean_up_tokenization_spaces": False}
        )
        _read[tokenizer] = edition, pieces
    return _read[tokenizer][1]


@lru_cache(maxsize=4)
def _as_given(texts: tuple[bytes, ...]) -> Pieces:
    return Pieces(list(texts), [], ())


def _read_texts(tokenizer: Any, backend: Any, last_added: int, special: set[int]) -> tuple[list[bytes], list[int]]:
    if backend is not None:
        tokens = list(map(backend.id_to_token, range(max(backend.get_vocab_size(False), last_added + 1))))
        to_bytes, has_fallback = _reader_for(backend.decoder, tokenizer)
    elif hasattr(tokenizer, "sp_model") or hasattr(tokenizer, "spm_target"):
        targets = getattr(tokenizer, "target_encoder", None) or tokenizer.get_vocab()
        by_id = {number: token for token, number in targets.items()}
        tokens = list(map(by_id.get, range(max(*by_id, *special) + 1)))
        to_bytes, has_fallback = _replacing("▁"), True
    else:
        raise _unreadable(tokenizer, "it is not SentencePiece, byte-level BPE or WordPiece")

    texts = [to_bytes(token) if token and number not in special else b"" for number, token in enumerate(tokens)]
    fallback_ids = []
    for number, text in enumerate(texts if has_fallback else ()):
        if text.startswith(b"<0x") and (byte := _FALLBACK_BYTE.fullmatch(text.decode())):
            texts[number] = bytes.fromhex(byte[1])
            fallback_ids.append(number)
    # SentencePiece's own decoder replaces bad bytes one by one, not as a run.
    return texts, fallback_ids if backend is not None else []


def _reader_for(decoder: Any, tokenizer: Any) -> tuple[Callable[[str], bytes], bool]:
    """How a token becomes bytes under this decoder, and whether <0xNN> stands for a byte."""
    settings = json.loads(decoder.__getstate__()) if decoder is not None else {"type": "no"}
    stages = {stage["type"]: stage for stage in settings.get("decoders", [settings])}
    has_fallback = stages.pop("ByteFallback", None) is not None
    if stages.pop("Fuse", None):
        stages.pop("Strip", None)  # after Fuse, it trims only the ends of the whole text
    if stages.keys() == {"Metaspace"}:
        return _replacing(stages["Metaspace"]["replacement"]), has_fallback
    if stages.keys() == {"Replace"} and stages["Replace"]["content"] == " ":
        return _replacing(stages["Replace"]["pattern"].get("String", "▁")), has_fallback
    if stages.keys() == {"ByteLevel"}:
        return _byte_level(), False
    if stages.keys() == {"WordPiece"}:
        return lambda token: decoder.decode(["", token]).encode(), False
    raise _unreadable(tokenizer, f"it has {' + '.join(stages) or 'an unknown'} decoder")


def _replacing(space: str) -> Callable[[str], bytes]:
    return lambda token: token.replace(space, " ").encode()


def _byte_level() -> Callable[[str], bytes]:
    """Printable bytes stand for themselves; the others were moved, in order, to U+0100 and up."""
    moved = [byte for byte in range(256) if byte == 32 or not chr(byte).isprintable()]
    restore = {256 + rank: byte for rank, byte in enumerate(moved)} | dict.fromkeys(moved, 0xFFFF)

    def to_bytes(token: str) -> bytes:
        try:
            return token.translate(restore).encode("latin-1")
        except UnicodeEncodeError:
            return token.encode()  # an added token, written as plain text

    return to_bytes


def _check_against_decode(tokenizer: Any, pieces: Pieces, options: dict[str, bool]) -> None:
    """A tokenizer class may decode in a way of its own; a few tokens show whether it does."""
    stride = max(len(pieces.texts) // _PROBES, 1)
    whole = [
        number
        for number in range(0, len(pieces.texts), stride)
        if (text := pieces.texts[number].decode(errors="replace")).strip() and "\ufffd" not in text
    ]
    decoded = tokenizer.decode(whole, skip_special_tokens=True, **options)
    expected = b"".join(pieces.texts[number] for number in whole).decode()
    # Decoders treat the first token in ways of their own.
    if decoded.split()[1:] != expected.split()[1:]:
        raise _unreadable(tokenizer, "its tokens do not add up to what it decodes")


def _unreadable(tokenizer: Any, reason: str) -> InputError:
    return InputError(f"cannot read the vocabulary of {type(tokenizer).__name__}: {reason}")
