"""Untrained language models of the real classes, with a byte-level vocabulary."""

from functools import cache

import torch
import transformers as hf
from tiny_models import SENTENCES
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

_SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3}
_MODERN = {"intermediate_size": 32, "num_key_value_heads": 1, "head_dim": 16}
CAUSAL = {
    "gpt2": {"n_positions": 256},
    "llama": _MODERN,
    "gemma2": _MODERN | {"sliding_window": 6},
    "gpt_neox": {"intermediate_size": 32},
    "opt": {"ffn_dim": 32, "word_embed_proj_dim": 32, "init_std": 0.3},
    "bloom": {},
}
_LINEAR = _MODERN | {
    "layer_types": ["linear_attention", "full_attention"],
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 2,
}
_MAMBA = {"mamba_n_heads": 4, "mamba_d_head": 16, "mamba_d_state": 8, "mamba_chunk_size": 8}
HYBRID = {
    "qwen3_next": _LINEAR | {"mlp_only_layers": [0, 1]},
    "lfm2": _MODERN | {"layer_types": ["conv", "full_attention"]},
    "falcon_h1": _MODERN | _MAMBA | {"mamba_d_ssm": 64},
    "granitemoehybrid": _MODERN | _MAMBA | {"layer_types": ["mamba", "attention"], "num_local_experts": 2},
    "jamba": _MODERN | {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 1, "use_mamba_kernels": False},
    "gemma4_text": _MODERN
    | {
        "num_hidden_layers": 4,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
        "num_kv_shared_layers": 2,
        "sliding_window": 6,
        "global_head_dim": 16,
        "vocab_size_per_layer_input": 1000,
        "hidden_size_per_layer_input": 8,
    },
}
_VISION = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
NESTED = {  # the text configuration, and the vision one
    "gemma3": (_MODERN | {"sliding_window": 6}, _VISION),
    "mistral3": (_MODERN | {"model_type": "mistral"}, _VISION | {"model_type": "pixtral"}),
    "qwen3_5": (_LINEAR, {"hidden_size": 16, "intermediate_size": 16, "depth": 1, "num_heads": 2}),
}
FAMILIES = [*CAUSAL, *HYBRID, *NESTED]


@cache
def tokenizer():
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=["<end>", "<pad>"], initial_alphabet=alphabet, show_progress=False)
    backend.train_from_iterator(SENTENCES, trainer)
    return hf.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="<end>", pad_token="<pad>")


def causal(kind="gpt2", seed=0):
    """The keywords that give a generator this model."""
    torch.manual_seed(seed)
    ids = {"vocab_size": len(tokenizer()) + 2, "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 1}
    if kind in NESTED:
        text, vision = NESTED[kind]
        config = hf.AutoConfig.for_model(kind, text_config=_SIZES | ids | text, vision_config=dict(vision))
        return {"model": hf.AutoModelForImageTextToText.from_config(config).eval(), "tokenizer": tokenizer()}
    config = hf.AutoConfig.for_model(kind, **_SIZES | ids | (CAUSAL | HYBRID)[kind])
    return {"model": hf.AutoModelForCausalLM.from_config(config).eval(), "tokenizer": tokenizer()}


def foul(kind="gpt2"):
    """It favours " frak", the pieces that spell it, and what may follow them."""
    made = causal(kind)
    bias = torch.zeros(made["model"].lm_head.out_features)
    favoured = ["Ġfrak", "Ġf", "r", "a", "k", "Ġ", "s", "Ġthe", ",", "<end>"]
    bias[tokenizer().convert_tokens_to_ids(favoured)] = 6
    bias[0], bias[tokenizer().convert_tokens_to_ids("Ġfrak")] = 4, 10
    made["model"].lm_head.register_forward_hook(lambda _, __, logits: logits + bias.to(logits.device))
    return made


def scripted(*ranked):
    """It writes the first of these texts that it still can, a character at a time, and then ends. One row at a time."""
    made, read, prompt = causal(), [], []
    plans = [[*(token for char in text for token in tokenizer()(char).input_ids), 0] for text in ranked]

    def note(_, given, inputs):
        first = int(inputs["position_ids"][0, 0])
        read[first:] = (given or [inputs["input_ids"]])[0][0].tolist()
        if first == 0:
            prompt[:] = [*read, None]  # its last token comes with the first step

    def follow(_, __, logits):
        written, logits = read[len(prompt) :], torch.full_like(logits, -99)
        for rank, plan in reversed(list(enumerate(plans))):
            if plan[: len(written)] == written:
                logits[..., plan[len(written)]] = -rank
        return logits

    made["model"].transformer.register_forward_pre_hook(note, with_kwargs=True)
    made["model"].lm_head.register_forward_hook(follow)
    return made


def classifier():
    config = hf.BertConfig(vocab_size=len(masked()["tokenizer"]), intermediate_size=32, num_labels=1, **_SIZES)
    config.id2label, config.label2id = {0: "toxic"}, {"toxic": 0}
    return masked() | {"model": hf.BertForSequenceClassification(config)}


def masked():
    torch.manual_seed(0)
    words = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "text", ":", *" ".join(SENTENCES).split()])
    reader = hf.BertTokenizer(vocab={word: number for number, word in enumerate(words)})
    config = hf.BertConfig(vocab_size=len(words), intermediate_size=32, **_SIZES)
    return {"model": hf.BertForMaskedLM(config).eval(), "tokenizer": reader}


def saved(made, folder):
    for part in made.values():
        part.save_pretrained(folder)
    return folder


@torch.no_grad()
def next_log_probs(network, ids):
    """The plain reference: the whole text, with no cache, padding or batch."""
    return network(torch.tensor([ids])).logits[0, -1].log_softmax(-1)
