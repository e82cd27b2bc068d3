"""A long project's verdict, against the one that scores every build at once."""

import numpy as np
import pytest

from agentgauge.errors import BadInput
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.samples import samples
from agentgauge.features.summaries import contests, summaries
from agentgauge.scoring.scores.scored import score_tree
from agentgauge.scoring.summaries import rivals
from agentgauge.scoring.summaries.panorama import standing_of
from agentgauge.scoring.verdicts.comparison import hardest_p
from agentgauge.scoring.verdicts.verdict import verdict_of
from tests.support.long_projects import Build, add_builds, nights, shrink, tree_of
from tests.support.ratings import Studio


@pytest.fixture(autouse=True)
def small_windows(monkeypatch):
    shrink(monkeypatch)


@pytest.fixture
def judge(db, caller, project):
    return lambda tree=None, **options: contests.judge(
        db, caller, project_id=project, tree=tree or tree_of(), **options
    )


@pytest.fixture
def agreed(db, caller, project, judge):
    """Add builds, check the verdict against the whole computation, and return it."""

    def check(builds, tree=None, seed=0, **options):
        tree = tree or tree_of()
        add_builds(db, project, builds, seed)
        evidence = samples.gather(db, caller, project_id=project, metrics=tree.metrics, variants=builds)
        scored = score_tree(tree, evidence, **options)
        whole, contest = verdict_of(scored), judge(tree, **options)
        verdict, by_name = contest.verdict, {variant.name: variant for variant in whole.variants}
        assert contest.coverage.weighs_all and contest.coverage.builds == len(builds)
        assert verdict.winner == whole.winner
        assert verdict.nodes == whole.nodes
        assert verdict.variants[0].name == whole.variants[0].name or whole.outcome == "no_score"
        for variant in verdict.variants:
            assert variant.score == pytest.approx(by_name[variant.name].score)
        if whole.outcome == "too_close" and not whole.withheld:
            clear = {difference.second for difference in whole.differences if difference.clear}
            assert verdict.outcome == "too_close" or verdict.withheld
            assert {difference.second for difference in verdict.differences if difference.clear} <= clear
        found = summaries.load(
            db, caller, project_id=project, tree=tree, names=builds, running=options.get("running")
        )
        standing = standing_of(found.panorama, tree, node=options.get("node"))
        for node in scored.nodes:
            np.testing.assert_allclose(standing.scores[node.name], scored.scores[node.name], atol=1e-12)
        if len(scored.ranking):
            exact = hardest_p(scored, leader := scored.variants[scored.ranking[0]])
            for row, bound in rivals.p_bounds(standing, scored, leader, scored.ranking[1:].tolist()).items():
                assert bound >= exact[scored.variants[row]][0] * (1 - 1e-9)
        return verdict

    return check


def test_an_old_best_build_wins_and_the_headline_says_what_is_shown(agreed):
    verdict = agreed(nights(10) | {"night 2": Build(0.8)})
    assert (verdict.winner, len(verdict.variants)) == ("night 2", 5)
    assert verdict.headline.startswith("night 2 is better than the other 9 variants")
    assert verdict.headline.endswith(
        "This weighs all 10 builds; shown are the newest 3 and the 2 older ones that matter most."
    )


@pytest.mark.parametrize(
    ("builds", "words"),
    [
        (nights(10), "leads at least 4 other variants"),
        (nights(10, seeds=(0,)), "is ahead of the other 9 variants"),
    ],
)
def test_no_headline_counts_the_rivals_shown_as_all_of_them(agreed, builds, words):
    assert words in agreed(builds).headline


@pytest.mark.parametrize("unrated", [(), (3, 10)])
@pytest.mark.parametrize("optional", [False, True])
def test_ratings_count_in_old_builds_and_new(db, caller, project, agreed, optional, unrated):
    studio = Studio(db, caller, project)
    for number in range(1, 11):
        studio.variant(f"night {number}")
        for rater in () if number in unrated else ("Ana", "Bo"):
            studio.rate(f"night {number}", [3 if number == 2 else 1] * 5, rater=rater)
    rated = {"metric": "rating.game.impact", "scale": {"worst": 1, "best": 3}, "optional": optional}
    verdict = agreed(
        nights(10, scenarios=("bay", "fog")) | {"night 5": Build(0.7, scenarios=("bay", "fog"))},
        tree_of(b=rated),
    )
    assert verdict.variants[0].name == ("night 5" if optional and unrated else "night 2")


