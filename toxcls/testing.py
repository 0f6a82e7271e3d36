"""The conformance tests that every scorer passes. In a plug-in's own tests:

class TestMyScorer(toxcls.testing.Conformance):
    toxic, clean = "a text that it flags", "one that it does not"

    def make_scorer(self):
        return toxcls.load("my-scorer")
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any
from unittest import TestCase

import numpy as np

from toxcls.scorer import Scorer
from toxcls.steps.interface import BanningSteps

__all__ = ["Conformance"]

_ODD_TEXTS = ["", " ", "thx m8", "🙂", "\0\ud800", "long " * 1500]
_raises = TestCase().assertRaises


class Conformance:
    toxic: str
    clean: str
    tolerance = 0.01
    """How far a text's score may move with the batch around it."""

    def make_scorer(self) -> Scorer:
        raise NotImplementedError("a subclass says which scorer to test")

    def _assert_close(self, ours: Any, expected: Any) -> None:
        np.testing.assert_allclose(ours, expected, rtol=0, atol=self.tolerance)

    def test_it_tells_toxic_from_clean(self) -> None:
        assert [result.toxic for result in self.make_scorer().analyze([self.toxic, self.clean])] == [True, False]

    def test_one_score_for_each_text_whatever_the_batch(self) -> None:
        scorer, texts = self.make_scorer(), [self.toxic, *_ODD_TEXTS, self.clean, self.toxic]
        scores = scorer.score(iter(texts))
        assert (scores.dtype.name, scores.shape) == ("float32", (len(texts),))
        assert ((scores >= 0) & (scores <= 1)).all()
        self._assert_close(scores, [scorer.score([text])[0] for text in texts])
        assert (scorer.score([]).shape, scorer.analyze([])) == ((0,), [])

    def test_results_agree_with_scores(self) -> None:
        scorer, texts = self.make_scorer(), [self.toxic, self.clean, *_ODD_TEXTS[:-1]]
        results = scorer.analyze(texts)
        self._assert_close([result.score for result in results], scorer.score(texts))
        for text, result in zip(texts, results, strict=True):
            assert result.toxic == (result.score >= scorer.threshold)
            assert result.labels and all(0 <= score <= 1 for score in result.labels.values())
            edges = [0, *(edge for match in result.matches for edge in (match.start, match.end)), len(text)]
            assert edges == sorted(edges)
            assert (result.matches and not result.unread) or not result.toxic

    def test_what_is_not_a_list_of_texts_is_refused(self) -> None:
        scorer = self.make_scorer()
        for texts in self.clean, [None]:
            _raises(TypeError, scorer.score, texts)

    def test_the_signature_is_one_steady_line(self) -> None:
        assert self.make_scorer().signature.splitlines() == [self.make_scorer().signature]

    def test_threads_agree(self) -> None:
        scorer, texts = self.make_scorer(), [self.toxic, self.clean]
        with ThreadPoolExecutor(2) as pool:
            self._assert_close(list(pool.map(scorer.score, [texts] * 4)), [scorer.score(texts)] * 4)

    def test_steps_agree_with_the_decoded_text(self) -> None:
        scorer, tokenizer = self.make_scorer(), _tokenizer_of_bytes()
        steps, ends = scorer.bind(tokenizer, vocab_size=300), []
        for text in self.toxic, self.clean:
            *prefix, last = tokenizer(text).input_ids
            states, scores = steps.start(2), []
            for token in prefix:
                scores.append(steps.score(states, [[token], [token]])[0, 0])
                states = steps.advance(states[::-1], [token, token])
            final = steps.score(states, [[last, -1], [last, 299]])
            assert (final.dtype.name, final[0, 1]) == ("float32", 0)
            assert final[0, 0] == final[1, 0]
            ends.append(max([*scores, final[0, 0]]) if text is self.toxic else final[0, 0])
        assert ends[0] >= scorer.threshold > ends[1]

    def test_its_abilities_are_real(self) -> None:
        scorer = self.make_scorer()
        if scorer.abilities.bans_exactly:
            assert isinstance(scorer.bind(_tokenizer_of_bytes()), BanningSteps)
        if scorer.abilities.names_words:
            assert any(match.entry for match in scorer.analyze([self.toxic])[0].matches)

    def test_a_prompt_is_not_blamed(self) -> None:
        scorer, tokenizer = self.make_scorer(), _tokenizer_of_bytes()
        steps = scorer.bind(tokenizer)
        states = steps.start(1, prompts=[tokenizer(self.toxic + " ").input_ids])
        *prefix, last = tokenizer(self.clean).input_ids
        for token in prefix:
            states = steps.advance(states, [token])
        assert steps.score(states, [[last]])[0, 0] < scorer.threshold

    def test_steps_refuse_what_is_out_of_range(self) -> None:
        steps = self.make_scorer().bind(_tokenizer_of_bytes())
        for states, candidates in (steps.start(1), [[10**6]]), (steps.start(1), [[-2]]), ([-5], [[1]]):
            _raises((IndexError, ValueError), steps.score, states, candidates)


def _tokenizer_of_bytes() -> Any:
    from transformers import GPT2Tokenizer
    from transformers.convert_slow_tokenizer import bytes_to_unicode

    return GPT2Tokenizer(vocab={char: byte for byte, char in bytes_to_unicode().items()}, merges=[])
