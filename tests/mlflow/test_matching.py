import json

import pytest
from sqlalchemy import select

from agentgauge.access import credentials
from agentgauge.errors import Forbidden
from agentgauge.features.mlflow.matching import applying, guessing, survey
from agentgauge.features.projects import projects
from agentgauge.store.tables.series import ChunkRow, SeriesRow
from tests.support.people import add_member

FINAL, CURVE = "{task}/absolute/mean_episode_return", "{task}/mean_episode_return"
SEEDS = {
    f"seed_{seed}": {
        "absolute_metrics": {"mean_episode_return": [seed]},
        "step_0": {"step_count": 10, "mean_episode_return": [seed], "steps_per_second": [9]},
    }
    for seed in (0, 1)
}
MARL_EVAL = json.dumps({"Port": {"dock-2p": {"stock": SEEDS}, "dock-4p": {"stock": SEEDS}}})


@pytest.fixture
def add_file(api, project):
    def add(name="results.json", text=MARL_EVAL):
        api.post(f"/projects/{project}/imports", files={"file": (name, text)}).raise_for_status()

    return add


@pytest.fixture
def train(mlflow):
    def run(experiment="Harbour", crews=(2, 4), seeds=(0, 1), **parameters):
        mlflow.set_experiment(experiment)
        for crew in crews:
            for seed in seeds:
                with mlflow.start_run() as active:
                    mlflow.log_metric("eval/return", 5, step=10)
                    own = {"algo": "swift", "env": f"port-dock-{crew}p-v1", "crew": crew, "run.seed": seed}
                    mlflow.log_params({**own, "lr": 0.1, **parameters})
                    mlflow.log_metrics({"eval/return": 6, "train/return": 1, "final_return": crew}, step=20)
        return active.info.run_id

    return run


@pytest.fixture
def match(api, project):
    """Saves the guess, with any changes."""

    def save(**changes):
        guess = api.get(f"/projects/{project}/matching").json()["matching"]
        return api.put(f"/projects/{project}/matching", json=guess | changes)

    return save


@pytest.fixture
def notice(db, caller, project):
    return lambda: survey.notice(db, caller, project_id=project)


def means(api, project, metric):
    summary = api.get(f"/projects/{project}/metrics/summary", params={"metric": metric}).json()
    return {each["variant"]: (each["mean"], each["used"]) for each in summary["standings"]}


def test_matched_runs_are_one_variant_with_the_files_metrics_and_so_are_later_ones(
    mlflow, api, project, add_file, train, match, notice, listed
):
    add_file()
    first = train()
    assert "cannot be compared with stock yet" in notice() and '"env"' in notice()
    assert match().json()["matching"] == {
        "name_by": "algo",
        "task_by": "env",
        "seed_by": None,
        "ignored": ["crew"],
        "tasks": {"port-dock-2p-v1": "dock-2p", "port-dock-4p-v1": "dock-4p"},
        "metrics": {FINAL: "final_return", CURVE: "eval/return"},
    }
    assert notice() is None
    train(crews=[4], seeds=[2])
    train(crews=[4], seeds=[0], lr=0.5)
    train(crews=[4], seeds=[0], algo="stock")
    assert means(api, project, "dock-4p/absolute/mean_episode_return") == {
        "stock": (0.5, 2),
        "swift": (4, 3),
        "swift, lr=0.5": (4, 1),
        "stock (MLflow)": (4, 1),
    }
    newest = listed("runs")[0]
    curve = api.get(f"/runs/{newest['id']}/series", params={"metric": "dock-4p/mean_episode_return"}).json()
    assert (newest["seed"], newest["scenario"], curve["values"]) == ("0", None, [5, 6])

    read_back = mlflow.get_run(first).data
    assert read_back.metrics == {"eval/return": 6, "train/return": 1, "final_return": 4}
    assert not any("matching" in tag for tag in read_back.tags)


def test_a_matching_can_be_corrected_and_taken_back(api, project, add_file, train, match, listed):
    add_file()
    train(seeds=[0])
    before = listed("metrics"), [variant["name"] for variant in listed("variants")]
    match()
    match(metrics={FINAL: "train/return"}, ignored=["crew", "lr"])
    assert means(api, project, "dock-2p/absolute/mean_episode_return")["swift"] == (1, 1)
    assert "swift" not in means(api, project, "dock-2p/mean_episode_return")
    assert "Did you mean" in match(metrics={FINAL: "final_returns"}).json()["detail"]
    assert 'logs "train/return" itself' in match(metrics={"train/return": "eval/return"}).json()["detail"]
    assert match(task_by=None).json()["field"] == "task_by"
    api.delete(f"/projects/{project}/matching").raise_for_status()
    assert (listed("metrics"), [variant["name"] for variant in listed("variants")]) == before


