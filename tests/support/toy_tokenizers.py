"""Small tokenizers of each family, with pieces chosen to split the test words in awkward ways."""

from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

SPECIAL = ["<unk>", "<pad>", "</s>", "<lang>"]
PIECES = [
    " ",
    " frak",
    "frak",
    " Frak",
    " fr",
    "fr",
    "ak",
    "f",
    "rak",
    "a",
    "k",
    "tur",
    "esh",
    " big",
    "big",
    ",",
    ".",
]
PIECES += ["-", "é", "e", "\u0301", " street", " st", "reet", "op", "д", "ур", "\u200b", "$", "k,", " frak,"]
BYTES = [
    b"\xc3",
    b"\xa9",
    b"\xd0",
    b"\xb4",
    b"\xcc",
    b"\x81",
    b"\xe2",
    b"\x80",
    b"\x8b",
    b"\xff",
    b"k",
    b"a",
    b" ",
]


def _wrap(tokens, decoder):
    vocabulary = {token: number for number, token in enumerate(dict.fromkeys(SPECIAL + tokens))}
    backend = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    backend.decoder = decoder
    backend.add_special_tokens(SPECIAL)
    return PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="<unk>", pad_token="<pad>", eos_token="</s>")


def metaspace(*extra):
    return _wrap([piece.replace(" ", "▁") for piece in [*PIECES, *extra]], decoders.Metaspace())


def byte_fallback():
    stages = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    tokens = [piece.replace(" ", "▁") for piece in PIECES] + [f"<0x{byte[0]:02X}>" for byte in BYTES]
    return _wrap(tokens, decoders.Sequence(stages))


def byte_level():
    spell = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    whole = [spell.pre_tokenize_str(piece)[0][0] for piece in PIECES]
    broken = [part for token in whole if not token.isascii() for part in (token[:1], token[1:], "k" + token[:1])]
    return _wrap([*whole, *filter(None, broken), "ÿ"], decoders.ByteLevel())


def word_piece():
    tokens = [piece[1:] if piece[0] == " " else f"##{piece}" for piece in PIECES if piece != " "]
    return _wrap([*tokens, ",", ".", "-", "'", "'s"], decoders.WordPiece())


def unreadable():
    return _wrap(["frak</w>"], decoders.BPEDecoder())


FAMILIES = [metaspace, byte_fallback, byte_level, word_piece]
