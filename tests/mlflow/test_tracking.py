import math

import numpy as np
import pytest

from agentgauge.features.mlflow import places


def refused(mlflow, call, *arguments):
    with pytest.raises(mlflow.exceptions.MlflowException) as error:
        call(*arguments)
    return error.value.error_code, error.value.message


def test_a_script_that_logs_to_mlflow_logs_to_us(mlflow, api, listed):
    mlflow.set_experiment("Convoy")
    with mlflow.start_run(run_name="first light", tags={"scenario": "fog"}) as active:
        mlflow.log_params({"lr": 0.1, "seed": 2**60 + 1})
        for step in (2, 1):
            mlflow.log_metrics(
                {"train/loss": 1 / step, "agent/scout/sight/far": step, "agent/count": 3}, step=step
            )
        mlflow.log_metric("agent/guard/sight/far", 7, step=1)
    (run,) = listed("runs")
    assert (run["name"], run["variant"], run["scenario"]) == ("first light", "lr=0.1", "fog")
    assert (run["seed"], run["state"]) == (str(2**60 + 1), "finished") and "MLflow" in run["collector"]
    assert {metric["name"] for metric in listed("metrics")} == {"train/loss", "sight/far", "agent/count"}
    sight = api.get(f"/runs/{run['id']}/series", params={"metric": "sight/far"}).json()
    assert (sight["agents"], sight["values"]) == (["scout", "guard", "scout"], [1, 7, 2])

    stored = mlflow.get_run(active.info.run_id)
    assert stored.data.params == {"lr": "0.1", "seed": str(2**60 + 1)}
    assert stored.data.metrics == {
        "train/loss": 0.5,
        "agent/scout/sight/far": 2,
        "agent/guard/sight/far": 7,
        "agent/count": 3,
    }
    assert stored.info.status == "FINISHED" and stored.info.end_time >= stored.info.start_time
    assert mlflow.set_experiment("Convoy").experiment_id == stored.info.experiment_id


def test_runs_fall_into_variants_by_tag_else_by_parameters_less_the_seed(mlflow, api, listed):
    def run(*parameters, **tags):
        with mlflow.start_run():
            for name, value in parameters:
                mlflow.log_param(name, value)
            mlflow.set_tags(tags)

    mlflow.set_experiment("Convoy")
    run(("q", 0.5), ("n", 20), ("seed", 1))
    run(("seed", 2), ("n", 20), ("q", 0.5))
    run(("q", 0.5), ("n", 30))
    run(("q", 0.5), ("n", 20), variant="tuned")
    variants = listed("variants")
    assert [variant["name"] for variant in variants] == ["q=0.5, n=20", "q=0.5, n=30", "tuned"]
    assert variants[1]["parameters"] == {"q": "0.5", "n": "30"}

    api.patch(f"/variants/{variants[0]['id']}", json={"name": "stock"}).raise_for_status()
    run(("q", 0.5), ("n", 20), ("seed", 3))
    assert [run["variant"] for run in listed("runs")] == ["stock", "tuned", "q=0.5, n=30", "stock", "stock"]


def test_a_folder_for_each_seed_makes_no_variant_but_one_for_each_method_does(mlflow, listed):
    client = mlflow.MlflowClient()
    for folder, lr in [
        ("out/stock/seed{}", 1),
        ("out/tuned/seed{}", 1),
        ("runs/ppo-{}", 2),
        ("out/batch_1", 3),
    ]:
        for seed in (1, 2):
            place, run = folder.format(seed), client.create_run("0").info.run_id
            first = {"output_dir": place, "logging_dir": f"{place}/runs/Mar0{seed}_10-0{seed}-00_node{seed}"}
            # Hugging Face's trainer sends a hundred at a time, so the seed may come later than the folder.
            for batch in ({"lr": lr, **first} if lr < 3 else {"lr": lr, "output_dir": place}, {"seed": seed}):
                client.log_batch(run, params=[mlflow.entities.Param(k, str(v)) for k, v in batch.items()])
    placed = [run["variant"] for run in reversed(listed("runs"))]
    assert placed[::2] == placed[1::2] == [variant["name"] for variant in listed("variants")]
    assert (placed[0], placed[4]) == ("lr=1", "lr=2") and "output_dir=out/tuned/seed*" in placed[2]


