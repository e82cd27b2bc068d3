"""A small project with one of everything, made through the API, and a description of it that holds no id."""

import re
from types import SimpleNamespace

from tests.support.programs import eventually

TABLE = "build,seed,step,agent,energy\n" + "".join(
    f"{build},{seed},{step},{agent},{base + seed + step / 4}\n"
    for build, base in (("old", 2), ("new", 5))
    for seed in (1, 2, 3)
    for step in (0, 1)
    for agent in ("cook", "guard")
)
EVENTS = [
    {"time": 0, "agent": "Cook", "kind": "message", "to": "Guard", "text": "Soup?"},
    {"time": 4, "agent": "Guard", "kind": "message", "to": "Cook", "text": "Danke schön."},
    {"time": 9, "agent": "Guard", "kind": "stuck"},
]
TREE = {
    "name": "Kitchen",
    "root": {
        "name": "All",
        "children": [{"name": "Energy", "metric": "energy", "scale": {"worst": 0, "best": 10}}],
    },
}
ANSWERS = {"impact": 1, "knowledge": 2, "success": 2, "interaction": 3, "deliberation": 3}
SWEEP = {
    "modes": ["direct"],
    "side": 7,
    "agents": 3,
    "iterations": 5,
    "repeats": 8,
    "observation": 1,
    "communication": 2,
}
ARTIFACT = "Notes from the kitchen.\n"


def call(api, method, path, **options):
    reply = api.request(method, path, **options)
    assert reply.is_success, f"{method} {path}: {reply.text}"
    return reply.json() if reply.content else None


def furnish(api, name="Kitchen"):
    """Make the project, and return the ids of all that it holds, named as the routes name them."""
    made = SimpleNamespace(
        project_id=call(api, "POST", "/projects", json={"name": name, "description": "Soup"})["id"]
    )
    here = f"/projects/{made.project_id}"
    made.import_id = call(api, "POST", f"{here}/imports", files={"file": ("energy.csv", TABLE)})["id"]
    details = {"name": "old", "commit": "c0ffee", "note": "The first", "is_baseline": True}
    made.variant_id = call(api, "POST", f"{here}/variants", json=details)["id"]
    _add_playtest(api, made, here)
    _add_mlflow_run(api, made)

    made.tree_id = call(api, "POST", f"{here}/trees", json=TREE)["id"]
    call(api, "PATCH", f"/trees/{made.tree_id}/weights", json={"weights": {"Energy": 2}})
    made.verdict_id = call(
        api, "POST", f"{here}/verdicts", params={"node": "Energy", "variant": ["old", "new"]}
    )["id"]

    _add_ratings(api, made, here)
    sweep = call(api, "POST", f"{here}/sweeps", json=SWEEP)
    made.sweep_id, made.job_id = sweep["id"], sweep["job"]["id"]
    cell = {"variant": "old", "mode": "direct", "observation": 1, "communication": 2}
    call(api, "POST", f"/sweeps/{made.sweep_id}/attachments", json=cell)
    eventually(lambda: call(api, "GET", f"/jobs/{made.job_id}")["state"] == "done")
    _add_dashboard(api, made, here)
    return made


def _add_playtest(api, made, here):
    made.run_id = call(api, "POST", f"{here}/runs", json={"variant": "old", "name": "playtest"})["id"]
    run = f"/runs/{made.run_id}"
    points = [{"metric": "loss", "value": value, "step": step} for step, value in enumerate(["NaN", 1.1e-13])]
    call(
        api,
        "POST",
        f"{run}/measurements",
        json={"points": [*points, {"metric": "mood", "value": "calm"}], "key": "a"},
    )
    call(api, "POST", f"{run}/events", json={"events": EVENTS})
    call(api, "PUT", f"{run}/interactions/1", json={"goal": "information"})
    call(api, "PATCH", run, json={"state": "finished"})


def _add_mlflow_run(api, made):
    root = api.base_url.copy_with(path="/mlflow/api/2.0/")
    body = {
        "experiment_id": str(made.project_id),
        "run_name": "logged",
        "tags": [{"key": "variant", "value": "old"}],
    }
    made.mlflow_run = call(api, "POST", root.join("mlflow/runs/create"), json=body)["run"]["info"]["run_id"]
    place = f"mlflow-artifacts/artifacts/{made.project_id}/{made.mlflow_run}/artifacts/notes.txt"
    call(api, "PUT", root.join(place), content=ARTIFACT)
    call(api, "POST", root.join("mlflow/runs/update"), json={"run_id": made.mlflow_run, "status": "FINISHED"})


