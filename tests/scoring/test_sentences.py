import pytest

from agentgauge.scoring.builds.history import score_history
from agentgauge.scoring.scores.readings import in_words
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.verdicts.verdict import judge
from tests.scoring.made import evidence, leaf, runs, tree


def around(middle, spread=0.01):
    return [middle - spread, middle, middle + spread]


@pytest.mark.parametrize(
    ("metric", "old", "new", "words"),
    [
        ("stalls", 0.0556, 6.75, "6.75, up from 0.06"),
        ("stalls", 6.75, 0.0002, "0.0002, down from 6.75"),
        ("stalls", 1.0001, 1.0002, "1.0002, up from 1.0001"),
        ("stalls", 2, 2, "2, as before"),
        ("goal_share", 0.729, 0.948, "95%, up from 73%"),
        ("goal_share", 0.951, 0.948, "94.8%, down from 95.1%"),
        ("goal_share", 40, 60, "60, up from 40"),
    ],
)
def test_a_change_is_told_with_the_digits_that_matter(metric, old, new, words):
    scored = score_tree(
        tree(metric), evidence(runs("old", **{metric: [old]}), runs("new", **{metric: [new]}))
    )
    assert in_words(scored, metric, 1, 0, since=True) == f"{metric} is {words}"


def test_a_close_call_says_what_is_settled_and_gives_the_runs_needed_as_a_range():
    def headline(rival):
        data = evidence(
            runs("A", x=around(1, 0.1)), runs("B", x=around(rival, 0.1)), runs("C", x=around(0, 0.1))
        )
        return judge(tree("x"), data).headline

    assert "should take 5 to 19 runs each" in headline(0.85)
    assert "to over 10,000 runs each" in headline(0.98)
    assert headline(0.98).endswith("C is clearly behind.")


def test_a_cost_opened_alone_does_not_call_its_highest_the_best():
    made = tree("gain", leaf("cost", weight=-1), aggregate="weighted_sum")
    data = evidence(
        runs("Thrifty", gain=around(1), cost=around(1)), runs("Wasteful", gain=around(1), cost=around(5))
    )
    verdict = judge(made, data, node="cost")
    assert (verdict.winner, verdict.variants[0].name) == ("Thrifty", "Thrifty")
    assert verdict.variants[0].chance_best > 0.99
    assert "a lower score here is the better" in verdict.warnings[0]


def test_a_small_early_drop_does_not_hide_a_later_one_in_the_whole():
    builds = (
        runs(f"n{night}", small=around(night < 5), large=around(night < 12, 0.1)) for night in range(16)
    )
    headline = score_history(tree(leaf("small", weight=0.01), "large"), evidence(*builds)).headline
    assert headline.startswith("small first dropped in n5")
    assert headline.endswith("All as a whole got worse in n12.")
