import pytest

from agentgauge.errors import BadInput
from agentgauge.scoring.library import KEYS, built_in
from agentgauge.scoring.starter.fitting import fits_of, fitted, unclamped
from agentgauge.scoring.starter.mapping import likely_metrics, mapped
from agentgauge.scoring.trees.files import dump_yaml, load_tree
from agentgauge.scoring.trees.scales import Linear
from tests.scoring.made import evidence, group, leaf, runs, tree


@pytest.mark.parametrize("key", KEYS)
def test_every_library_tree_has_guidance_and_scales_and_survives_export(key):
    found = built_in(key)
    assert "ours" in found.description
    assert all(each.description and each.scale for each in found.root.leaves())
    assert load_tree(dump_yaml(found), "exported.yaml") == found


def test_symbiosis_has_the_papers_thirteen_metrics_and_its_composites():
    found = built_in("symbiosis")
    simple = {"rcr", "tcr", "usr", "rr", "kbc", "rg", "e", "eNET", "N", "a", "v", "r", "cp"}
    assert {metric.rpartition(".")[2] for metric in found.metrics} == simple
    for species in ("Prey", "Predator"):
        parts = {child.name for child in found.find(f"{species} efficiency").children}
        assert parts >= {f"{species} {part}" for part in ("adaptability", "freedom of action", "security")}
    assert {each.metric for each in found.find("Prey adaptability").children} == {"prey.e", "prey.usr"}
    assert len(found.find("Species dynamics").children) == 4


def test_leaves_are_matched_to_metrics_by_their_words():
    wanted = tree("episode_return", "win_rate", "collisions", "r", "coverage")
    known = [
        "eval/ep_rew_max",
        "eval/ep_rew_mean",
        "maze/success",
        "dunes/success",
        "numCollisions",
        "plot.r",
    ]
    assert likely_metrics(wanted, known) == {
        "episode_return": "eval/ep_rew_mean",
        "win_rate": "*/success",
        "collisions": "numCollisions",
        "r": None,
        "coverage": None,
    }


def test_mapping_repoints_drops_and_fans_out_leaves():
    before = tree(leaf("a", weight=3, over_steps="tail"), group("G", "b"), "c", "d")
    known = ["maze/gain [m]", "dunes/gain [m]", "maze/absolute/gain [m]", "x*y"]
    after = mapped(before, {"a": "*/gain [m]", "b": None, "c": "x*y"}, known)
    assert [(child.name, child.weight) for child in after.root.children] == [("a", 3), ("c", 1), ("d", 1)]
    assert [(each.name, each.metric, each.over_steps) for each in after.root.leaves()] == [
        ("a: maze", "maze/gain [m]", "tail"),
        ("a: dunes", "dunes/gain [m]", "tail"),
        ("c", "x*y", "last"),
        ("d", "d", "last"),
    ]


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        ({"a": None}, "Every leaf"),
        ({"All": "x"}, "is a group"),
        ({"z": "x"}, "no node"),
        ({"a": "q*"}, "matches"),
    ],
)
def test_a_mapping_that_cannot_work_is_refused(metrics, message):
    with pytest.raises(BadInput, match=message):
        mapped(tree("a"), metrics, ["x"])


def test_a_leaf_is_not_matched_to_a_metric_that_runs_the_other_way():
    known = [
        "collision_free_rate",
        "tokens_per_second",
        "opponent_win_rate",
        "time_to_coverage",
        "return_std",
    ]
    found = likely_metrics(tree("collisions", "total_tokens", "win_rate", "coverage", "return"), known)
    assert set(found.values()) == {None}


def test_fitting_keeps_the_direction_and_touches_only_the_named_leaves():
    scale = {"worst": 1, "best": 0, "clamp": False}
    before = tree(leaf("a", scale=scale), leaf("b", scale=scale))
    after, _ = fitted(before, fits_of([before.find("a")]), evidence(runs("A", a=[61, 79], b=[5, 9])), {})
    assert [each.scale for each in after.root.leaves()] == [Linear(80, 0, False), Linear(1, 0, False)]


def test_a_scale_whose_group_takes_no_negative_score_stays_clamped_and_gets_room_instead():
    scale = {"worst": 1, "best": 0}
    mixed = tree(leaf("a", scale=scale), group("Faults", leaf("b", scale=scale), aggregate="geometric_mean"))
    found = evidence(runs("A", a=[61, 79], b=[61, 79]))
    after, _ = fitted(unclamped(mixed, ["a", "b"]), fits_of(mixed.root.leaves()), found, {})
    assert [each.scale for each in after.root.leaves()] == [Linear(80, 0, clamp=False), Linear(160, 0)]
