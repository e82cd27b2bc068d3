"""What History makes of unfinished builds and failed runs."""

import numpy as np
import pytest

from agentgauge.scoring.builds.history import score_history
from tests.scoring.made import crossed, evidence, leaf, runs, tree

WOBBLES = np.array([-0.2, 0.1, 0.0, 0.2, -0.1])


def build(name, **levels):
    return [
        sample for level, mean in levels.items() for sample in runs(name, scenario=level, x=mean + WOBBLES)
    ]


def usual(count):
    return [build(f"n{n}", bay=8 + n % 2 / 10, fog=2) for n in range(count)]


def scores(history):
    return [point.score for point in history.line]


@pytest.mark.parametrize("count", [1, 6])
@pytest.mark.parametrize(
    ("newest", "reason"),
    [
        (build("new", bay=-50), "has no run in fog yet"),
        (
            build("new", bay=-50, fog=-50) + runs("new", scenario="fog", state="running", x=[1]),
            "has 1 run still going",
        ),
    ],
)
def test_an_unfinished_build_has_no_point_and_changes_no_other(count, newest, reason):
    # This scale stretches to the values in view, so any that got through would move every point.
    made = tree(leaf("x", scale={"relative": "higher"}))
    without, found = (
        score_history(made, evidence(*usual(count))),
        score_history(made, evidence(*usual(count), newest)),
    )
    assert found.line[:-1] == without.line
    assert {name: row[:-1] for name, row in found.grid.items()} == without.grid
    assert [row[-1].score for row in (found.line, *found.grid.values())] == [None] * 3
    assert (found.drops, found.unfinished) == ((), {"new": reason})
    assert found.headline == f"{without.headline} new {reason}, so it is not judged."


def test_the_newest_build_waits_for_most_of_its_tasks():
    def newest(tasks):
        builds = [crossed(f"n{n}", np.arange(20.0), "task") for n in range(3)]
        return score_history(tree("x"), evidence(*builds, crossed("new", np.arange(tasks * 1.0), "task")))

    assert newest(5).unfinished == {"new": "has 5 of 20 tasks so far"}
    assert scores(newest(19)) == pytest.approx([9.5] * 4, abs=1e-3)


def test_the_newest_build_takes_no_optional_leaf_from_the_others():
    rated = [runs(f"n{n}", x=[2, 2]) + runs(f"n{n}", kind="rater", fun=[8, 8]) for n in range(3)]
    found = score_history(tree("x", leaf("fun", optional=True)), evidence(*rated, runs("new", x=[2, 2])))
    assert (scores(found), found.unfinished) == ([5, 5, 5, None], {"new": "has no value for fun yet"})


def test_a_level_that_two_builds_in_a_row_lack_is_retired():
    found = score_history(tree("x"), evidence(*usual(4), build("a", bay=8), build("b", bay=8)))
    assert (found.unfinished, found.drops) == ({}, ())
    assert scores(found) == pytest.approx([8, 8.1, 8, 8.1, 8, 8])


def test_with_every_build_still_going_there_is_no_score():
    found = score_history(tree("x"), evidence(runs("n", x=[1]), runs("n", state="running", x=[1])))
    assert (
        found.headline == "All has a score in no build so far. n has 1 run still going, so it is not judged."
    )


@pytest.mark.parametrize("broken", [1, 3])
def test_failing_throughout_the_hard_level_gives_no_score_rather_than_a_high_one(broken):
    crashed = [
        build(f"bad{n}", bay=8) + runs(f"bad{n}", scenario="fog", state="crashed", x=[0] * 5)
        for n in range(broken)
    ]
    found = score_history(tree("x"), evidence(*usual(1), *crashed))
    assert scores(found) == [pytest.approx(5), *[None] * broken]
    assert found.failures[0].words() == "5 of the 10 runs of bad0 failed, and none came back from fog."


def test_a_level_line_of_survivors_is_not_passed_off_as_no_drop():
    values = np.tile(WOBBLES, (8, 1))
    values[5:, 0] = values[6, 1] = np.nan
    found = score_history(tree("x"), evidence(*(runs(f"n{n}", x=row) for n, row in enumerate(values))))
    assert [(point.used, point.total) for point in found.line[4:7]] == [(5, 5), (4, 5), (3, 5)]
    assert found.headline == (
        "Runs failed in 3 builds from n5 on, at worst 2 of 5 in n6. "
        "In the runs that came back, All has not dropped beyond noise in 8 builds."
    )


def test_the_lucky_survivor_of_a_broken_build_does_not_clear_it():
    values = np.tile(WOBBLES, (10, 1)) - 5 * (np.arange(10) >= 5)[:, None]
    values[5] = [0, *[np.nan] * 4]
    found = score_history(tree("x"), evidence(*(runs(f"n{n}", x=row) for n, row in enumerate(values))))
    assert [drop.suspects for drop in found.drops] == [("n5", "n6")]


def test_an_old_drop_does_not_hide_that_the_newest_build_crashed():
    crashed = runs("new", scenario="bay", state="crashed", x=[0]) + runs(
        "new", scenario="fog", state="crashed", x=[0]
    )
    found = score_history(tree("x"), evidence(*usual(6), build("bad", bay=1, fog=-5), crashed))
    assert found.headline.startswith("All first dropped in bad, ")
    assert found.headline.endswith("All 2 runs of new failed.")


def test_crashing_on_the_hardest_seed_does_not_raise_a_builds_point():
    values = np.array([-30, 0, 10, 20]) + np.random.default_rng(0).normal(0, 0.1, (8, 4))
    values[4, 0] = np.nan
    found = score_history(
        tree("x"), evidence(*(runs(f"n{n}", seeded=True, x=row) for n, row in enumerate(values)))
    )
    assert scores(found) == pytest.approx([0] * 8, abs=0.3)
    assert 'The seeds or tasks of "n4" are not the usual ones' in found.warnings[0]


def test_an_unfinished_build_just_before_a_drop_is_a_suspect():
    stuck = runs("stuck", scenario="bay", state="running", x=[1])
    found = score_history(tree("x"), evidence(*usual(6), stuck, build("new", bay=1, fog=-5)))
    assert [drop.suspects for drop in found.drops] == [("stuck", "new")]