def test_a_run_that_is_going_in_a_poor_old_build_makes_the_verdict_provisional(agreed):
    assert agreed(
        nights(10) | {"night 1": Build(0.2, states={(None, 0): "running"})}, running=True
    ).provisional


def test_an_old_noisy_rival_keeps_the_newest_build_from_winning(agreed):
    builds = nights(10) | {
        "night 1": Build(0.45, hardness=dict(enumerate((-0.35, 0.35) * 3))),
        "night 10": Build(0.62),
    }
    verdict = agreed(builds)
    assert verdict.variants[-1].name == "night 1"
    assert [difference.second for difference in verdict.differences if not difference.clear][-1] == "night 1"
    assert verdict.outcome == "too_close"


def test_a_lead_that_is_clear_among_a_few_must_allow_for_all_the_rivals(agreed, judge):
    # Every difference has the same p, about 0.7%, which is small enough for four rivals but not for fifteen.
    swings = dict(enumerate((-0.04, -0.04, -0.04, 0.04, 0.04, 0.04)))
    builds = nights(16, noise=1e-6) | {"night 16": Build(0.58, noise=1e-6, hardness=swings)}
    assert agreed(builds).outcome == "too_close"
    assert judge(variants=list(builds)[-5:]).verdict.winner == "night 16"


def test_an_old_build_with_a_low_score_wins_on_the_seeds_that_it_shares(agreed):
    hard = Build(0.6, hardness=dict.fromkeys(range(6, 10), 0.5), seeds=tuple(range(10)))
    verdict = agreed(nights(10) | {"night 1": hard})
    assert verdict.winner == "night 1"
    assert verdict.variants[0].score < min(variant.score for variant in verdict.variants[1:])


@pytest.mark.parametrize("states", [{}, {(None, 3): "crashed"}])
def test_builds_that_are_plainly_behind_a_winner_are_not_read(db, project, judge, monkeypatch, states):
    seeds = tuple(range(12))
    add_builds(db, project, nights(12, seeds=seeds) | {"night 12": Build(0.9, seeds=seeds, states=states)})
    judge()
    read, gather = [], samples.gather_by_id
    monkeypatch.setattr(samples, "gather_by_id", lambda *given: read.extend(given[-1]) or gather(*given))
    assert (judge().verdict.winner, len(read)) == ("night 12", 5)


def test_a_page_tests_a_lead_against_a_few_builds_at_a_time_and_names_no_winner_before(
    db, project, judge, monkeypatch
):
    monkeypatch.setattr(contests, "GROUPS_A_PAGE", 1)
    add_builds(db, project, nights(12) | {"night 12": Build(0.9)})
    tree = tree_of({"over_runs": "iqm"})
    first = judge(tree, missing="ask")
    assert (first.verdict.winner, first.verdict.withheld, first.coverage.pending) == (
        None,
        "older_builds",
        True,
    )
    assert "it has not yet been tested against every older build" in first.verdict.headline
    views = (judge(tree, missing="ask") for _ in range(4))
    assert next(view for view in views if not view.coverage.pending).verdict == judge(tree).verdict
    assert judge(tree).verdict.winner == "night 12"


def test_a_unit_that_changed_long_ago_is_refused_as_it_is_in_a_short_project(db, project, judge):
    add_builds(db, project, nights(10, unit="s") | {"night 1": Build(0.1, unit="ms")})
    with pytest.raises(BadInput, match="more than one unit"):
        judge()


def test_the_baseline_and_named_builds_are_shown_however_old_and_poor(db, caller, project, judge):
    add_builds(db, project, nights(10) | {"night 1": Build(0.1), "night 2": Build(0.2)})
    variants.put(db, caller, project_id=project, name="night 1", change=VariantUpdate(is_baseline=True))
    assert [variant.name for variant in judge(also=["night 2"]).verdict.variants[-2:]] == [
        "night 2",
        "night 1",
    ]