def _add_ratings(api, made, here):
    call(api, "PUT", f"{here}/rubrics/game/weights", json={"game_type": "role"})
    cited = {"answer": 3, "note": "They chat", "lines": [f"{made.run_id}:2"]}
    call(api, "POST", f"{here}/ratings", json={"variant": "old", "answers": ANSWERS | {"interaction": cited}})
    invited = call(api, "POST", f"{here}/invitations", json={"variants": ["new"], "rater": "First rater"})
    made.invitation_id, made.rating_secret = invited["invitation"]["id"], invited["secret"]
    call(api, "POST", f"/links/{made.rating_secret}/forms/1", json={"answers": ANSWERS | {"impact": 3}})


def _add_dashboard(api, made, here):
    made.dashboard_id = call(api, "POST", f"{here}/dashboards", json={"name": "Weekly"})["id"]
    board, address = f"/dashboards/{made.dashboard_id}", f"{here}/verdict?tree={made.tree_id}"
    for frozen in (False, True):
        pin = {"kind": "chart", "address": address, "chart": "ranking-chart", "frozen": frozen}
        made.pin_id = call(api, "POST", f"{board}/pins", json=pin)["id"]
    call(api, "POST", f"{board}/pins", json={"kind": "verdict", "address": address, "frozen": True})
    made.comment_id = call(
        api, "POST", f"{here}/comments", json={"dashboard": made.dashboard_id, "text": "More salt"}
    )["id"]


def portrait(api, project_id):
    """What a furnished project holds, with every reference followed to a name."""
    here = f"/projects/{project_id}"

    def get(path, **query):
        return call(api, "GET", path, params=query)

    def items(path, *keys):
        return [[item[key] for key in keys] for item in get(path)["items"]]

    runs = {run["id"]: run for run in get(f"{here}/runs")["items"]}
    playtest = next(id_ for id_, run in runs.items() if run["name"] == "playtest")
    ((tree_id,),), ((sweep_id,),) = items(f"{here}/trees", "id"), items(f"{here}/sweeps", "id")
    ((artifact_id,),), ((board_id,),) = items(f"{here}/artifacts", "id"), items(f"{here}/dashboards", "id")
    (verdict_id,) = items(f"{here}/verdicts", "id")[-1]
    saved = get(f"/verdicts/{verdict_id}")
    return {
        "description": get(here)["description"],
        "variants": items(f"{here}/variants", "name", "date", "commit", "note", "is_baseline"),
        "runs": items(f"{here}/runs", "variant", "name", "seed", "state", "created_at"),
        "series": [
            [get(f"/runs/{playtest}/series", metric=name)[key] for key in ("steps", "values")]
            for name in ("loss", "mood")
        ],
        "events": [
            [event["agent"], event["kind"]] for (event,) in items(f"/runs/{playtest}/events", "event")
        ],
        "said": "Danke schön." in api.get(f"/runs/{playtest}/events.csv").text,
        "goals": items(f"/runs/{playtest}/interactions", "goal"),
        "imports": items(f"{here}/imports", "name", "state"),
        "artifact": api.get(f"/artifacts/{artifact_id}").text,
        "trees": [get(f"/trees/{tree_id}", version=version)["tree"] for version in (1, 2)],
        "scores": {v["name"]: round(v["score"], 9) for v in get(f"{here}/verdict")["verdict"]["variants"]},
        "saved": [
            saved["headline"],
            saved["answer"]["tree_id"] == tree_id,
            [runs[int(run["key"])]["name"] for run in saved["runs"]],
        ],
        "ratings": [_rating(item, runs) for item in get(f"{here}/ratings")["items"]],
        "invited": items(f"{here}/invitations", "variants"),
        "sweep": [get(f"/sweeps/{sweep_id}")[key] for key in ("state", "repeats", "answer")],
        "pins": [
            [kind, f"tree={tree_id}" in address]
            for kind, address in items(f"/dashboards/{board_id}/pins", "kind", "address")
        ],
        "pinned": re.findall(
            r"(?:old|new),0\.\d\d", api.get(f"/dashboards/{board_id}/files/tables.csv").text
        ),
        "comments": [
            [item["author"], item["text"]] for item in get(f"{here}/comments", dashboard=board_id)["items"]
        ],
        "attached": items(f"/sweeps/{sweep_id}/attachments", "variant"),
        "metrics": sorted(
            name for (name,) in items(f"{here}/metrics", "name") if not name.startswith("journal.")
        ),
    }


def _rating(item, runs):
    def lines(answer):
        return [f"{runs[int(line.split(':')[0])]['name']}:{line.split(':')[1]}" for line in answer["lines"]]

    answers = {
        key: [answer["level"], answer["note"], lines(answer)] for key, answer in item["answers"].items()
    }
    return [item["variant"], item["rater"], answers]
