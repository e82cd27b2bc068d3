from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import pytest

from agentgauge.access import credentials
from tests.support.people import add_account, add_member

CHAT = [
    {"name": "planner", "role": "assistant", "content": "Take the north road."},
    {"name": "driver", "role": "user", "content": "It is flooded."},
]


def test_files_are_kept_with_the_run_listed_replaced_and_given_back(mlflow, api, listed, settings):
    Path("weights é.bin").write_bytes(bytes(range(256)) * 2000)
    with mlflow.start_run() as active:
        mlflow.log_dict({"draft": True}, "notes/plan.json")
        mlflow.log_dict({"draft": False}, "notes/plan.json")
        mlflow.log_artifact("weights é.bin")
        mlflow.log_text("<script>", "notes/deep/page.html")
    client, run = mlflow.MlflowClient(), active.info.run_id
    top = [(file.path, file.is_dir, file.file_size) for file in client.list_artifacts(run)]
    assert top == [("notes", True, None), ("weights é.bin", False, 512_000)]
    assert [file.path for file in client.list_artifacts(run, "notes")] == ["notes/deep", "notes/plan.json"]
    assert mlflow.artifacts.load_dict(f"{active.info.artifact_uri}/notes/plan.json") == {"draft": False}
    ours = {file["path"]: api.get(f"/artifacts/{file['id']}") for file in listed("artifacts")}
    assert ours["weights é.bin"].content == Path("weights é.bin").read_bytes()
    assert ours["notes/deep/page.html"].headers["content-disposition"].startswith("attachment")
    assert len(list((settings.data_folder / "artifacts").iterdir())) == 3


def test_a_chat_history_is_read_once_as_the_journal_of_its_run(mlflow, api, listed):
    with mlflow.start_run():
        mlflow.log_dict(CHAT, "chat.json")
        mlflow.log_text("step,loss\n1,0.5\n2,0.25\n", "losses.csv")
    chat, losses = listed("artifacts")
    assert api.post(f"/artifacts/{chat['id']}/journal").json()["events"] == 2
    assert api.post(f"/artifacts/{chat['id']}/journal").status_code == 409
    assert "holds measurements" in api.post(f"/artifacts/{losses['id']}/journal").json()["detail"]
    assert "journal.count.message" in {metric["name"] for metric in listed("metrics")}
    assert len(listed("runs")) == 1


def test_the_page_asks_for_a_pattern_only_when_a_log_needs_one(mlflow, site, listed):
    with mlflow.start_run():
        mlflow.log_text("3 | scout says go\n4 | guard says no\nrubbish\n", "radio.log")
    (file,) = listed("artifacts")
    page = site.get("/projects/1/artifacts").text
    assert "Read as a journal" in page and 'name="pattern"' not in page
    refused = site.post("/projects/1/artifacts", data={"artifact": file["id"]})
    assert refused.status_code == 422 and 'name="pattern"' in refused.text
    form = {"artifact": file["id"], "pattern": "{time} | {agent} says {text}"}
    read = site.post("/projects/1/artifacts", data=form, follow_redirects=False)
    assert read.headers["location"] == f"/projects/1/journals/{file['run_id']}"
    assert "Open the journal" in site.get("/projects/1/artifacts").text


@pytest.mark.parametrize("overrides", [{"max_upload_mb": 0.01}])
def test_a_refused_upload_leaves_no_file(mlflow, api, url, listed, settings):
    run = mlflow.MlflowClient().create_run("0").info.run_id
    root = f"{url}/mlflow/api/2.0/mlflow-artifacts/artifacts/0"
    replies = [
        api.put(f"{root}/{run}/artifacts/big.bin", content=iter([b"x" * 6000] * 3)),
        api.put(f"{root}/{run}/artifacts/%2E%2E/up.txt", content=b"x"),
        api.put(f"{root}/{run}/artifacts", content=b"x"),
        api.put(f"{root}/{'0' * 32}/artifacts/a.txt", content=b"x"),
        api.put(f"{root}/models/m-1/artifacts/a.txt", content=b"x"),
    ]
    assert [reply.status_code for reply in replies] == [400, 400, 400, 404, 404]
    assert listed("artifacts") == list(settings.data_folder.glob("artifacts/*")) == []


def test_a_viewer_may_read_but_not_log_and_an_outsider_finds_nothing(
    mlflow, db, caller, project, monkeypatch
):
    client = mlflow.MlflowClient()
    run = client.create_run(str(project)).info.run_id
    client.log_text(run, "first", "note.txt")
    viewer, outsider = add_member(db, caller, project, "viewer"), add_account(db, "outsider")
    for person, refusal in ((viewer, "PERMISSION_DENIED|403"), (outsider, "RESOURCE_DOES_NOT_EXIST|404")):
        monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", credentials.create_token(db, person, name="own").token)
        for log, *arguments in [
            (client.log_metric, "gain", 1),
            (client.log_text, "second", "note.txt"),
            (client.set_terminated,),
        ]:
            with pytest.raises(Exception, match=refusal):
                log(run, *arguments)
        assert (client.get_experiment_by_name("Harbour") is None) == (person is outsider)


def test_a_logged_model_is_a_folder_of_its_run_and_repeats_no_value(mlflow, listed):
    def save_model(path, mlflow_model):
        Path(path).mkdir()
        Path(path, "weights.bin").write_bytes(b"123")
        mlflow_model.save(Path(path, "MLmodel"))

    with mlflow.start_run() as active:
        for value in (4, 5):
            mlflow.log_metric("gain", value)
        mlflow.models.Model.log(None, SimpleNamespace(save_model=save_model), name="policy")
    assert {file["path"] for file in listed("artifacts")} == {"policy/MLmodel", "policy/weights.bin"}
    history = mlflow.MlflowClient().get_metric_history(active.info.run_id, "gain")
    assert [point.value for point in history] == [4, 5] and listed("runs")[0]["state"] == "finished"


def test_models_of_one_name_are_all_kept_and_the_name_means_the_latest(mlflow, listed):
    def log(weights):
        def save_model(path, mlflow_model):
            Path(path).mkdir()
            Path(path, "weights.txt").write_text(weights)
            mlflow_model.save(Path(path, "MLmodel"))

        return mlflow.models.Model.log(None, SimpleNamespace(save_model=save_model), name="policy")

    def weights_at(uri):
        return Path(
            mlflow.artifacts.download_artifacts(uri, dst_path=mkdtemp(dir=".")), "weights.txt"
        ).read_text()

    with mlflow.start_run() as active:
        logged = [log(weights) for weights in ("early", "middle", "late")]
    assert [weights_at(model.model_uri) for model in logged] == ["early", "middle", "late"]
    assert weights_at(f"runs:/{active.info.run_id}/policy") == "late"
    assert mlflow.get_logged_model(logged[1].model_id).name == "policy"
    assert {file["path"].split("/")[0] for file in listed("artifacts")} == {"policy", "policy.2", "policy.3"}