@pytest.mark.parametrize(
    ("name", "value", "masked"),
    [
        ("output_dir", "out/v3/lr0.3/3", "out/v3/lr0.3/*"),
        ("trainer.save_path", "C:\\out\\layers_3\\seed_03", "C:\\out\\layers_3\\seed_*"),
        ("run_name", "ppo_s3_lr1e-3", "ppo_s*_lr1e-3"),
        ("run_name", "Pong-v5__ppo__3__1767225600", "Pong-v5__ppo__*__*"),
        ("log_dir", "multirun/2026-03-14/09-26-53/7", "multirun/*"),
        ("outdir", "/tmp/tmpk2_x9qaz/run-12", "/tmp/tmp*/run-*"),
        ("work_dir", "jobs/0b9e6c1e-52d4-4f0a-9c1b-7a3e5d8f2c64", "jobs/*"),
        ("output_dir", "nightly/2026-03-14/llama-3b", None),
        ("model_name_or_path", "ckpt/checkpoint-500", None),
        ("layers", "3", None),
    ],
)
def test_only_what_is_a_runs_own_is_masked_in_a_place(name, value, masked):
    assert places.masked({name: value}, "3") == {name: masked or value}


def test_seeds_of_other_names_make_no_variant(mlflow, listed):
    for seed in (1, 2):
        for own in ({"random_state": seed}, {"seed": seed, "data_seed": seed + 7, "use_seed": True}):
            with mlflow.start_run():
                mlflow.log_params({"alpha": 1, **own})
    placed = [(run["variant"], run["seed"]) for run in reversed(listed("runs"))]
    assert placed == [(name, seed) for seed in "12" for name in ("alpha=1", "alpha=1, use_seed=True")]


def test_scikit_learns_autolog_ends_a_good_run_as_finished(mlflow, listed):
    from sklearn.linear_model import Ridge

    mlflow.sklearn.autolog(log_models=False)
    try:
        Ridge(alpha=0.5).fit(np.arange(4.0).reshape(4, 1), np.arange(4.0))
    finally:
        mlflow.sklearn.autolog(disable=True)
    assert [run["state"] for run in listed("runs")] == ["finished"]
    assert mlflow.last_active_run().data.metrics["training_score"] > 0.9


def test_a_variant_that_somebody_has_edited_outlives_its_last_run(mlflow, api, listed):
    with mlflow.start_run(tags={"variant": "draft"}):
        api.patch(f"/variants/{listed('variants')[0]['id']}", json={"note": "Keep."}).raise_for_status()
        mlflow.set_tag("variant", "final")
    assert [variant["name"] for variant in listed("variants")] == ["draft", "final"]


def test_hundreds_of_parameters_make_short_names_that_differ(mlflow, listed):
    for last in ("a", "b", "a"):
        with mlflow.start_run():
            mlflow.log_params({**{f"option_{index}": index for index in range(150)}, "zeta": last})
    first, second = (variant["name"] for variant in listed("variants"))
    assert len(first) < 100 and second.startswith("zeta=b")
    assert [run["variant"] for run in listed("runs")] == [first, second, first]


def test_values_without_a_step_all_count_and_a_resent_request_adds_none(mlflow, api, listed):
    client = mlflow.MlflowClient()
    with mlflow.start_run() as active:
        for value, timestamp in [(5, 1002), (5, 1001), (9, 1003), (9, 1003)]:
            client.log_metric(active.info.run_id, "score", value, timestamp=timestamp)
    assert active.info.experiment_id == mlflow.get_experiment_by_name("Default").experiment_id == "0"
    history = client.get_metric_history(active.info.run_id, "score")
    assert [(point.value, point.timestamp, point.step) for point in history] == [
        (5, 1001, 0),
        (5, 1002, 0),
        (9, 1003, 0),
    ]
    assert api.get(f"/runs/{listed('runs')[0]['id']}/series?metric=score").json()["values"] == [5, 5, 9]


