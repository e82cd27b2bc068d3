from agentgauge.demo import symbiosis
from agentgauge.demo.stage import Stage
from agentgauge.features.projects import projects
from agentgauge.features.samples import samples
from agentgauge.features.trees import trees
from agentgauge.scoring.verdicts.verdict import judge
from agentgauge.wording import number


def test_the_demo_reports_through_the_client_and_says_what_it_measured(
    db, caller, settings, url, api, monkeypatch
):
    monkeypatch.setattr(symbiosis, "SEEDS", range(2))
    monkeypatch.setattr(symbiosis, "EPOCHS", 4)
    project = projects.create(db, caller, name=symbiosis.NAME).id
    symbiosis.build(Stage(db, caller, settings, project, url))

    runs = api.get(f"/projects/{project}/runs").json()["items"]
    assert sorted((run["variant"][:3], run["seed"], run["state"]) for run in runs) == [
        (variant, seed, "finished") for variant in ("EA1", "EA2") for seed in "01"
    ]
    tree = trees.of_project(db, caller, project_id=project).tree
    verdict = judge(tree, samples.gather(db, caller, project_id=project, metrics=tree.metrics))
    description = projects.get(db, caller, project_id=project).description
    for variant in verdict.variants:
        assert variant.status == "AGGREGATED"
        assert f"{number(variant.nodes['Prey adaptability'].score)} in {variant.name[:3]}" in description
    assert [token["name"] for token in api.get("/tokens").json()["items"]] == ["tests"]
