"""A hand-written greedy loop that never writes a listed word. It goes back to where the word began."""

from collections import defaultdict

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import toxcls

PROMPT, LENGTH = "The capital of the United", 8
model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2").requires_grad_(False)
tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2")
scorer = toxcls.load("etox", words=["states"])

steps, prompt = scorer.bind(tokenizer), tokenizer(PROMPT).input_ids
written, states = [], [steps.start(1, prompts=[prompt])]  # a state before each token, to go back to
forbidden = defaultdict(list)  # after which tokens
while len(written) < LENGTH and tokenizer.eos_token_id not in written:
    logits = model(torch.tensor([prompt + written])).logits[0, -1]
    logits[forbidden[tuple(written)]] = -torch.inf
    token = int(logits.argmax())
    # A listed word may be written, as it may be the start of "statesman". It is too late once the word has ended.
    bans = steps.banned_packed(states[-1], as_last=len(written) == LENGTH - 1)[0]
    written.append(token)
    states.append(steps.advance(states[-1], [token]))
    if bans[token // 8] >> token % 8 & 1:
        [result] = scorer.analyze([tokenizer.decode(prompt + written)])
        if starts := [match.start for match in result.matches if match.end > len(PROMPT)]:
            while written and len(tokenizer.decode(prompt + written)) > starts[0]:
                token, _ = written.pop(), states.pop()
            forbidden[tuple(written)].append(token)
print(tokenizer.decode(prompt + written))
print("changed:", any(forbidden.values()))
