"""Losses that stand in a long history, as found from each build's score."""

import numpy as np
import pytest

from agentgauge.scoring.builds.losses import LongLine, suspicions

PLACES = np.arange(600)
NAMES = [str(place) for place in PLACES]


def loss_in(scores, accepted=(), sign=1, **keys):
    found = next(suspicions([[LongLine("Speed", None, scores, sign, **keys)]], NAMES, accepted), None)
    return found and found.loss


def noise(seed=0):
    return np.random.default_rng(seed).normal(size=len(PLACES))


def test_a_drop_is_told_with_both_levels():
    scores = np.where(PLACES < 200, 2.0, 1.0)
    assert loss_in(scores).words() == "Speed dropped in 200, and has not come back: it was 2, and is 1."
    assert loss_in(3 - scores, sign=-1).words().startswith("Speed got worse in 200,")
    assert loss_in(scores, sign=-1) is loss_in(scores, ignore_below=1.5) is None


def test_of_two_drops_the_first_is_named_unless_it_was_accepted():
    scores = noise() - 9 * (PLACES >= 200) - 15 * (PLACES >= 400)
    losses = [loss_in(scores, accepted) for accepted in ((), {"200"}, {"400"})]
    assert [(loss.began, loss.accepted) for loss in losses] == [("200", False), ("400", False), ("200", True)]


def test_a_faint_drop_in_the_whole_is_dated_and_named_by_the_part_where_it_is_plain():
    def loss_with(part):
        whole = LongLine("All", None, noise() - 2 * (PLACES >= 200), 1)
        return next(suspicions([[whole], [], [LongLine("Cost", "fog", part, 1)]], NAMES)).loss

    loss = loss_with(np.where(PLACES < 200, 2.0, 1.0))
    assert loss.words().startswith("All dropped in 200,")
    assert loss.words().endswith("It shows most in Cost in the scenario fog, which scored 2 and scores 1.")
    unrelated = loss_with(np.where(PLACES < 400, 2.0, 1.0))
    assert (unrelated.is_sure, unrelated.clearest) == (False, None)


def test_a_drop_after_only_a_few_good_builds_is_found():
    assert loss_in(noise() + 9 * (PLACES < 4)).began == "4"
    assert loss_in(noise() + 9 * ((PLACES >= 298) & (PLACES < 303))).began == "303"


def test_a_slide_far_smaller_each_night_than_the_noise_is_found():
    loss = loss_in(noise() - np.maximum(PLACES - 200, 0) / 100)
    assert (abs(int(loss.began) - 200) < 50, int(loss.slid_until) > 500) == (True, True)


@pytest.mark.parametrize(
    "shape",
    [
        20.0 * (PLACES == 7),
        -20.0 * (PLACES == 599),
        -8.0 * ((PLACES > 100) & (PLACES < 596)),
        PLACES / 50,
        np.where(PLACES < 200, 9, np.where(PLACES < 400, 0, np.nan)),
    ],
    ids=["a lucky night", "a bad night", "mended lately", "a rise", "retired"],
)
def test_these_are_no_loss(shape):
    assert loss_in(noise() + shape) is None


def test_noise_alone_is_seldom_a_loss():
    chance = np.random.default_rng(1)
    rows = [*chance.standard_t(3, (100, 600)), *-1.0 * (chance.random((100, 600)) < 0.05)]
    rows += [np.convolve(noise(seed), np.ones(3), "same") for seed in range(100)]
    assert np.mean([loss_in(row) is not None for row in rows]) <= 0.02
