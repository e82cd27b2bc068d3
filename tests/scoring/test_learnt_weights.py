import numpy as np
import pytest

from agentgauge.scoring.weights.learning import learn

EVEN = dict.fromkeys("abcd", 0.25)
PLANTED = np.array([0.55, 0.3, 0.15, 0.0])


def history(seed, weights=PLANTED, variants=40, noise=1.0):
    random = np.random.default_rng(seed)
    scores = random.uniform(size=(variants, len(weights)))
    return scores, 20 + 50 * scores @ weights + random.normal(0, noise, variants)


@pytest.mark.parametrize("seed", range(5))
def test_planted_weights_are_recovered_from_noisy_history(seed):
    learnt = learn(EVEN, *history(seed))
    assert list(learnt.weights.values()) == pytest.approx(PLANTED, abs=0.04)
    assert learnt.finding == "better"
    assert 0.7 < learnt.errors.learnt < 1.4 < 4 < learnt.errors.today < learnt.errors.guessing_the_mean


def test_a_child_that_harms_the_outcome_gets_zero_and_not_less():
    assert learn(EVEN, *history(0, np.array([0.6, 0.4, 0.3, -0.4]))).weights["d"] == 0


def test_a_child_that_is_subtracted_today_stays_subtracted():
    learnt = learn({"gain": 1, "cost": -1}, *history(0, np.array([1.5, -0.5])))
    assert learnt.weights == pytest.approx({"gain": 1.5, "cost": -0.5}, abs=0.05)


def test_weights_that_are_right_already_are_kept():
    assert learn(dict(zip(EVEN, PLANTED, strict=True)), *history(0)).finding == "no_better"


def test_the_error_is_measured_on_variants_left_out_so_noise_is_seldom_taken_for_a_lesson():
    findings = [learn(EVEN, *history(seed, np.zeros(4), variants=12)).finding for seed in range(60)]
    assert findings.count("better") <= 6
    assert findings.count("unrelated") >= 45


def test_a_child_that_never_varied_keeps_its_weight():
    scores, outcomes = history(0)
    scores[:, 3] = 0.7
    learnt = learn(EVEN, scores, outcomes)
    assert (learnt.unvaried, learnt.weights["d"]) == (("d",), 0.25)
    assert sum(learnt.weights.values()) == pytest.approx(1)


def test_outcomes_that_are_all_alike_teach_nothing():
    learnt = learn(EVEN, history(0)[0], np.full(40, 3.0))
    assert (learnt.finding, learnt.weights) == ("unrelated", None)


def test_too_little_history_is_said_plainly():
    learnt = learn(EVEN, *history(0, variants=9))
    assert learnt.headline.startswith("Too little history: 4 weights take at least 10 variants")
    assert (learnt.weights, learnt.errors) == (None, None)