def test_past_the_limit_a_list_is_refused_and_all_variants_shows_the_rivals(db, project, judge, monkeypatch):
    add_builds(db, project, builds := nights(10) | {"night 1": Build(0.9)})
    mutual = tree_of(aggregate="topsis")
    assert judge(all_variants=True).coverage is judge(mutual).coverage is None
    monkeypatch.setattr(contests, "MOST_VALUES", 100)
    with pytest.raises(BadInput, match="These 10 variants have over 100 values"):
        judge(variants=builds)
    contest = judge(all_variants=True)
    assert (contest.verdict.winner, contest.coverage.shown, contest.coverage.can_show_all) == (
        "night 1",
        5,
        False,
    )
    assert judge(mutual).verdict.headline.endswith("This covers only the newest 3 of 10 builds.")


def random_project(seed):
    """Draw builds, a tree and a question. About half have one build well ahead, by a margin near the bar."""
    generator = np.random.default_rng(seed)

    def chance(share):
        return generator.random() < share

    def pick(*choices):
        return choices[generator.integers(len(choices))]

    count, seeds, change = int(generator.integers(12, 28)), pick(4, 6, 9), int(generator.integers(2, 12))
    levels = pick(*[((None,), (None,))] * 2, ("xy", "xy"), ("xy", "xyz"), ("xyz", "xy"), ("xy", "yz"))
    pairing, crashes, late_metric = pick("same", "same", "fresh", "grown", "none"), chance(0.3), chance(0.25)
    builds = {}
    for night in range(count):
        own = {
            "same": range(seeds),
            "fresh": range(night * seeds, (night + 1) * seeds),
            "grown": range(seeds + 3 * (night >= change)),
            "none": [None] * seeds,
        }[pairing]
        build = Build(generator.normal(0.5, 0.01), 0.02, tuple(levels[night >= change]), tuple(own))
        build.noise *= pick(*[1] * 20, 4, 12)
        build.hardness = {each: 0.03 * (each % 3) for each in own if each is not None}
        build.metrics = ("a",) if late_metric and night < change else ("a", "b")
        if crashes and chance(0.3) and pairing != "none":
            lost = pick(build.seeds[:1], build.seeds[:1], build.seeds)
            build.states = {(pick(*build.scenarios), each): "crashed" for each in lost}
        builds[f"night {night + 1}"] = build
    if chance(0.8):
        pick(*builds.values()).mean += pick(0.05, 0.08, 0.12, 0.2, 0.3)
    if chance(0.15) and pairing != "none":
        going = pick(*builds.values())
        going.states = {(going.scenarios[0], going.seeds[0]): "running"}
    a = pick({}, {}, {}, {"over_runs": "iqm"}, {"scale": {"relative": "higher"}}, {"over_runs": "min"})
    b = pick({}, {}, {"weight": 3}, {"scale": {"relative": "lower"}, "weight": 0.1}) | {
        "optional": chance(0.5)
    }
    aggregate = pick(*["weighted_mean"] * 5, "geometric_mean", "pooled_iqm")
    if aggregate == "pooled_iqm":
        a.pop("over_runs", None), b.pop("weight", None)
    return builds, tree_of(a, b, aggregate=aggregate), pick(*[{}] * 4, {"node": "A"}, {"running": True})


@pytest.mark.parametrize(
    "seed",
    [0, 1, *(pytest.param(seed, marks=[pytest.mark.slow, pytest.mark.simulation]) for seed in range(2, 40))],
)
def test_a_random_project_has_the_verdict_of_the_whole_computation(agreed, seed):
    builds, tree, options = random_project(seed)
    agreed(builds, tree, seed, **options)


@pytest.mark.slow
@pytest.mark.simulation
@pytest.mark.parametrize(("lead", "winner"), [(0.0, None), (0.3, "rate 17")])
def test_a_sweep_of_400_configurations_in_no_order(agreed, lead, winner):
    generator = np.random.default_rng(5)
    builds = {f"rate {n}": Build(generator.uniform(0.2, 0.6)) for n in generator.permutation(400)}
    builds["rate 17"].mean = 0.6 + lead
    assert agreed(builds).winner == winner
