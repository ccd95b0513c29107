"""The three answers, and whether the stated power is the real one."""

import numpy as np
import pytest

from sectorcast.papers.claim import INCONCLUSIVE, NOT_SUPPORTED, SUPPORTED
from sectorcast.papers.weighing import BEST_FIRST, Effect, Scale, Way, weigh

PLAIN = Scale("gain", "", 2, float)


def one(estimate, error, **options):
    return weigh({"": [Effect("gain", estimate, error, claimed=1)]}, PLAIN, **options)


@pytest.mark.parametrize(
    ("estimate", "error", "sized", "verdict"),
    [
        (1, 0.4, False, SUPPORTED),
        (0, 1, False, INCONCLUSIVE),
        (-2, 1, False, NOT_SUPPORTED),  # excluded, though the power is low
        (0.6, 0.34, False, NOT_SUPPORTED),  # not excluded, but it would have been found
        (0.6, 0.37, False, INCONCLUSIVE),
        (0.3, 0.1, False, SUPPORTED),
        (0.3, 0.1, True, NOT_SUPPORTED),
        (0, 0, True, NOT_SUPPORTED),
    ],
)
def test_each_answer(estimate, error, sized, verdict):
    assert one(estimate, error, sized=sized).verdict == verdict


def test_power_and_days_match_the_textbook():
    found = one(0, 1, days=2)
    assert (found.power, found.smallest_visible) == pytest.approx((0.1685, 2.8016), abs=1e-3)
    assert found.days_needed == pytest.approx(2 * 2.8016**2, rel=1e-3)
    assert one(0, np.sqrt(2 / found.days_needed)).power == pytest.approx(0.8)
    assert "about 16 days" in found.sensitivity


def test_more_days_cannot_stand_in_for_more_trials():
    found = weigh({"": [Effect("gain", 0, 1, claimed=1, trial_share=0.5)]}, PLAIN, days=2, trials=10)
    assert "about 16 days of data and about 79 trials" in found.sensitivity


def test_a_claim_falls_only_if_every_way_does_and_the_open_way_speaks():
    sharp, vague, clear = ([Effect("gain", estimate, error, 1)] for estimate, error in ((0, 0.01), (0, 2), (1, 0.2)))
    assert weigh({"a": sharp, "b": sharp}, PLAIN).verdict == NOT_SUPPORTED
    assert weigh({"a": sharp, "b": clear}, PLAIN).verdict == SUPPORTED
    found = weigh({"a": sharp, "b": vague}, PLAIN)
    assert (found.verdict, found.power < 0.1, len(found.tests)) == (INCONCLUSIVE, True, 2)


def test_wrong_answers_are_rare_and_the_power_is_as_stated():
    rng = np.random.default_rng(0)

    def study(truth, ways, parts):
        samples = rng.normal(truth, 1.6, (ways, parts, 10))
        effects = [[Effect("gain", x.mean(), x.std(ddof=1) / 10**0.5, 1, 9) for x in way] for way in samples]
        return min((Way("", own, ways, sized=False).verdict for own in effects), key=BEST_FIRST.index)

    assert np.mean([study(0, 2, 1) == SUPPORTED for _ in range(300)]) <= 0.07
    verdicts = np.array([study(1, 1, 2) for _ in range(300)])
    stated = weigh({"": [Effect("gain", 0, 1.6 / 10**0.5, 1, 9)] * 2}, PLAIN).power
    assert np.mean(verdicts == SUPPORTED) == pytest.approx(stated, abs=0.05)
    assert np.mean(verdicts == NOT_SUPPORTED) <= 0.07
