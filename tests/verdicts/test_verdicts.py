import numpy as np
import pytest

from agentgauge.access import credentials
from agentgauge.errors import Conflict, NotFound
from agentgauge.features.home import findings
from agentgauge.features.projects import projects
from agentgauge.features.runs import runs, variants
from agentgauge.features.trees import trees
from agentgauge.features.verdicts import saved_verdicts, verdicts
from agentgauge.features.verdicts.verdicts import VerdictQuestion
from agentgauge.records.series import Metric, Series
from agentgauge.scoring.trees.files import reweigh
from tests.support.furnished import ANSWERS
from tests.support.people import add_member
from tests.support.projects import add_rivals, add_run, add_tree, add_variant


@pytest.fixture
def ask(db, caller, project):
    return lambda **options: verdicts.ask(db, caller, project_id=project, question=VerdictQuestion(**options))


def scores(answer):
    return {variant.name: variant.score for variant in answer.verdict.variants}


def test_other_weights_are_tried_without_changing_the_tree_until_they_are_kept(db, caller, project, ask):
    add_rivals(db, caller, project)
    assert scores(ask()) == pytest.approx({"Hare": 0.7, "Tortoise": 0.5})
    tried = ask(weights={"Care": 4, "Speed": 2})
    assert (tried.verdict.winner, tried.weights, ask().verdict.winner) == ("Tortoise", {"Care": 4}, "Hare")
    verdicts.keep_weights(
        db, caller, project_id=project, question=VerdictQuestion(version=1, weights={"Care": 4})
    )
    assert (ask().verdict.winner, ask().tree_version, ask(version=1).verdict.winner) == (
        "Tortoise",
        2,
        "Hare",
    )
    with pytest.raises(Conflict):
        verdicts.keep_weights(
            db, caller, project_id=project, question=VerdictQuestion(version=1, weights={"Care": 3})
        )


def test_a_live_run_takes_its_variant_through_the_four_statuses(db, caller, project, ask):
    add_tree(db, caller, project, speed=1, care=1)
    run = runs.start(db, caller, project_id=project, variant="Hare")
    seen = [ask().verdict.variants[0].status]
    for metric in ("speed", "care"):
        runs.record_measurements(db, caller, run_id=run, series=[Series(Metric(metric), np.array([0.5]))])
        seen.append(ask().verdict.variants[0].status)
    assert ask(running=True).verdict.provisional
    runs.change(db, caller, run_id=run, state="finished")
    assert [*seen, ask().verdict.variants[0].status] == ["EMPTY", "PARTIALLY_BOUND", "BOUND", "AGGREGATED"]


def test_any_two_variants_can_be_explained(db, caller, project, ask):
    add_rivals(db, caller, project)
    add_variant(db, caller, project, "Snail", speed=0.1, care=0.1)
    gap = ask(first="Snail", second="Tortoise").gap
    assert (gap.first, gap.second, sum(part.part for part in gap.parts)) == (
        "Snail",
        "Tortoise",
        pytest.approx(-0.4),
    )
    assert (ask(second="Hare").gap.first, ask(first="Hare", second="Hare").gap.second) == (
        "Tortoise",
        "Tortoise",
    )


def test_a_leaf_opens_down_to_its_runs(db, caller, project, ask):
    add_rivals(db, caller, project)
    diverged = add_run(db, caller, project, "Hare", care=float("nan"))
    units = ask(node="Care").units
    assert len(units) == 11
    assert [(value.unit.key, value.left_out) for value in units if value.left_out] == [
        (str(diverged), "diverged")
    ]


def test_with_a_baseline_a_project_opens_on_its_latest_build(db, caller, project, ask):
    add_rivals(db, caller, project)
    add_variant(db, caller, project, "Snail", speed=0.1, care=0.1)
    variants.put(
        db, caller, project_id=project, name="Tortoise", change=variants.VariantUpdate(is_baseline=True)
    )
    assert list(scores(ask())) == ["Tortoise", "Snail"]
    assert list(scores(ask(all_variants=True))) == ["Hare", "Tortoise", "Snail"]


@pytest.mark.parametrize(
    ("speed", "care", "start", "end"),
    [
        (0.1, 0.3, "Next is worse than Hare", "Speed is 0.1, down from 0.9."),
        (0.9, 0.9, "Next is better than Hare", "Care is 0.9, up from 0.3."),
        (0.9, 0.3, "Too close to call", "Next passes the gate."),
        (0.8, 0.9, "Next fails the gate: Speed is 0.8, down from 0.9. Next is better", "up from 0.3."),
    ],
)
def test_against_a_baseline_the_finding_and_the_verdict_tell_one_story_of_the_latest_build(
    db, caller, project, ask, speed, care, start, end
):
    add_rivals(db, caller, project)
    add_variant(db, caller, project, "Next", speed=speed, care=care)
    variants.put(db, caller, project_id=project, name="Hare", change=variants.VariantUpdate(is_baseline=True))
    headline = findings.latest(db, caller, project_id=project).headline
    assert headline == ask().verdict.headline
    assert headline.startswith(start)
    assert headline.endswith(end)


def test_a_mistyped_metric_is_met_with_the_projects_nearest(db, caller, project, ask):
    add_variant(db, caller, project, "Hare", speed=0.9)
    add_tree(db, caller, project, sped=1)
    assert any('"speed"' in warning for warning in ask().verdict.warnings)


def test_a_saved_verdict_outlives_changes_to_its_tree_and_data(db, caller, project, ask):
    stored = add_rivals(db, caller, project)
    add_run(db, caller, project, "Hare", state="running", speed=0)
    saved = saved_verdicts.save(db, caller, project_id=project, question=VerdictQuestion(), title="Review")
    assert (saved.answer, len(saved.runs)) == (ask(), 10)
    add_variant(db, caller, project, "Hare", speed=0.1, care=0.1)
    trees.save(db, caller, tree_id=stored.id, tree=reweigh(stored.tree, {"Care": 9}))
    trees.delete(db, caller, tree_id=stored.id)
    assert saved_verdicts.get(db, caller, verdict_id=saved.id) == saved


def test_another_projects_tree_is_not_found(db, caller, project, ask):
    other = add_tree(db, caller, projects.create(db, caller, name="Other").id, speed=1)
    with pytest.raises(NotFound):
        ask(tree=other.id)


def test_a_rater_sees_no_ratings_through_a_verdict_before_giving_their_own(api, db, caller, project):
    rater = add_member(db, caller, project, "rater")
    as_rater = {"Authorization": f"Bearer {credentials.create_token(db, rater, name='own').token}"}
    here, rating = f"/projects/{project}", {"variant": "Hare", "answers": ANSWERS}
    api.post(f"{here}/ratings", json=rating)
    assert api.get(f"{here}/finding").json()["section"] == "ratings"
    leaf = {"name": "Impact", "metric": "rating.game.impact"}
    api.post(f"{here}/trees", json={"name": "Rated", "root": {"name": "All", "children": [leaf]}})

    def score(**options):
        return api.get(f"{here}/verdict", **options).json()["verdict"]["variants"][0]["score"]

    assert (score(), score(headers=as_rater)) == (1, None)
    api.post(f"{here}/ratings", json=rating | {"answers": ANSWERS | {"impact": 3}}, headers=as_rater)
    assert score(headers=as_rater) == 2
