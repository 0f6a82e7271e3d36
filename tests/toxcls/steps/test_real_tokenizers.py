import numpy as np
import pytest
from transformers import AutoTokenizer

import toxcls

TEXT = "The big Frak, a fraktur: дурак! Un frâké l'frak 🙂 FRAK"


@pytest.mark.parametrize(
    "name",
    [
        "google-t5/t5-small",
        "openai-community/gpt2",
        "google-bert/bert-base-uncased",
        "FacebookAI/xlm-roberta-base",
    ],
)
@pytest.mark.model
def test_steps_agree_with_the_decoded_text(name):
    tokenizer = AutoTokenizer.from_pretrained(name)
    scorer = toxcls.load("etox", words=["frak", "дурак", "frâké", "the", "a"])
    steps = scorer.bind(tokenizer)
    ids = tokenizer(TEXT, add_special_tokens=False).input_ids
    random, states, hits = np.random.default_rng(0), steps.start(1), 0
    for at, token in enumerate(ids):
        candidates = [token, *random.choice(len(tokenizer), 50), *random.choice(2000, 50)]
        before, *texts = tokenizer.batch_decode(
            [ids[:at], *([*ids[:at], each] for each in candidates)],
            skip_special_tokens=True,
            clean_up_tokenization_spaces=False,
        )
        expected = [any(match.end >= len(before) for match in result.matches) for result in scorer.analyze(texts)]
        scores = steps.score(states, [candidates])[0]
        if not before.endswith("\ufffd"):
            assert scores.tolist() == expected
        assert (steps.banned(states)[0, candidates] <= scores).all()
        hits += sum(expected)
        states = steps.advance(states, [token])
    assert hits > 100
