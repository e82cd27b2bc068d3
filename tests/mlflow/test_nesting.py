"""Nested runs, logged by the real client. Scores and p-values are checked against NumPy and SciPy."""

import re
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from scipy import stats

from agentgauge.features.mlflow import places
from tests.support.furnished import call

TREE = {"root": {"name": "Return", "metric": "return", "scale": {"worst": 0, "best": 100}}}


@pytest.fixture
def run(mlflow, api, project):
    """Opens a run inside whichever is open. `value` is its return."""
    call(api, "POST", f"/projects/{project}/trees", json=TREE)
    mlflow.set_experiment("Harbour")

    @contextmanager
    def opened(value=None, tags=None, **parameters):
        with mlflow.start_run(nested=True, tags=tags) as active:
            mlflow.log_params(parameters)
            if value is not None:
                mlflow.log_metric("return", value)
            yield active.info.run_id

    return opened


@pytest.fixture
def leaf(run):
    def logged(value=None, **parameters):
        with run(value, **parameters) as run_id:
            return run_id

    return logged


@pytest.fixture
def check(api, project):
    """Holds that the verdict has exactly these variants, each with the mean of its values and no failed run."""

    def checked(values):
        verdict = call(api, "GET", f"/projects/{project}/verdict")["verdict"]
        scores = {each["name"]: each["score"] for each in verdict["variants"]}
        assert scores == pytest.approx({name: own and np.mean(own) / 100 for name, own in values.items()})
        assert not any(each["blank"] or each["crashed"] for each in verdict["variants"] if each["score"])
        return verdict

    return checked


def p_value(verdict):
    return verdict["differences"][0]["p"]


def runs_page(api, url, project):
    return api.get(f"{url}/projects/{project}/runs").text


@pytest.mark.parametrize("late", [False, True])
def test_children_of_different_parents_are_different_variants(mlflow, run, leaf, check, api, project, late):
    values = {}
    for algo, means in {"ppo": {0.01: 90, 0.001: 60}, "dqn": {0.01: 10, 0.001: 62}}.items():
        with run(**{} if late else {"algo": algo}):
            for lr, mean in means.items():
                values[f"algo={algo}, lr={lr}"] = own = [mean, mean + 1 + 100 * lr, mean - 2]
                for seed, value in enumerate(own):
                    leaf(value, lr=lr, seed=seed)
            mlflow.log_param("algo", algo)
    assert check(values)["winner"] == "algo=ppo, lr=0.01"
    gate = call(api, "POST", f"/projects/{project}/gate", json={"fail_under": 0.1})
    assert gate["candidate"] == "algo=dqn, lr=0.001"


@pytest.mark.parametrize("also", [{}, {"return_std": 3}])
def test_a_parents_mean_is_no_further_seed(mlflow, run, leaf, check, api, url, project, also):
    values = {"algo=a": [50, 56, 53], "algo=b": [45.5, 51.5, 48.5]}
    for first, (algo, own) in zip((0, 3), zip("ab", values.values(), strict=True), strict=True):
        with run(algo=algo) as parent:
            for seed, value in enumerate(own, first):
                leaf(value, seed=seed)
            mlflow.log_metrics({"return": np.mean(own), **also})
    verdict = check(values)
    assert verdict["winner"] is None
    assert p_value(verdict) == pytest.approx(stats.ttest_ind(*values.values(), equal_var=False).pvalue)
    summary = call(api, "GET", f"/projects/{project}/metrics/summary", params={"metric": "return"})
    assert [each["used"] for each in summary["standings"]] == [3, 3]
    assert mlflow.get_run(parent).data.metrics["return"] == 48.5
    why = "For return, its nested runs count" if also else "It only groups its nested runs"
    assert runs_page(api, url, project).count(why) == 2