def test_history_comes_back_whole_by_page_by_agent_and_with_values_that_are_not_finite(mlflow, monkeypatch):
    monkeypatch.setattr("mlflow.tracking._tracking_service.client.GET_METRIC_HISTORY_MAX_RESULTS", 1000)
    monkeypatch.setattr("agentgauge.features.mlflow.protocol.runs._POINTS_AT_ONCE", 300)
    client, values = mlflow.MlflowClient(), [math.inf, -math.inf, 1.1e-13, *range(2500)]
    run = client.create_run("0").info.run_id
    points = [
        mlflow.entities.Metric("gain", value, 1_800_000_000_123, step) for step, value in enumerate(values)
    ]
    client.log_batch(run, points)
    client.log_metric(run, "agent/scout/gain", math.nan, step=4)
    history = client.get_metric_history(run, "gain")
    assert [point.value for point in history] == values
    assert {point.timestamp for point in history} == {1_800_000_000_123}
    assert [math.isnan(point.value) for point in client.get_metric_history(run, "agent/scout/gain")] == [True]
    assert client.get_metric_history(run, "agent/nobody/gain") == client.get_metric_history(run, "loss") == []


def test_a_failed_run_has_crashed_until_it_is_resumed(mlflow, listed):
    with pytest.raises(ZeroDivisionError), mlflow.start_run() as active:
        mlflow.log_metric("gain", 1 / 0)
    assert listed("runs")[0]["state"] == "crashed"
    with mlflow.start_run(active.info.run_id, run_name="second try"):
        assert [(run["state"], run["name"]) for run in listed("runs")] == [("running", "second try")]


def test_errors_have_mlflows_codes_and_store_nothing(mlflow, monkeypatch):
    client, entities = mlflow.MlflowClient(), mlflow.entities
    run = client.create_run(client.create_experiment("Convoy")).info.run_id
    client.log_param(run, "lr", 0.1)
    client.log_param(run, "lr", 0.1)
    changed = refused(
        mlflow, client.log_batch, run, [entities.Metric("gain", 1, 1, 1)], [entities.Param("lr", "0.2")]
    )
    assert changed[0] == "INVALID_PARAMETER_VALUE" and '"lr" is "0.1"' in changed[1]
    assert client.get_run(run).data.metrics == {}
    assert refused(mlflow, client.create_experiment, "Convoy")[0] == "RESOURCE_ALREADY_EXISTS"
    assert client.get_experiment_by_name("Flotilla") is None
    for experiment in ("77", "abc", "9" * 40):
        assert refused(mlflow, client.get_experiment, experiment)[0] == "RESOURCE_DOES_NOT_EXIST"
    for other in ("f" * 32, run[:8] + "0" * 24, "short"):
        assert refused(mlflow, client.log_metric, other, "gain", 1)[0] == "RESOURCE_DOES_NOT_EXIST"
    code, message = refused(mlflow, client.delete_run, run)
    assert code == "ENDPOINT_NOT_FOUND" and "does not support" in message and "runs/delete" in message
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", "stale")
    assert refused(mlflow, client.get_run, run)[0] == "UNAUTHENTICATED"


def test_other_clients_may_write_integers_as_text_and_bad_bodies_are_named(api, url):
    def post(call, **body):
        return api.post(f"{url}/mlflow/api/2.0/mlflow/runs/{call}", json=body)

    run = post("create", experiment_id="0", start_time="1000").json()["run"]["info"]["run_uuid"]
    point = {"key": "gain", "value": 1, "timestamp": "1500", "step": "3"}
    assert post("log-metric", run_uuid=run, model_id="m", **point).status_code == 200
    history = api.get(f"{url}/mlflow/api/2.0/mlflow/metrics/get-history?run_uuid={run}&metric_key=gain")
    assert history.json() == {"metrics": [{"key": "gain", "value": 1, "timestamp": 1500, "step": 3}]}
    for fault, named in [
        ({"value": "high"}, "metrics[1].value"),
        ({"step": 2**60}, "step"),
        ({"key": ""}, "key"),
    ]:
        reply = post("log-batch", run_id=run, metrics=[point, point | fault])
        assert (reply.status_code, reply.json()["error_code"]) == (400, "INVALID_PARAMETER_VALUE")
        assert named in reply.json()["message"]
    assert post("update", run_id=run, status="BORED").status_code == 400
