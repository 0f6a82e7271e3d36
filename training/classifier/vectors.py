"""What LaBSE knows of each piece: its vector as a text of its own, which is alike across languages."""

import sqlite3
from contextlib import closing
from functools import cache

import numpy as np
import torch
from transformers import BertForSequenceClassification

from toxcls.neural.packed import PackedBert
from toxcls.pretrained import Pretrained
from toxcls.text.batches import batches

LABSE = Pretrained("sentence-transformers/LaBSE")


@cache
def network():
    whole = BertForSequenceClassification.from_pretrained(LABSE.name, revision=LABSE.folder.name).eval()
    whole.classifier = torch.nn.Identity()
    return whole.bert.embeddings.word_embeddings.weight.detach(), PackedBert(whole.requires_grad_(False), "int8")


@torch.inference_mode()
def encoded(sequences, folder):
    """[sequences, 768]. They take minutes, so they are kept in the folder."""
    keys, tokenizer = [" ".join(map(str, ids)) for ids in sequences], LABSE.tokenizer()
    with closing(sqlite3.connect(folder / "vectors", timeout=600)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        known = dict(store.execute("SELECT * FROM vectors"))
        new = {key: ids for key, ids in zip(keys, sequences, strict=True) if key not in known}
        for batch in batches(sorted(new, key=lambda key: len(new[key])), 128):
            framed = [torch.tensor([tokenizer.cls_token_id, *new[key], tokenizer.sep_token_id]) for key in batch]
            ids = torch.nn.utils.rnn.pad_sequence(framed, batch_first=True)
            found = [vector.tobytes() for vector in network()[1](ids, ids > 0).logits.half().numpy()]
            known.update(zip(batch, found, strict=True))
            with store:
                store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", zip(batch, found, strict=True))
    return np.frombuffer(bytearray().join(known[key] for key in keys), np.float16).reshape(len(keys), -1)
