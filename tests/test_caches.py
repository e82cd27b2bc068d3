"""Whatever is shown through the caches equals a fresh computation, for every reader and after every kind of edit."""

import re
import subprocess
import sys
from contextlib import ExitStack
from datetime import timedelta
from types import SimpleNamespace
from unittest import mock

import pytest
from sqlalchemy import delete, update

from agentgauge.access import credentials
from agentgauge.features.archives.references import LEFT_BEHIND
from agentgauge.features.history import builds
from agentgauge.features.people import members
from agentgauge.features.runs import runs
from agentgauge.features.summaries import summaries
from agentgauge.server import VIEWS
from agentgauge.store import memo, stamps
from agentgauge.store.tables import metadata
from agentgauge.store.tables.base import now
from agentgauge.store.tables.series import SeriesRow
from tests.support.furnished import ANSWERS, EVENTS, call, furnish
from tests.support.long_projects import shrink
from tests.support.people import add_member
from tests.support.pinboard import Pinboard

CACHES = LEFT_BEHIND - {"credentials", "join_links", "match_feeds", "stamps"}
# Each copy of a form has a key of its own.
FORM_KEY = re.compile(r'name="_once" value="[^"]*"')
ELSEWHERE = """
import sys, sqlalchemy
with sqlalchemy.create_engine(sys.argv[1].replace("postgresql:", "postgresql+psycopg:")).begin() as connection:
    connection.exec_driver_sql("UPDATE runs SET left_out = true WHERE seed = '3'")
"""


def nights(first, last, base=3):
    rows = (
        f"night {night},{level},{seed},{night % 2},{night // 2},{base + night % 3 + seed / 7 + len(level) / 5}\n"
        for night in range(first, last + 1)
        for level in ("bay", "mine")
        for seed in (1, 2, 3)
    )
    return {"file": (f"nights-{first}.csv", "build,level,seed,radar,crew,energy\n" + "".join(rows))}


def tree(name, **metrics):
    leaves = [{"name": leaf, "metric": m, "scale": {"worst": 0, "best": 10}} for leaf, m in metrics.items()]
    return {"name": name, "root": {"name": "All", "children": leaves}}


@pytest.fixture
def made(api, db, caller, monkeypatch):
    """A long project with evidence of every kind, whose first builds lie before the window."""
    shrink(monkeypatch)
    monkeypatch.setattr(summaries, "MADE_BY_A_PAGE", 1000)
    made = furnish(api)
    made.here = f"/projects/{made.project_id}"
    call(api, "PATCH", f"/variants/{made.variant_id}", json={"is_baseline": False})
    call(api, "POST", f"{made.here}/imports", files=nights(1, 6))
    kinds = {"Rated": "rating.game.impact", "Talk": "journal.interactions", "Swarm": "anytime.score"}
    made.mixed_id = call(api, "POST", f"{made.here}/trees", json=tree("Mixed", **kinds))["id"]
    call(api, "POST", f"/trees/{made.tree_id}/choose")
    made.rater = add_member(db, caller, made.project_id, "rater")
    return made


@pytest.fixture
def readers(made, api, db, connect, token):
    """Each reader's client, with the addresses that they read."""
    here = made.here
    pages = {
        "overview": "",
        "verdict": "/verdict",
        "saved_verdict": f"/verdicts/{made.verdict_id}",
        "history": "/history",
        "ratings": "/ratings",
        "matches": "/matches",
        "metric": "/metrics?metric=energy",
        "heatmap": "/metrics/heatmap",
        "journal": f"/journals/{made.run_id}",
        "sweep": f"/sweeps/{made.sweep_id}",
        "scale": f"/trees/{made.tree_id}?node=Energy",
    }
    assert set(pages) == {view.name for view in VIEWS}
    board = Pinboard(api, made.project_id)
    for view, chart in {
        "verdict": "ranking-chart",
        "history": "line",
        "ratings": "bars",
        "journal": "goals",
    }.items():
        board.pin(pages[view], chart)
    link = call(api, "POST", f"{board.path}/links", json={})["url"]
    by_tree = [f"/api/v1{here}/verdict", f"/api/v1{here}/verdict?tree={made.mixed_id}&all_variants=true"]
    everything = [
        "/",
        *(here + page for page in pages.values()),
        *by_tree,
        *(f"/api/v1{here}/{part}" for part in ("history", "metrics", "finding", "gate")),
        f"/api/v1{board.path}/contents",
    ]
    with_ratings = [here + pages["ratings"], here + pages["journal"], by_tree[1], everything[-1]]
    raters_token = credentials.create_token(db, made.rater, name="rater").token
    with ExitStack() as stack:
        owner, rater = (
            stack.enter_context(connect(Authorization=f"Bearer {t}")) for t in (token, raters_token)
        )
        guest = stack.enter_context(connect())
        yield SimpleNamespace(
            owner=(owner, everything),
            rater=(rater, with_ratings),
            guest=(guest, [link]),
        )


