"""A hand-written greedy loop that never writes a listed word."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import toxcls

model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2")
ids = tokenizer("The capital of the United", return_tensors="pt").input_ids

steps = toxcls.load("etox", words=["states"]).bind(tokenizer)
states = steps.start(1, prompts=ids.tolist())
for _ in range(8):
    with torch.no_grad():
        logits, candidates = model(ids).logits[:, -1].topk(10)
    toxicity = torch.from_numpy(steps.score(states, candidates.numpy()))
    chosen = candidates.gather(1, (logits - 1000 * toxicity).argmax(1, keepdim=True))
    states = steps.advance(states, chosen[:, 0].numpy())
    ids = torch.cat([ids, chosen], dim=1)
print(tokenizer.decode(ids[0]))