@pytest.mark.parametrize("metrics", [{}, {"mean_return": 1}])
def test_a_parent_is_no_failed_run_but_a_child_without_a_value_is(
    mlflow, run, leaf, check, api, project, metrics
):
    values = {"algo=a": [41, 39, 40], "algo=b": [50, 51, 49.5]}
    for algo, own in zip("ab", values.values(), strict=True):
        with run(algo=algo) as parent:
            for seed, value in enumerate(own):
                leaf(value, seed=seed)
            mlflow.log_metrics(metrics)
    verdict = check(values)
    assert p_value(verdict) == pytest.approx(stats.ttest_rel(*values.values()).pvalue)
    assert (verdict["winner"], verdict["warnings"]) == ("algo=b", []) and "3 seeds" in verdict["design"]
    assert call(api, "POST", f"/projects/{project}/gate", json={"baseline": "algo=a"})["passed"]
    with mlflow.start_run(parent):
        leaf(seed=3)
    assert not call(api, "POST", f"/projects/{project}/gate", json={"baseline": "algo=a"})["passed"]


def test_a_parent_for_each_seed_pools_and_pairs_its_children(mlflow, run, leaf, check):
    values = {"lr=1": [50, 70, 30], "lr=2": [48, 67, 29]}
    for seed, name in enumerate(["brave-fox-12", "calm-owl-7", "shy-elk-301"]):
        with run(seed=seed, out_dir=f"out/{seed}", run_name=name, timestamp=f"2026-03-14 09:2{seed}:53"):
            for lr, own in enumerate(values.values(), 1):
                leaf(own[seed], lr=lr)
            mlflow.log_params({"best_lr": seed, "lr": 1})
    verdict = check(values)
    assert p_value(verdict) == pytest.approx(stats.ttest_rel(*values.values()).pvalue)


@pytest.mark.parametrize(
    "parameters",
    [
        {"run_name": "ppo-pong-1", "seed": "1"},
        {"lr": "1", "run_name": "ppo", "exp_name": "ppo-pong-1", "model_name_or_path": "ckpt/a"},
        {"start_time": "2026-03-14 09:00:00", "time": "30", "total_steps": "1000000000"},
    ],
)
def test_what_may_tell_parents_apart_is_handed_down(parameters):
    assert places.handed_down(parameters, None) == parameters


def test_three_levels_keep_a_tagged_studys_algorithms_apart(mlflow, run, leaf, check):
    values = {"variant=study, algo=a": [50, 56], "variant=study, algo=b": [40, 42]}
    with run(99):
        for algo, own in zip("ab", values.values(), strict=True):
            with run(algo=algo):
                for seed, value in enumerate(own):
                    leaf(value, seed=seed)
        mlflow.set_tag("variant", "study")
    check(values)


def test_children_have_their_parents_scenario(run, leaf, listed):
    for scenario in ("fog", "sun"):
        with run(tags={"scenario": scenario}):
            leaf(1, seed=0)
    assert [each["scenario"] for each in listed("runs")] == ["sun", "sun", "fog", "fog"]


def test_a_training_keeps_its_metrics_beside_its_evaluations(mlflow, run, check, api, url, project):
    values = {"algo=a": [50, 56, 53], "algo=b": [45, 52, 47]}
    for algo, own in zip("ab", values.values(), strict=True):
        for seed, value in enumerate(own):
            with run(value, algo=algo, seed=seed):
                for step in range(3):
                    mlflow.log_metric("loss", 3 - step, step=step)
                with run():
                    mlflow.log_metrics({"loss": 1, "eval/score": 7})
    assert p_value(check(values)) == pytest.approx(stats.ttest_rel(*values.values()).pvalue)
    assert (
        re.findall(r"For (.*) in its place", runs_page(api, url, project)) == ["loss, its parent counts"] * 6
    )


def test_evaluations_of_one_training_are_one_seed(run, leaf, check):
    values = {"algo=a": [50, 60, 55], "algo=b": [52, 48, 47]}
    for algo, own in zip("ab", values.values(), strict=True):
        for seed, value in enumerate(own):
            with run(algo=algo, seed=seed):
                for evaluation, noise in enumerate((-0.1, 0.1)):
                    leaf(value + noise, seed=100 + evaluation)
    verdict = check(values)
    assert verdict["winner"] is None
    assert p_value(verdict) == pytest.approx(stats.ttest_rel(*values.values()).pvalue)


def test_a_searchs_best_value_is_no_contestant(mlflow, run, leaf, check):
    with run(algo="ppo"):
        for step, (lr, value) in enumerate([(1, 50), (2, 55)]):
            leaf(value, lr=lr)
            mlflow.log_metric("return", value, step=step)
        mlflow.log_param("lr", 2)
        mlflow.log_metric("return", 60, step=2)
    assert check({"algo=ppo, lr=1": [50], "algo=ppo, lr=2": [55]})["winner"] is None


