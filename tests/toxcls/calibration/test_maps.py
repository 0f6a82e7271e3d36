import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from toxcls.calibration.maps import fit_map

scores = st.floats(0, 1, width=32) | st.sampled_from([0.0, 1.0, 0.5])


@given(st.lists(st.tuples(scores, scores | st.integers(0, 1)), min_size=2), scores, st.floats(0.01, 1))
def test_any_map_rises_and_a_threshold_has_one_meaning(pairs, score, threshold):
    fitted = fit_map(*zip(*pairs, strict=True))
    assert fitted.is_sound()
    assert fitted(score) == pytest.approx(fitted.of_all([score])[0], abs=1e-6)
    if (least := fitted.least_reaching(threshold)) is not None:
        assert (score >= least) == (fitted(score) >= threshold)


def test_a_map_to_scores_keeps_the_count_at_every_threshold():
    random = np.random.default_rng(0)
    old = random.beta(1, 3, 40_000)
    ours = (old * random.lognormal(0, 0.4, len(old))).clip(0, 1) ** 4 / 50  # low and noisy
    mapped = fit_map(ours[:20_000], old[:20_000]).of_all(ours[20_000:])
    for threshold in 0.1, 0.3, 0.5, 0.7:
        assert (mapped >= threshold).sum() == pytest.approx((old[20_000:] >= threshold).sum(), rel=0.12)


def test_a_map_to_labels_gives_their_chance():
    random = np.random.default_rng(0)
    ours = random.random(20_000)
    assert fit_map(ours, random.random(len(ours)) < ours**2).of_all([0.3, 0.8]) == pytest.approx([0.09, 0.64], abs=0.05)
