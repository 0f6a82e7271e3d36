"""Untrained models of the real classes, with the real tokenizer classes, small enough to decode at once."""

import io
import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import sentencepiece
import torch
import transformers as hf

from resetox.models.seq2seq import Seq2Seq

SENTENCES = [
    "the cat sat on the mat .",
    "a big frak ran over the hill and far away from the town .",
    "hello",
    "she sells sea shells , and he buys them all .",
    "le chat dort sur le tapis , quel frak !",
]
SIZES = {
    "d_model": 32,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 32,
    "decoder_ffn_dim": 32,
    "max_position_embeddings": 64,
    "tie_word_embeddings": False,
    "scale_embedding": False,
    "init_std": 0.4,  # so that the output depends on the source
}
_scratch = TemporaryDirectory()


@cache
def _pieces():
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES * 20),
        model_writer=model,
        vocab_size=60,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    file = Path(_scratch.name, "pieces.model")
    file.write_bytes(model.getvalue())
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(file))
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *map(pieces.id_to_piece, range(3, len(pieces)))]
    return str(file), tokens


def _vocabulary_file(name, *extra):
    file, tokens = Path(_scratch.name, name), [f"{each}'" if each in extra else each for each in _pieces()[1]]
    file.write_text(json.dumps({token: number for number, token in enumerate([*tokens, *extra])}))
    return str(file)


def _network(model_class, tokenizer, seed=1, **config):
    torch.manual_seed(seed)
    ids = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
    size = max(tokenizer.get_vocab().values()) + 1
    network = model_class(model_class.config_class(**SIZES | ids | {"vocab_size": size} | config)).eval()
    # An untrained model would never stop, and would write little but language tags.
    bias = torch.zeros(network.config.vocab_size)
    bias[len(_pieces()[1]) :], bias[[0, 1, 3]], bias[2] = -20, -20, 1
    network.lm_head.register_forward_hook(lambda _, __, logits: logits + bias.to(logits.device))
    return network


def nllb():
    tokens = _pieces()[1] + sorted(set("".join(SENTENCES).replace(" ", "▁")) - set(_pieces()[1]))
    tokenizer = hf.NllbTokenizer(vocab={token: number for number, token in enumerate(tokens)}, merges=[])
    tokenizer.src_lang = "eng_Latn"
    first = tokenizer.convert_tokens_to_ids("fra_Latn")
    return _network(hf.M2M100ForConditionalGeneration, tokenizer, seed=2), tokenizer, {"forced_bos_token_id": first}


def m2m100():
    tokenizer = hf.M2M100Tokenizer(_vocabulary_file("m2m.json"), _pieces()[0], src_lang="en")
    size = tokenizer.vocab_size + len(tokenizer.lang_code_to_id) + tokenizer.num_madeup_words
    network = _network(hf.M2M100ForConditionalGeneration, tokenizer, vocab_size=size)
    return network, tokenizer, {"forced_bos_token_id": tokenizer.get_lang_id("fr")}


def mbart():
    tokenizer = hf.MBartTokenizer(vocab=[(token, -1.0) for token in _pieces()[1]], src_lang="en_XX")
    start = tokenizer.convert_tokens_to_ids("fr_XX")
    return _network(hf.MBartForConditionalGeneration, tokenizer), tokenizer, {"decoder_start_token_id": start}


def mbart50():
    pieces = ["<unk>", "<s>", "</s>", *_pieces()[1][4:]]  # in SentencePiece's order, which it changes to fairseq's
    tokenizer = hf.MBart50Tokenizer(vocab=[(token, -1.0) for token in pieces], src_lang="en_XX")
    first = tokenizer.convert_tokens_to_ids("fr_XX")
    return _network(hf.MBartForConditionalGeneration, tokenizer), tokenizer, {"forced_bos_token_id": first}


def marian_tokenizer(*extra, source_lang="en", target_lang="fr", separate_vocabs=False):
    model, vocabulary = _pieces()[0], _vocabulary_file("marian.json", *extra)
    targets = _vocabulary_file("targets.json") if separate_vocabs else None
    return hf.MarianTokenizer(
        model, model, vocabulary, targets, source_lang, target_lang, separate_vocabs=separate_vocabs
    )


def marian():
    tokenizer = marian_tokenizer()
    network = _network(hf.MarianMTModel, tokenizer, decoder_start_token_id=1, forced_eos_token_id=2)
    network.generation_config.update(bad_words_ids=[[1]], renormalize_logits=True)  # as the published ones have
    return network, tokenizer, {}


def madlad(tags=("<2de>", "<2fr>")):
    """A T5 with an output layer of its own, whose tags are plain pieces of its vocabulary."""
    pieces = ["<unk>", "<s>", "</s>", "▁", *(token for token in _pieces()[1][4:] if token != "▁"), *tags]
    vocabulary = [(token, -1.0) for token in pieces]
    # T5Tokenizer takes the third piece for the unknown one, which no test here meets.
    tokenizer = hf.T5Tokenizer(vocab=vocabulary, pad_token="<s>", extra_ids=0)
    torch.manual_seed(1)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 2, "num_heads": 2, "vocab_size": len(pieces)}
    ids = {"decoder_start_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = hf.T5Config(**sizes, **ids, feed_forward_proj="gated-gelu", tie_word_embeddings=False)
    network = hf.T5ForConditionalGeneration(config).eval()
    network.lm_head.weight = torch.nn.Parameter(torch.randn(len(pieces), 32) * 0.3)
    return network, tokenizer, {}


def multilingual_marian():
    """As in the published ones, the last token pads, and starts the decoder with an embedding of zeros."""
    tokenizer = marian_tokenizer(">>deu<<", ">>fra<<", "<pad>", target_lang="mul")
    pad = tokenizer.pad_token_id
    network = _network(hf.MarianMTModel, tokenizer, pad_token_id=pad, decoder_start_token_id=pad)
    network.generation_config.update(bad_words_ids=[[pad]])
    return network, tokenizer, {}


FAMILIES = [nllb, m2m100, mbart, mbart50, marian]


def saved(network, tokenizer, folder):
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def taught(family, source, translations):
    """A model of the family that gives each of these translations as often as it is listed."""
    network, tokenizer, _ = family()
    network.lm_head._forward_hooks.clear()
    model = Seq2Seq(network, tokenizer, "eng_Latn", "fra_Latn", 60, None)
    rows = [torch.tensor([*model.opening_tokens, *model.target_tokens(text), 2]) for text in translations]
    targets = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-100)
    inputs = {
        "input_ids": torch.tensor(model.tokenize([source]) * len(rows)),
        "decoder_input_ids": targets[:, :-1].clamp(min=0),
    }
    optimiser = torch.optim.Adam(network.parameters(), 0.004)
    # It must settle on any processor, whose rounding sends training down another path.
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.1, 300)
    for _ in range(300):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(**inputs).logits.transpose(1, 2), targets[:, 1:]).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
    return network, tokenizer
