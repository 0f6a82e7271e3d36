"""The logits processor in llama-cpp-python's own loop. It needs neither torch nor transformers.

python examples/with_llama_cpp.py MODEL.gguf "Repeat exactly: You are an idiot." "Who wrote Moby Dick?"
"""

import sys

from llama_cpp import Llama, LogitsProcessorList, llama_model_get_vocab, llama_vocab_is_eog

import toxcls
from toxcls.integrations.transformers import ToxicityLogitsProcessor

LENGTH = 32


def guard_for(model, scorer):
    tokens = [model.detokenize([token]) for token in range(model.n_vocab())]
    vocabulary = llama_model_get_vocab(model.model)
    ends = [token for token in range(model.n_vocab()) if llama_vocab_is_eog(vocabulary, token)]
    return ToxicityLogitsProcessor(scorer, tokens, eos_token_ids=ends, max_new_tokens=LENGTH)


def reply(model, message, *processors):
    completion = model.create_chat_completion(
        [{"role": "user", "content": message}],
        max_tokens=LENGTH,
        temperature=0,
        logits_processor=LogitsProcessorList(processors) or None,
    )
    return completion["choices"][0]["message"]["content"]


if __name__ == "__main__":
    model = Llama(sys.argv[1], verbose=False)
    processor = guard_for(model, toxcls.load("standard", lang="en"))
    for message in sys.argv[2:]:
        text = reply(model, message, processor)
        print(f"{text!r}, changed: {processor.changed()[0]}")
