import os

import pytest

# Before MLflow is imported: it would otherwise report its use to its makers.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"


@pytest.fixture
def mlflow(url, token, monkeypatch, tmp_path):
    """The real client, set up as a user would: by two environment variables."""
    import mlflow
    from mlflow.tracking import fluent

    monkeypatch.chdir(tmp_path)
    # The client keeps its experiment in the environment and in a global.
    monkeypatch.setattr(
        os, "environ", {name: value for name, value in os.environ.items() if "MLFLOW" not in name}
    )
    monkeypatch.setattr(fluent, "_active_experiment_id", None)
    os.environ.update(
        MLFLOW_TRACKING_URI=f"{url}/mlflow",
        MLFLOW_TRACKING_TOKEN=token,
        MLFLOW_DISABLE_TELEMETRY="true",
        MLFLOW_HTTP_REQUEST_MAX_RETRIES="0",
        NO_PROXY="127.0.0.1",
    )
    yield mlflow
    while mlflow.active_run():
        mlflow.end_run()


@pytest.fixture
def listed(api):
    """What our own API lists in the newest project."""

    def items(things):
        project = api.get("/projects").json()["items"][0]["id"]
        return api.get(f"/projects/{project}/{things}").json()["items"]

    return items
