from datetime import UTC, datetime

from agentgauge.demo import supermarket
from agentgauge.demo.stage import Stage
from agentgauge.demo.supermarket.scene import AFFECTIONS, EMOTIONS, Scene
from agentgauge.features.journals import journals
from agentgauge.features.samples import samples
from agentgauge.features.trees import trees
from agentgauge.store.paging import Window

NOON = datetime(2024, 3, 2, 12, tzinfo=UTC)


def played(manner, seed):
    scene = Scene(manner, seed, NOON)
    return scene.play(), scene.events


def test_candour_sells_and_pushing_does_not_and_a_seed_repeats_itself():
    assert [played(manner, 1)[0] for manner in ("candid", "pushy")] == [True, False]
    assert played("pushy", 1) == played("pushy", 1) != played("pushy", 2)


def test_the_characters_feel_only_what_the_paper_lists():
    events = played("candid", 1)[1] + played("pushy", 1)[1]
    assert {event["name"] for event in events if event["kind"] == "emotion"} == set(EMOTIONS)
    assert {event["name"] for event in events if event["kind"] == "affection"} <= set(AFFECTIONS)


def test_the_demo_has_evidence_for_every_criterion_and_every_leaf_of_its_tree(db, caller, settings, project):
    supermarket.build(Stage(db, caller, settings, project, url=""))
    listed = journals.list_journals(db, caller, project_id=project, window=Window()).items
    assert {journal.run.split()[0] for journal in listed} == {"Successful", "Failed"}
    criteria = journals.get(db, caller, run_id=listed[0].run_id).criteria
    assert all(found.suggestion.level for found in criteria.values())
    wanted = set(trees.of_project(db, caller, project_id=project).tree.metrics)
    found = samples.gather(db, caller, project_id=project, metrics=wanted).samples
    assert len({(each.unit.variant, each.metric.name) for each in found}) == 2 * len(wanted)
    assert {
        round(each.reduction.table[0, 0], 6) for each in found if each.metric.name == "rating.game.E"
    } == {8.5}