def test_beside_a_table_the_task_becomes_the_scenario(api, project, add_file, train, match, listed):
    add_file("results.csv", "variant,scenario,seed,reward\nstock,dock-2p,0,1\nstock,dock-4p,0,3\n")
    train(seeds=[0])
    assert match().json()["comparable"]
    assert {run["scenario"] for run in listed("runs")} == {"dock-2p", "dock-4p"}
    assert means(api, project, "reward") == {"stock": (2, 2), "swift": (6, 2)}


def test_a_metric_that_a_run_logs_itself_replaces_its_alias(mlflow, api, project, add_file, train, match):
    add_file()
    run = train(crews=[2], seeds=[0])
    match()
    mlflow.MlflowClient().log_metric(run, "dock-2p/mean_episode_return", 70, step=1)
    assert means(api, project, "dock-2p/mean_episode_return")["swift"] == (70, 1)
    api.delete(f"/projects/{project}/matching")
    assert 70 in [mean for mean, _ in means(api, project, "dock-2p/mean_episode_return").values()]


def test_undoing_keeps_points_that_were_posted_under_a_matched_name(api, project, add_file, train, match):
    add_file()
    train(crews=[2], seeds=[0])
    match()
    run = max(item["id"] for item in api.get(f"/projects/{project}/runs").json()["items"])
    metric = "dock-2p/mean_episode_return"
    point = {"metric": metric, "step": 30, "value": 70}
    api.post(f"/runs/{run}/measurements", json={"points": [point]}).raise_for_status()
    api.delete(f"/projects/{project}/matching").raise_for_status()
    assert api.get(f"/runs/{run}/series", params={"metric": metric}).json()["values"][-1] == 70


def test_runs_that_went_to_their_experiments_project_can_be_fetched(
    mlflow, site, api, project, add_file, train, notice
):
    add_file()
    run = train("night job", seeds=[0])
    mlflow.MlflowClient().log_text(run, "calm", "notes.txt")
    page = f"/projects/{project}/matching"
    (other,) = api.get(page).json()["elsewhere"]
    assert "Move them here" in site.get(page).text
    assert "cannot be compared with stock" in site.post(f"{page}/runs", data={"source": other["id"]}).text
    assert api.get(f"/projects/{other['id']}/variants").json()["total"] == 0
    assert api.get(f"/projects/{project}/artifacts").json()["total"] == 1
    site.post(page, data={"as_logged": ""})
    assert notice() is None


def test_a_projects_token_logs_there_whatever_the_experiment_is_called(
    mlflow, db, caller, project, api, monkeypatch
):
    token = credentials.create_token(db, caller, name="one project", project_id=project).token
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", token)
    for _ in ("in the default experiment", "in its own"):
        with mlflow.start_run():
            mlflow.log_metric("gain", 1)
        mlflow.set_experiment("night job")
    assert api.get("/projects").json()["total"] == 1
    assert api.get(f"/projects/{project}/runs").json()["total"] == 2


@pytest.mark.parametrize(
    "runs",
    [
        [{"env": env, "lr": lr, "seed": seed} for env in ("cove", "reef") for lr in "12" for seed in "01"],
        [{"env": "cove", "lr": f"0.{seed}", "seed": seed} for seed in "123"],
        [{"algo": "a", "env": "cove", "lr": "1"}, {"algo": "b", "env": "reef", "lr": "2"}],
    ],
    ids=["a grid", "a random search", "algorithms on different tasks"],
)
def test_a_setting_is_not_guessed_to_follow_from_the_task(runs):
    found = guessing.guess(runs, [], ["cove", "reef"], [])
    assert (found.task_by, found.ignored) == ("env", [])


@pytest.mark.parametrize(
    ("wanted", "logged", "guessed"),
    [
        (CURVE, ["train/return", "eval/return", "best_return"], "eval/return"),
        (FINAL, ["eval/return", "best_return"], "best_return"),
        ("reward", ["eval/return", "reward"], "reward"),
        (CURVE, ["train/return"], None),
        (CURVE, ["best_return"], None),
        (CURVE, ["eval/return", "test/return"], None),
        (FINAL, ["eval/return"], None),
        (FINAL, ["best_return", "final_return"], None),
        ("final_reward", ["best_reward"], None),
        ("mean_reward", ["total_reward"], None),
    ],
)
def test_a_metric_is_guessed_only_where_just_one_means_the_same(wanted, logged, guessed):
    assert guessing.guess([{}], logged, [], [wanted]).metrics.get(wanted) == guessed


