import gzip
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from agentgauge.access import credentials
from agentgauge.features.history.builds import builds_of
from agentgauge.features.metrics.selection import MetricSelection, chosen_series
from agentgauge.features.runs import variants
from agentgauge.store.migrate import open_database
from tests.support.projects import add_tree


@pytest.fixture
def add(api, project):
    def put(*names, **details):
        address = f"/projects/{project}/variants"
        return {name: api.post(address, json={"name": name, **details}).json()["id"] for name in names}

    return put


@pytest.fixture
def listed(api, project):
    def names(having="name"):
        return [v["name"] for v in api.get(f"/projects/{project}/variants").json()["items"] if v[having]]

    return names


def fields_of(site, project):
    """What a browser would send for the page as it stands."""
    fields = {}
    for tag in re.findall(r"<input[^>]*>", site.get(f"/projects/{project}/builds").text):
        if "checked" in tag or not re.search('type="(checkbox|radio)"', tag):
            name, value = (re.search(f' {part}="([^"]*)"', tag)[1] for part in ("name", "value"))
            fields.setdefault(name, []).append(value)
    return fields


def test_a_backfilled_night_is_not_the_latest_anywhere(api, db, caller, project, add, listed):
    arrival = ["night 8", "night 11", "night 10", "night 9"]
    for name in arrival:
        for seed in range(3):
            run = api.post(f"/projects/{project}/runs", json={"variant": name}).json()["id"]
            api.post(f"/runs/{run}/measurements", json={"points": [{"metric": "speed", "value": seed / 9}]})
            api.patch(f"/runs/{run}", json={"state": "finished"})
    add_tree(db, caller, project, speed=1)
    history = api.get(f"/projects/{project}/history").json()["history"]
    assert history["variants"] == listed() == ["night 8", "night 9", "night 10", "night 11"]
    gate = api.post(f"/projects/{project}/gate", json={"baseline": "previous"}).json()
    assert (gate["baseline"], gate["candidate"]) == ("night 10", "night 11")
    add("night 10", is_baseline=True)
    add("night 9", accepted=True)
    assert variants.baseline_and_latest(db, caller, project_id=project) == ("night 10", "night 11")
    assert variants.names(db, caller, project_id=project) == arrival
    with db.read() as session:
        series = chosen_series(session, caller, project, MetricSelection("speed"))
    assert [each.unit.variant for each in series[::3]] == listed()


def test_evaluate_gates_the_newest_by_name(cli):
    rows = (
        f"{name},{seed},{speed + seed / 100}" for name, speed in (("b10", 1), ("b9", 5)) for seed in range(6)
    )
    Path("runs.csv").write_text("\n".join(["build,seed,speed", *rows]))
    Path("tree.yaml").write_text("root: {name: Pace, metric: speed}")
    done = cli("evaluate", "tree.yaml", "runs.csv", "--baseline", "previous", "--json")
    assert (done.code, json.loads(done.out)["gate"]["candidate"]) == (1, "b10")


def test_the_date_follows_the_name_until_one_is_stated(site, api, project, add, listed):
    ids = add("13.03.2025", "02.03.2025")
    address = f"/variants/{ids['02.03.2025']}"
    assert api.get(address).json()["date"] == "2025-03-02T00:00:00Z"
    site.post(
        f"/projects/{project}{address}",
        data={"name": "20.03.2025", "date": "2025-03-02T00:00", "revision": 2},
    )
    assert listed() == ["13.03.2025", "20.03.2025"]
    assert api.patch(address, json={"date": "2025-03-05T00:00Z"}).json()["date"] == "2025-03-05T00:00:00Z"
    assert listed() == ["20.03.2025", "13.03.2025"]


def test_the_page_moves_builds_and_a_new_date_moves_one_again(site, project, add, listed):
    ids, address = add("b1", "b2", "b3", "b4"), f"/projects/{project}/builds"
    fields = fields_of(site, project)
    add("b5")
    site.post(address, data=fields | {f"position-{ids['b4']}": 1, f"position-{ids['b1']}": 3})
    assert listed() == ["b4", "b2", "b1", "b3", "b5"]
    add("b3", date="2020-01-01T00:00")
    assert listed() == ["b3", "b4", "b2", "b1", "b5"]
    site.post(f"{address}/order", data={"by": "names"})
    assert listed() == ["b3", "b1", "b2", "b4", "b5"]


def test_a_counter_that_began_again_is_mended_once(site, project, add, listed):
    add("#80", "#81", "#1")
    site.post(f"/projects/{project}/builds/order", data={"by": "arrival"})
    add("#3", "#2")
    assert listed() == ["#80", "#81", "#1", "#2", "#3"]


def test_the_page_marks_builds_and_undoes_nobody_elses_change(site, project, add, listed):
    ids, address = add("b2", "b3") | add("b1", is_baseline=True), f"/projects/{project}/builds"
    fields = fields_of(site, project)
    add("b3", left_out=True)
    site.post(address, data=fields | {"accepted": ids["b2"]})
    assert (listed("is_baseline"), listed("accepted"), listed("left_out")) == (["b2"], ["b2"], ["b3"])
    changed = {"is_baseline": ids["b1"], "accepted": ids["b3"], "left_out": []}
    site.post(address, data=fields_of(site, project) | changed)
    assert (listed("is_baseline"), listed("accepted"), listed("left_out")) == (["b1"], ["b3"], [])
    site.post(address, data=fields_of(site, project) | {"is_baseline": ""})
    assert listed("is_baseline") == []


@pytest.mark.parametrize(
    ("position", "reason"), [("9", "from 1 to 3, not 9"), ("last", "whole number"), ("3", "cannot both move")]
)
def test_a_bad_position_is_refused_and_changes_nothing(site, project, add, listed, position, reason):
    ids = add("b1", "b2", "b3")
    typed = {f"position-{ids['b1']}": position, f"position-{ids['b2']}": 3, "accepted": ids["b1"]}
    reply = site.post(f"/projects/{project}/builds", data=fields_of(site, project) | typed)
    assert (reply.status_code, reason in reply.text) == (422, True)
    assert (listed(), listed("accepted")) == (["b1", "b2", "b3"], [])


def test_an_older_database_keeps_stated_dates_and_mends_the_rest(tmp_path):
    file = tmp_path / "old.db"
    file.write_bytes(gzip.decompress((Path(__file__).parents[1] / "frozen/0001.db.gz").read_bytes()))
    with closing(sqlite3.connect(file)) as old, old:
        old.executemany(
            "INSERT INTO variants (id, project_id, name, date, revision, parameters, `commit`, note, is_baseline,"
            " left_out, hidden) VALUES (?, 1, ?, ?, ?, '{}', '', '', 0, 0, 0)",
            [
                (901, "b10", "2025-06-01 10:00:00.123456", 2),
                (902, "b9", "2025-06-01 11:00:00.123456", 1),
                (903, "b12", "2025-05-01 00:00:00.000000", 2),
                (904, "b11", "2025-05-02 00:00:00.654321", 2),
            ],
        )
        old.execute("UPDATE runs SET variant_id = 901, created_at = '2025-06-01 10:00:00.130000'")
    with closing(open_database(file)) as db:
        builds = builds_of(db, credentials.administrator(db), 1)
    assert [build.name for build in builds if build.id > 900] == ["b12", "b11", "b9", "b10"]