def read(client, addresses):
    replies = {at: client.post(at, json={}) if at.endswith("/gate") else client.get(at) for at in addresses}
    assert all(reply.status_code < 500 for reply in replies.values())
    return {at: (reply.status_code, FORM_KEY.sub("", reply.text)) for at, reply in replies.items()}


def empty_stored_caches(db):
    with db.write() as session:
        session.connection().execute(update(SeriesRow).values(reduction=None))
        for name in CACHES:
            session.connection().execute(delete(metadata().tables[name]))


def read_afresh(client, addresses):
    """Read with an empty memo, and leave the server's own as it was."""
    with mock.patch.object(memo, "_MEMOS", {}):
        return read(client, addresses)


def edits(made, api, readers, db, caller, settings, monkeypatch):
    """Make one edit after another, and name each once it is made."""
    here, project = made.here, made.project_id

    def send(method, path, **body):
        return call(api, method, path, json=body)

    def mlflow(route, **body):
        return call(
            api, "POST", api.base_url.copy_with(path=f"/mlflow/api/2.0/mlflow/runs/{route}"), json=body
        )

    def train(variant, energy, parent=None):
        tags = {"variant": variant} | ({"mlflow.parentRunId": parent} if parent else {})
        pairs = [{"key": key, "value": value} for key, value in tags.items()]
        run = mlflow("create", experiment_id=str(project), tags=pairs)["run"]["info"]["run_id"]
        for metric in ("energy", "power"):
            mlflow("log-metric", run_id=run, key=metric, value=energy, timestamp=1)
        mlflow("update", run_id=run, status="FINISHED")
        return run

    def variant(name):
        return f"/variants/{send('POST', f'{here}/variants', name=name)['id']}"

    def runs_of(name):
        return [run["id"] for run in call(api, "GET", f"{here}/runs", params={"variant": name})["items"]]

    run = send("POST", f"{here}/runs", variant="night 2", scenario="bay", parameters={"seed": "4"})["id"]
    send("POST", f"/runs/{run}/measurements", points=[{"metric": "energy", "value": 9, "step": 0}])
    yield "start a run of an old build"
    later = now() + timedelta(days=1)
    with monkeypatch.context() as clock:
        for module in (stamps, runs):
            clock.setattr(module, "now", lambda: later)
        yield "let it go silent"
    send("PATCH", f"/runs/{run}", state="finished")
    yield "finish it"
    send("POST", f"/runs/{run}/measurements", points=[{"metric": "energy", "value": 7, "step": 1}])
    yield "log a point"
    imported = call(api, "POST", f"{here}/imports", files=nights(7, 8, base=1))["id"]
    yield "import"
    send("POST", f"/imports/{imported}/undo")
    yield "undo the import"
    send("POST", f"/imports/{imported}/redo")
    yield "redo it"
    send("PATCH", variant("night 2"), name="night 2b")
    yield "rename a build"
    send("PATCH", f"/runs/{run}", left_out=True)
    yield "leave a run out"
    send("PATCH", variant("night 5"), left_out=True)
    yield "leave a build out"
    send("PATCH", f"{here}/runs", runs=runs_of("night 3"), variant="night 2b")
    yield "merge two builds"
    first = int(variant("night 1").rpartition("/")[2])
    builds.mend(db, caller, project_id=project, positions={first: 8}, changes={})
    yield "reorder"
    send("PATCH", variant("night 7"), accepted=True)
    yield "accept a build"
    send("PATCH", variant("night 2b"), is_baseline=True)
    yield "pin a baseline"
    send("PATCH", variant("night 2b"), is_baseline=False)
    edited = tree("Kitchen", Energy="energy")
    edited["root"]["children"][0] |= {"scale": {"worst": 0, "best": 20}, "over_steps": "mean"}
    send("PUT", f"/trees/{made.tree_id}", **edited)
    yield "edit the tree"
    send(
        "POST", f"/runs/{made.run_id}/events", events=[each | {"time": 20 + each["time"]} for each in EVENTS]
    )
    yield "log events"
    rules = call(api, "GET", f"{here}/journal-settings")
    send("PUT", f"{here}/journal-settings", **rules | {"gap": 1})
    yield "change the journal rules"
    send("PUT", f"/runs/{made.run_id}/interactions/2", goal="information")
    yield "tag an interaction"
    call(
        readers.rater[0],
        "POST",
        f"/api/v1{here}/ratings",
        json={"variant": "old", "answers": ANSWERS | {"impact": 3}},
    )
    yield "rate"
    send("PUT", f"{here}/rubrics/game/weights", game_type="rts")
    yield "change the rubric"
    raters = call(api, "GET", f"{here}/raters")["items"]
    send("DELETE", f"/raters/{next(each['id'] for each in raters if each['name'] == 'admin')}")
    yield "delete a rater"
    cell = {"variant": "old", "mode": "direct", "observation": 1, "communication": 2}
    send("POST", f"/sweeps/{made.sweep_id}/attachments", **cell | {"variant": "night 4"})
    yield "attach a sweep's cell"
    games = [{"players": ["night 4", "night 6"], "winner": f"night {n}"} for n in (4, 6, 6)]
    send("POST", f"{here}/matches", matches=games, collector="arena")
    yield "add matches"
    send("POST", f"{here}/matches/collectors", collector="arena", playing=False)
    yield "stop playing"
    send("PATCH", f"{here}/matches", matches=[1], left_out=True)
    yield "leave a match out"
    parent = train("new", 30)
    yield "log through MLflow"
    child = train("night 6", 1, parent)
    yield "nest a run of another build in it"
    send("PUT", f"{here}/matching", metrics={"pull": "power"})
    yield "match MLflow's runs"
    mlflow("delete-tag", run_id=child, key="mlflow.parentRunId")
    yield "delete the tag that nests it"
    subprocess.run([sys.executable, "-c", ELSEWHERE, settings.database_url], check=True)
    yield "edit from another process"
    send("DELETE", f"/sweeps/{made.sweep_id}")
    yield "delete the sweep"
    for role in ("viewer", "editor", "rater"):
        members.put(db, caller, project_id=project, name="rater", role=role)
        yield f"make the rater a {role}"
    send("DELETE", f"{here}/members/{made.rater.user_id}")
    yield "remove the rater"
    send("DELETE", here)
    yield "delete the project"


@pytest.mark.slow
@pytest.mark.simulation
def test_every_view_equals_a_fresh_computation_after_every_kind_of_edit(
    made, api, readers, db, caller, settings, monkeypatch
):
    def read_by_all():
        return {name: read(*reader) for name, reader in vars(readers).items()}

    before, unseen = read_by_all(), []
    assert {status for shown in before.values() for status, _ in shown.values()} == {200}
    assert read_by_all() == before, "A reader has changed a shared result."
    for edit in edits(made, api, readers, db, caller, settings, monkeypatch):
        cached = read_by_all()
        unseen += [edit] if cached == before else []
        empty_stored_caches(db)
        # In the opposite order, so that what one reader left for another would differ.
        for name, reader in reversed(vars(readers).items()):
            for address, (status, text) in read_afresh(*reader).items():
                held_status, held = cached[name][address]
                assert (held_status, held.splitlines()) == (status, text.splitlines()), (edit, name, address)
        before = cached
    assert not unseen, "An edit that nothing shows tests nothing."
