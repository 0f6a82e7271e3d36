"""The shipped classifier's pieces: LaBSE's, XLM-R's for scripts without spaces, and the words that both lack."""

import unicodedata
from collections import Counter

import numpy as np
import regex
import torch

from toxcls.compiled.pieces import UNKNOWN, is_unspaced
from toxcls.compiling.vocabulary import as_one_word, joins, pieces_of_base, principal_parts, table_of, whole_words
from toxcls.pretrained import Pretrained
from toxcls.text.scripts import script_of, scripts_of_languages
from training.classifier import vectors

MEANING, _LOOKS = 256, 48  # dimensions, from the whole encoder and from its input, which also tells the language
_LEAST_TEXTS, _SHORTEST_IN_A_COMPOUND = 4, 5


def choose(languages, texts, words, folder):
    """The pieces, how many of them come from a model, and their features. Each of `words` is a piece."""
    scripts, tokenizer = {None, *scripts_of_languages(languages)}, vectors.LABSE.tokenizer()

    def is_read(piece):
        return all(script_of(char) in scripts for char in piece)

    names = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    known = {
        piece: [min(ids, key=lambda token: not names[token].islower())]
        for piece, ids in pieces_of_base(tokenizer, True).items()
        if is_read(piece) and not is_unspaced(piece.strip()[0])
    }
    others = [
        *pieces_of_base(tokenizer, True),
        *pieces_of_base(Pretrained("FacebookAI/xlm-roberta-base").tokenizer(), True),
    ]
    unspaced = [piece for piece in dict.fromkeys(others) if is_read(piece) and is_unspaced(piece.strip()[0])]
    spelt = [unicodedata.normalize("NFC", piece) for piece in unspaced]
    known |= dict(zip(unspaced, tokenizer(spelt, add_special_tokens=False).input_ids, strict=True))
    meaning = principal_parts(torch.from_numpy(vectors.encoded(list(known.values()), folder)).float(), MEANING)
    looks = principal_parts(vectors.network()[0][[ids[0] for ids in known.values()]], _LOOKS)
    features = torch.nn.functional.pad(torch.cat([meaning, looks], 1), (0, 0, len(UNKNOWN), 0))

    base = [*UNKNOWN, *known]
    counts = Counter(word for text in texts for word in dict.fromkeys(whole_words(text)))
    own = [word for text in words for word in [as_one_word(text), *whole_words(text)] if word]
    emoji = regex.findall(r"\p{Extended_Pictographic}", "".join(map(chr, range(0x2600, 0x1FB00))))
    new = [f" {word}" for word in (*own, *emoji, *(word for word, count in counts.items() if count >= _LEAST_TEXTS))]
    new += [word for word in own if len(word) >= _SHORTEST_IN_A_COMPOUND and joins(word[0])]
    new = [piece for piece in dict.fromkeys(new) if piece not in known and is_read(piece)]
    table = table_of(base, True)
    parts = [table.pieces_of(piece).astype(np.int64) >> 2 for piece in new]
    starts = torch.tensor(np.cumsum([0, *map(len, parts[:-1])]))
    means = torch.nn.functional.embedding_bag(torch.from_numpy(np.concatenate(parts)), features, starts)
    return [*base, *new], len(base), torch.cat([features, means])
