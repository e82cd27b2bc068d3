"""A project with a matching, nested runs and deleted rubrics, and what its API answers as it is used further.

`python -m tests.frozen.matched.story CHECKOUT SCHEMA` freezes what the release in that checkout makes of it.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.support.furnished import call
from tests.support.programs import server_process

BASELINE = "variant,scenario,seed,reward,curve\n" + "".join(
    f"stock,dock-{crew}p,{seed},{crew + seed / 4},1\n" for crew in (2, 4) for seed in (0, 1, 2)
)
TREE = {"name": "Port", "root": {"name": "Reward", "metric": "reward", "scale": {"worst": 0, "best": 10}}}
MATCHING = {
    "name_by": "algo",
    "task_by": "env",
    "ignored": ["crew"],
    "tasks": {"port-2": "dock-2p", "port-4": "dock-4p"},
    "metrics": {"reward": "eval/return", "curve": "eval/return", "damage": "dents"},
}


def mlflow(api, path, method="POST", **options):
    return call(api, method, api.base_url.copy_with(path=f"/mlflow/api/2.0/mlflow/{path}"), **options)


def log(api, run, metrics=(), step=1, **parameters):
    values = [{"key": key, "value": value, "step": step, "timestamp": step} for key, value in metrics]
    pairs = [{"key": key, "value": str(value)} for key, value in parameters.items()]
    mlflow(api, "runs/log-batch", json={"run_id": run, "metrics": values, "params": pairs})


def train(api, project, name, reward=None, tags=None, **parameters):
    pairs = [{"key": key, "value": value} for key, value in (tags or {}).items()]
    body = {"experiment_id": str(project), "run_name": name, "tags": pairs}
    run = mlflow(api, "runs/create", json=body)["run"]["info"]["run_id"]
    log(api, run, **parameters)
    for step in () if reward is None else (1, 2):
        log(api, run, [("eval/return", reward + step / 8)], step)
    mlflow(api, "runs/update", json={"run_id": run, "status": "FINISHED"})
    return run


def listed(api, project, things, **query):
    return call(api, "GET", f"/projects/{project}/{things}", params=query)["items"]


def fill(api):
    """Return the project's id, and the part of MLflow's id for a nested run that survives an archive."""
    project = call(api, "POST", "/projects", json={"name": "Port"})["id"]
    here = f"/projects/{project}"
    call(api, "POST", f"{here}/imports", files={"file": ("stock.csv", BASELINE)})
    call(api, "POST", f"{here}/trees", json=TREE)
    parent = {"mlflow.parentRunId": train(api, project, "parent", algo="steady")}
    tuned = {"mlflow.parentRunId": train(api, project, "tuning", tags={"variant": "tuned"}, algo="swift")}
    train(api, project, "tuned child", None, tuned, seed=0)
    for crew in (2, 4):
        for seed in (0, 1, 2):
            own = {"env": f"port-{crew}", "seed": seed}
            train(api, project, f"swift {crew} {seed}", crew + 3 + seed / 3, algo="swift", crew=crew, **own)
            child = train(api, project, f"steady {crew} {seed}", crew - 1 + seed / 5, parent, **own)
    log(api, child, [("dents", 1)])
    swift = next(each for each in listed(api, project, "variants") if "crew=2" in each["name"])
    call(api, "PATCH", f"/variants/{swift['id']}", json={"name": "small crew"})
    call(api, "PUT", f"{here}/matching", json=MATCHING)
    train(api, project, "after the matching", 6, algo="swift", env="port-2", crew=2, seed=3)
    log(api, train(api, project, "dented", 5, algo="swift", env="port-4", crew=4, seed=3), [("dents", 1)])
    runs = {run["name"]: run["id"] for run in listed(api, project, "runs")}
    for run, metric, value in (("swift 2 0", "curve", 9), ("dented", "damage", 9), ("dented", "dents", 7)):
        point = {"metric": metric, "step": 3, "value": value}
        call(api, "POST", f"/runs/{runs[run]}/measurements", json={"points": [point]})
    for name in ("Gone", "Back"):
        rubric = {"name": name, "criteria": [{"title": "Fun", "scale": {"labels": ["no", "yes"]}}]}
        key = call(api, "POST", f"{here}/rubrics", json={"rubric": rubric})["rubric"]["key"]
        call(api, "DELETE", f"{here}/rubrics/{key}")
    call(api, "POST", f"{here}/rubrics/{key}/restore")
    return project, child[8:]


def answers(api, project, child):
    """Return what the API says of the project, without ids."""
    here, runs = f"/projects/{project}", listed(api, project, "runs")
    verdict = call(api, "GET", f"{here}/verdict")["verdict"]
    survey = call(api, "GET", f"{here}/matching")
    read_back = mlflow(api, "runs/get", "GET", params={"run_id": child})["run"]["data"]

    def values(run, metric):
        return api.get(f"/runs/{run['id']}/series", params={"metric": metric}).json().get("values")

    def deletions(key):
        return [each["deleted"] for each in api.get(f"{here}/rubrics/{key}/versions").json().get("items", ())]

    return {
        "winner": verdict["winner"],
        "scores": {each["name"]: each["score"] and round(each["score"], 9) for each in verdict["variants"]},
        "matching": survey["saved"] and survey["matching"],
        "places": {run["name"]: [run["variant"], run["scenario"], run["seed"]] for run in runs},
        **{
            metric: {run["name"]: values(run, metric) for run in runs}
            for metric in ("eval/return", *MATCHING["metrics"])
        },
        "read back": [read_back["metrics"], read_back["params"], [tag["key"] for tag in read_back["tags"]]],
        "rubrics": {key: deletions(key) for key in ("gone", "back")},
        "deleted": [each["rubric"]["key"] for each in listed(api, project, "rubrics", deleted=True)],
    }


def story(api, project, key):
    """Return the answers as the project is found, after more is logged, and once its matching is undone."""
    child = next(
        f"{run['id']:08x}{key}" for run in listed(api, project, "runs") if run["name"] == "steady 4 2"
    )
    found = answers(api, project, child)
    log(api, child, [("eval/return", 4)], step=5, seed=2)
    train(api, project, "later", 8, algo="swift", env="port-4", crew=4, seed=4)
    continued = answers(api, project, child)
    call(api, "DELETE", f"/projects/{project}/matching")
    return [found, continued, answers(api, project, child)]


def freeze(checkout, stem, folder):
    code = {"PYTHONPATH": f"{checkout}/app", "AGENTGAUGE_DATABASE_URL": f"sqlite:///{folder}/live.db"}

    def run(*arguments):
        command = [sys.executable, "-m", "agentgauge", *arguments]
        return subprocess.check_output(command, cwd=folder, env={**os.environ, **code}, text=True).strip()

    headers = {"Authorization": f"Bearer {run('token', 'create', 'freezing')}"}
    with (
        server_process(code["AGENTGAUGE_DATABASE_URL"], folder, **code) as server,
        httpx.Client(base_url=f"{server.url}/api/v1", headers=headers, timeout=120) as api,
    ):
        project, key = fill(api)
        run("backup", "backup")
        archive = api.get(f"/projects/{project}/archive").content
        copy = call(api, "POST", "/archives", files={"file": ("archive", archive)})["id"]
        told = {"key": key, "backup": story(api, project, key), "archive": story(api, copy, key)}
    files = {
        "backup": (folder / "backup").read_bytes(),
        "agentgauge": archive,
        "json": json.dumps(told).encode(),
    }
    for kind, content in files.items():
        Path(f"{stem}.{kind}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        freeze(Path(sys.argv[1]).resolve(), Path(__file__).with_name(sys.argv[2]), Path(scratch))