def test_two_tasks_are_never_guessed_to_be_one():
    runs = [{"env": env} for env in ("cove-easy", "cove-hard", "reef-v1")]
    found = guessing.guess(runs, [], ["cove", "reef"], [])
    assert found.tasks == {"cove-easy": "cove-easy", "cove-hard": "cove-hard", "reef-v1": "reef"}


def test_a_series_is_stored_once_and_grows_under_all_its_names(
    mlflow, api, db, project, add_file, train, match
):
    add_file()
    run = train(crews=[2], seeds=[0])
    match(metrics={FINAL: "eval/return", CURVE: "eval/return"})
    names = ["eval/return", FINAL.format(task="dock-2p"), CURVE.format(task="dock-2p")]
    assert [means(api, project, name)["swift"] for name in names] == [(6, 1)] * 3
    mlflow.MlflowClient().log_metric(run, "eval/return", 8, step=30)
    assert [means(api, project, name)["swift"] for name in names] == [(8, 1)] * 3
    with db.read() as session:
        stored = select(SeriesRow.metric).join(ChunkRow).where(SeriesRow.run_id == int(run[:8], 16))
        assert set(session.scalars(stored)) == {"eval/return", "train/return", "final_return"}


def test_a_task_in_the_names_of_a_scripts_metrics_needs_no_parameter():
    found = guessing.guess([{}], ["test/cove/reward", "test/reef/reward"], ["cove", "reef"], [CURVE])
    assert found.aliases(None) == {
        "cove/mean_episode_return": "test/cove/reward",
        "reef/mean_episode_return": "test/reef/reward",
    }


def arrangement(api, project):
    """Each variant, with the ids of its runs."""
    variants, runs = (api.get(f"/projects/{project}/{what}").json()["items"] for what in ("variants", "runs"))
    return [(each, [run["id"] for run in runs if run["variant_id"] == each["id"]]) for each in variants]


def test_undoing_restores_variants_that_were_edited_or_arranged_by_hand(
    api, project, add_file, train, match, listed
):
    add_file()
    train(seeds=[0], crews=[2, 4, 6])
    edit = {"name": "small crew", "note": "as shipped", "is_baseline": True}
    api.patch(f"/variants/{listed('variants')[1]['id']}", json=edit).raise_for_status()
    move = {"runs": [listed("runs")[0]["id"]], "variant": "by hand"}
    api.patch(f"/projects/{project}/runs", json=move).raise_for_status()
    before = arrangement(api, project)
    match()
    match(ignored=["crew", "lr"])
    assert [variant["name"] for variant in listed("variants")] == ["stock", "swift"]
    api.post(f"/projects/{project}/purge").raise_for_status()
    api.delete(f"/projects/{project}/matching").raise_for_status()
    assert arrangement(api, project) == before


def test_runs_of_a_variant_that_is_left_out_do_not_count_again(api, project, add_file, train, match, listed):
    add_file()
    train(seeds=[0], crews=[2, 4, 6])
    api.patch(f"/variants/{listed('variants')[-1]['id']}", json={"left_out": True}).raise_for_status()
    match()
    counted = {each["name"]: len(runs) for each, runs in arrangement(api, project) if not each["left_out"]}
    assert counted == {"stock": 4, "swift": 2}


def fetch(api, project):
    (other,) = api.get(f"/projects/{project}/matching").json()["elsewhere"]
    return api.post(f"/projects/{project}/matching/runs", json={"source": other["id"]})


def test_fetched_runs_bring_what_was_written_of_their_variant(api, project, train, listed):
    train("night job", seeds=[0], crews=[2])
    edit = {"name": "small crew", "note": "broken", "commit": "abc", "left_out": True}
    api.patch(f"/variants/{listed('variants')[0]['id']}", json=edit).raise_for_status()
    fetch(api, project).raise_for_status()
    ((variant, runs),) = arrangement(api, project)
    assert (variant | edit, len(runs)) == (variant, 1)


def test_a_matching_moves_with_an_archive_whose_runs_cannot_be_fetched_twice(
    api, project, add_file, train, match, listed
):
    add_file()
    train(seeds=[0])
    names = [variant["name"] for variant in listed("variants")]
    saved = match().json()["matching"]
    archive = api.get(f"/projects/{project}/archive").content
    copy = api.post("/archives", files={"file": ("a.zip", archive)}, data={"name": "Copy"}).json()["id"]
    assert api.get(f"/projects/{copy}/matching").json()["matching"] == saved
    refused = api.post(f"/projects/{project}/matching/runs", json={"source": copy})
    assert refused.status_code == 409 and "already" in refused.json()["detail"]
    api.delete(f"/projects/{copy}/matching").raise_for_status()
    assert [variant["name"] for variant, _ in arrangement(api, copy)] == names


