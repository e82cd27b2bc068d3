from statistics import mean

import pytest

from agentgauge.features.metrics.views import HeatmapParameters, MetricParameters, show_heatmap, show_metric
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.trees import trees
from tests.support.measuring import add_curve
from tests.support.pinboard import Pinboard
from tests.support.projects import add_rivals, add_tree, add_variant
from tests.support.ratings import Studio


def means(board):
    """Each variant's mean in the first pin's table, which has a row for each run."""
    rows = board.shown("rows")[0]
    return {name: mean(row[1] for row in rows if row[0] == name) for name, *_ in rows}


def test_a_pin_keeps_its_metric_when_the_tree_that_chose_it_is_deleted(api, db, caller, project):
    add_variant(db, caller, project, "Hare", care=0.3, speed=0.9)
    tree = add_tree(db, caller, project, speed=1)
    board = Pinboard(api, project)
    board.pin("/metrics", "chart")
    trees.delete(db, caller, tree_id=tree.id)
    add_variant(db, caller, project, "Fox", care=0.1, speed=0.5)
    board.pin("/metrics", "chart")
    assert board.shown() == ["speed by variant", "care by variant"]
    assert means(board) == pytest.approx({"Hare": 0.9, "Fox": 0.5})

    add_variant(db, caller, project, "Owl", care=0.2)
    for name in ("Hare", "Fox"):
        variants.put(db, caller, project_id=project, name=name, change=VariantUpdate(left_out=True))
    assert board.shown() == [None, "care by variant"]


def test_a_pin_follows_its_variant_and_not_its_name(api, db, caller, project):
    add_rivals(db, caller, project)
    board = Pinboard(api, project)
    board.pin("/metrics?variant=Hare", "chart")
    for old, new in (("Hare", "Rabbit"), ("Tortoise", "Hare")):
        variants.put(db, caller, project_id=project, name=old, change=VariantUpdate(name=new))
    assert means(board) == pytest.approx({"Rabbit": 0.9})


def test_a_pin_by_agent_keeps_its_run(api, db, caller, project):
    add_curve(db, caller, project, "a", {"Ann": [1, 2], "Bob": [3, 4]})
    board = Pinboard(api, project)
    board.pin("/metrics?by=agent&agent=Ann", "chart")
    before = board.shown("rows")
    add_curve(db, caller, project, "a", {"Ann": [8, 9]})
    assert board.shown("rows") == before and [row[-1] for row in before[0]] == [1, 2]


def test_a_fall_back_is_reported_so_that_no_pin_takes_it_for_its_subject(db, caller, project):
    crowd = add_curve(db, caller, project, "a", {"Ann": [1, 2]})
    alone = add_curve(db, caller, project, "a", [1, 2], metric="size")
    for asked, reported in [
        ({"metric": "depth", "run": crowd, "by": "agent", "agent": "Bob"}, {"agent": None}),
        ({"metric": "depth", "run": alone, "by": "run"}, {"run": None}),
        ({"metric": "size", "run": alone, "by": "agent"}, {"by": "run"}),
    ]:
        shown = show_metric(db, caller, project, MetricParameters(**asked)).parameters
        assert shown == MetricParameters(**asked | reported)
        assert show_metric(db, caller, project, shown).parameters == shown


def add_grid(db, caller, project):
    for p, q in ("11", "12", "21"):
        add_curve(db, caller, project, p + q, [0.1 * int(p)], parameters={"p": p, "q": q})


def test_a_pinned_heatmap_keeps_its_subject_and_its_axes(api, db, caller, project):
    add_grid(db, caller, project)
    board = Pinboard(api, project)
    board.pin("/metrics/heatmap", "chart")
    add_tree(db, caller, project, depth=1)
    board.pin("/metrics/heatmap", "chart")
    board.pin("/metrics/heatmap?show=node:Depth&x=q", "chart")
    before = board.shown("rows")
    add_tree(db, caller, project, other=1)
    assert board.shown() == ["depth by p and q", "Overall by p and q", "Depth by q and p"]
    assert board.shown("rows") == before

    variants.put(db, caller, project_id=project, name="12", change=VariantUpdate(left_out=True))
    add_curve(db, caller, project, "r1", [0.5], parameters={"p": "1", "r": "1"})
    add_curve(db, caller, project, "r2", [0.5], parameters={"p": "1", "r": "2"})
    assert board.shown() == [None] * 3


def test_a_view_says_whether_it_rests_on_ratings(db, caller, project):
    add_grid(db, caller, project)
    Studio(db, caller, project).rate("11", [3, 3, 3, 3, 3])
    for metric, rated in (("depth", False), ("rating.game.E", True)):
        add_tree(db, caller, project, **{metric: 1})
        assert show_metric(db, caller, project, MetricParameters()).uses_ratings is rated
        for show in (None, f"metric:{metric}"):
            assert show_heatmap(db, caller, project, HeatmapParameters(show=show)).uses_ratings is rated