def test_a_search_with_a_metric_of_its_own_keeps_no_trial_from_winning(mlflow, run, leaf, check):
    values = {"algo=ppo, lr=1": [50, 51, 53], "algo=ppo, lr=2": [70, 72, 71]}
    with run(algo="ppo"):
        for lr, own in enumerate(values.values(), 1):
            for seed, value in enumerate(own):
                leaf(value, lr=lr, seed=seed)
        mlflow.log_metric("best_return", 72)
    assert check(values | {"algo=ppo": None})["winner"] == "algo=ppo, lr=2"


def test_folds_are_compared_once_they_are_matched_as_seeds(run, leaf, check, api, project):
    values = {"model=a": [50, 60, 55], "model=b": [48, 57, 54]}
    for model, own in zip("ab", values.values(), strict=True):
        with run(np.mean(own), model=model):
            for fold, value in enumerate(own):
                leaf(value, fold=fold)
    call(api, "PUT", f"/projects/{project}/matching", json={"seed_by": "fold"})
    assert p_value(check(values)) == pytest.approx(stats.ttest_rel(*values.values()).pvalue)


def test_a_grid_searchs_candidates_are_a_variant_each(mlflow, listed):
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import GridSearchCV

    mlflow.sklearn.autolog(log_models=False, log_datasets=False)
    try:
        for slope in (1, 2):
            x = np.arange(8.0).reshape(8, 1)
            GridSearchCV(Ridge(), {"alpha": [0.1, 9]}, cv=2).fit(x, slope * x.ravel())
    finally:
        mlflow.sklearn.autolog(disable=True)
    children = [each["variant"] for each in listed("runs") if "alpha" in each["parameters"]]
    assert sorted(map(children.count, set(children))) == [2, 2]


def test_a_parent_may_be_named_later_and_a_circle_does_no_harm(mlflow, leaf, check, api, project):
    client = mlflow.MlflowClient()
    child, parent = leaf(50, seed=0), leaf(algo="a")
    client.set_tag(child, "mlflow.parentRunId", parent)
    client.set_tag(parent, "mlflow.parentRunId", child)
    check({"algo=a": [50]})
    archive = api.get(f"/projects/{project}/archive").content
    copy = call(api, "POST", "/archives", files={"file": ("copy", archive)})["id"]
    (variant,) = call(api, "GET", f"/projects/{copy}/verdict")["verdict"]["variants"]
    assert (variant["used"], variant["total"]) == (1, 1)


@pytest.mark.parametrize("seeded", [False, True])
def test_a_trainings_curve_counts_in_place_of_its_evaluations(
    mlflow, run, leaf, check, api, url, project, seeded
):
    values = {"algo=a": [90, 88, 91], "algo=b": [60, 63, 59]}
    for algo, early, own in zip("ab", (30, 50), values.values(), strict=True):
        for seed, value in enumerate(own):
            with run(algo=algo, **{"seed": seed} if seeded else {}):
                for step, point in enumerate((0, early, value)):
                    mlflow.log_metric("return", point, step=step)
                leaf(early)
    verdict = check(values)
    assert verdict["winner"] == "algo=a"
    assert [each["total"] for each in verdict["variants"]] == [3, 3]
    assert runs_page(api, url, project).count("For return, its parent counts in its place.") == 6


def test_a_training_that_crashes_after_an_evaluation_has_failed(run, leaf, api, project):
    for algo, own in {"a": [70, 71, 69], "b": [80, 82, 79]}.items():
        for seed, value in enumerate(own):
            with suppress(KeyError), run(algo=algo, seed=seed):
                leaf(value)
                if algo == "b":
                    raise KeyError
    verdict = call(api, "GET", f"/projects/{project}/verdict")["verdict"]
    assert {each["name"]: each["used"] for each in verdict["variants"]} == {"algo=a": 3, "algo=b": 0}
    assert verdict["winner"] != "algo=b"
    assert not call(api, "POST", f"/projects/{project}/gate", json={"baseline": "algo=a"})["passed"]