def test_only_its_owner_takes_a_projects_runs_away(db, caller, project, train):
    train(seeds=[0], crews=[2])
    editor = add_member(db, caller, project, "editor")
    own = projects.create(db, editor, name="Mine").id
    assert survey.survey(db, editor, project_id=own).elsewhere == []
    with pytest.raises(Forbidden, match="owner"):
        applying.move_runs(db, editor, project_id=own, source_id=project)


def test_nested_seeds_join_their_parents_variant_and_read_back_as_logged(mlflow, api, project):
    mlflow.set_experiment("Harbour")
    for algo, tags, reward in (("swift", {}, 1), ("steady", {}, 2), ("swift", {"variant": "tuned"}, 3)):
        with mlflow.start_run(tags=tags):
            mlflow.log_param("algo", algo)
            for seed in (0, 1):
                with mlflow.start_run(nested=True) as child:
                    mlflow.log_param("seed", seed)
                    mlflow.log_metric("reward", reward)
    assert means(api, project, "reward") == {"algo=swift": (1, 2), "algo=steady": (2, 2), "tuned": (3, 2)}
    read_back = mlflow.get_run(child.info.run_id).data
    assert read_back.params == {"seed": "1"} and not any(
        tag.startswith("mlflow.agentgauge") for tag in read_back.tags
    )


def test_nested_runs_on_tasks_are_matched_by_their_parents_algorithm(mlflow, api, project, add_file, match):
    add_file()
    mlflow.set_experiment("Harbour")
    for algo, reward in (("swift", 1), ("steady", 2)):
        with mlflow.start_run():
            mlflow.log_params({"algo": algo, "lr": 0.1})
            for task in ("dock-2p", "dock-4p"):
                with mlflow.start_run(nested=True):
                    mlflow.log_params({"task": task, "seed": 0})
                    mlflow.log_metric("final_return", reward)
    assert match().json()["comparable"]
    found = means(api, project, "dock-4p/absolute/mean_episode_return")
    assert found == {"stock": (0.5, 2), "swift": (1, 1), "steady": (2, 1)}


def test_the_task_is_found_in_the_names_of_earlier_later_and_renamed_runs(
    mlflow, api, project, add_file, match
):
    def log(name):
        with mlflow.start_run(run_name=name) as run:
            mlflow.log_param("algo", "swift")
            mlflow.log_metric("final_return", 3)
        return run.info.run_id

    add_file()
    mlflow.set_experiment("Harbour")
    log("dock-2p_seed0")
    assert match(task_by="mlflow.runName").json()["comparable"]
    log("swift-dock-4p-s0")
    mlflow.MlflowClient().update_run(log("unnamed"), name="dock-4p again")
    found = [means(api, project, FINAL.format(task=task))["swift"] for task in ("dock-2p", "dock-4p")]
    assert found == [(3, 1), (3, 2)]


@pytest.fixture
def attempt(mlflow):
    def log(say, tasks):
        mlflow.set_experiment("Harbour")
        for task in tasks:
            with mlflow.start_run():
                mlflow.log_params({"algo": "swift", "seed": 0})
                say("task", task)
                mlflow.log_metric("reward", 1)

    return log


@pytest.mark.parametrize("call", ["log_param", "set_tag"])
def test_a_task_is_the_runs_own_and_splits_no_variant(mlflow, project, attempt, match, notice, listed, call):
    attempt(getattr(mlflow, call), ["q1", "q2"])
    assert {(run["variant"], run["task"]) for run in listed("runs")} == {
        ("algo=swift", "q1"),
        ("algo=swift", "q2"),
    }
    assert notice() is None and match().json()["matching"]["task_by"] is None
    assert {(run["task"], run["scenario"]) for run in listed("runs")} == {("q1", None), ("q2", None)}


def test_a_task_that_names_the_projects_scenarios_is_matched_as_one(
    mlflow, api, project, add_file, attempt, match, notice, listed
):
    add_file("results.csv", "variant,scenario,seed,reward\nstock,dock-2p,0,1\nstock,dock-4p,0,3\n")
    attempt(mlflow.log_param, ["dock-2p"])
    assert "cannot be compared" in notice() and match().json()["comparable"]
    assert (listed("runs")[0]["task"], listed("runs")[0]["scenario"]) == (None, "dock-2p")
    api.delete(f"/projects/{project}/matching").raise_for_status()
    assert (listed("runs")[0]["task"], listed("runs")[0]["scenario"]) == ("dock-2p", None)
