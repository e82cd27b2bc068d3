import html
import json
import re
import shlex
import sys
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
import pytest

from agentgauge.access import credentials
from agentgauge.features.projects import projects
from agentgauge.features.samples import samples
from agentgauge.store.migrate import open_database
from tests.support.policies import CALLER, write_module  # noqa: F401
from tests.support.programs import eventually
from tests.support.sweeps import plan_of
from tests.sweeps.test_sweeps import values

WORLD = ["--side=12", "--agents=3", "--iterations=20", "--repeats=40"]
ONE_CELL = [*WORLD, "--observation=1", "--communication=4"]
FRAGILE = """
    print("loading")
    class Fragile(Policy):
        def act(self, inbox):
            print("acting")
            if {when} and self.setting.agent == 2 and self.observation.step == 5:
                raise KeyError("lost")
            return (9 * self.observation.dice).astype(int)
"""


@pytest.fixture
def write(write_module):  # noqa: F811
    return write_module


def test_the_talking_example_is_set_beside_every_mode(cli, tmp_path):
    done = cli("sweep", f"--policy={CALLER}", *WORLD, "--repeats=100", "--json", "--report=caller.html")
    document = json.loads(done.out)
    outcomes = {row["against"]: row["outcome"] for row in document["comparison"]}
    assert set(outcomes) == {"unlinked", "random", "isolated", "stigmergy", "direct", "imitation", "oracle"}
    assert (outcomes["random"], outcomes["unlinked"], outcomes["oracle"]) == ("ahead", "ahead", "behind")
    assert {row["mode"] for row in document["complexity"]} == {"policy", *outcomes}
    assert document["plan"]["observation"] == [1, 2, 4] and "Communication accounts for" in document["answer"]
    assert "What communication adds" in (tmp_path / "caller.html").read_text(encoding="utf-8")


def test_the_manuals_policy_runs(cli, write):
    manual = (Path(__file__).parents[2] / "docs" / "policies.md").read_text(encoding="utf-8")
    write("manual", re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    said = " ".join(cli("sweep", "--policy=manual:Greedy", *ONE_CELL, "--mode=random").out.split())
    assert "ahead of random moves. None of that is due to communication" in said


def test_a_failure_keeps_the_finished_cells(cli, write):
    write("fragile", FRAGILE.format(when="self.setting.observation == 2"))
    done = cli("sweep", "--policy=fragile:Fragile", *WORLD, "--json")
    assert done.code == 2 and "Traceback" not in done.err
    assert re.search(r"agent 2 at step 5 .*KeyError in fragile.py, line 9: 'lost'", done.err)
    assert [cell["observation"] for cell in json.loads(done.out)["cells"]] == [1, 1, 1]


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--policy=mine", "module:Class"),
        ("--policy=mime:Still", 'Did you mean "mine"'),
        ("--policy=absent.py:Still", "no file absent.py"),
        ("--policy=mine:Stil", 'Did you mean "Still"'),
        ("--policy=mine:np", "must be a subclass"),
        ("--policy=mine:Idle", "needs the method act"),
        ("--policy=mine:Wordy", "message_size must be"),
        ("--policy=mine:Fussy", "Fussy.__init__() failed for agent 0"),
        ("--policy=needy:Any", "ModuleNotFoundError in needy.py, line 3"),
        ("--policy=garbled:Any", "SyntaxError"),
        ("--mode=policy", 'no mode "policy"'),
        ("--variant=A", "need a --project"),
        ("--project=P --variant=A", "one cell's score"),
        ("--project=P --repeats=90000", "allow --repeats 13333"),
    ],
)
def test_a_policy_or_a_destination_that_cannot_be_used_is_refused(cli, write, option, words):
    write("needy", "import a_package_that_is_absent")
    write("garbled", "def (")
    write(
        "mine",
        """
        class Idle(Policy): pass
        class Still(Policy):
            def act(self, inbox): return [4] * self.setting.episodes
        class Wordy(Still): message_size = -1
        class Fussy(Still):
            def __init__(self): pass
        """,
    )
    done = cli("sweep", *WORLD, *option.split())
    assert (done.code, done.out) == (2, "") and words in done.err


def test_a_checkpoint_goes_on_and_into_the_local_database(cli, tmp_path):
    command = ["sweep", f"--policy={CALLER}", *ONE_CELL, "--json"]
    cli(*command, "--repeats=15", "--checkpoint=kept")
    resumed = cli(*command, "--checkpoint=kept", "--project=Scouts", "--variant=Caller")
    assert resumed.out == cli(*command).out
    with closing(open_database(f"sqlite:///{tmp_path / 'agentgauge.db'}")) as db:
        caller = credentials.administrator(db)
        project = projects.create(db, caller, name="Scouts", exist_ok=True).id
        assert [metric.name for metric in samples.list_metrics(db, caller, project_id=project)] == [
            "anytime.score"
        ]


def test_a_checkpoint_is_not_resumed_by_another_version_of_its_policy(cli, write, tmp_path):
    def resume():
        for module in ("trained", "habits"):
            sys.modules.pop(module, None)
        return cli("sweep", "--policy=trained:Trained", *ONE_CELL, "--mode=random", "--checkpoint=kept")

    source = """
        import habits
        WEIGHTS = np.load("weights.npy")
        with open("log.txt", "a") as log:
            log.write("loaded")
        class Trained(Policy):
            def act(self, inbox): return np.full(self.setting.episodes, WEIGHTS[0] + habits.TURN)
    """
    write("trained", source)
    write("habits", "TURN = 0")
    np.save(tmp_path / "weights.npy", [4])
    assert (resume().code, resume().err) == (0, "")
    kept = (tmp_path / "kept").read_bytes()
    for name in ("trained.py", "habits.py", "weights.npy"):
        before = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(before + b"\nEDITED = True\n")
        refused = resume()
        assert refused.code == 2 and "another version of trained:Trained" in refused.err
        (tmp_path / name).write_bytes(before)
    assert (tmp_path / "kept").read_bytes() == kept

    released = msgspec.msgpack.decode(kept)
    del released["fingerprint"], released["plan"]["budget"]
    (tmp_path / "kept").write_bytes(msgspec.msgpack.encode(released))
    resumed = resume()
    assert resumed.code == 0 and "does not say which version" in resumed.err


def test_the_policy_and_command_that_a_sweeps_page_offers_meet_its_tasks_and_target(
    cli, write, url, token, api, site, project, tmp_path
):
    wish = {"side": 14, "agents": 3, "iterations": 20, "seed": 7, "relay": False, "repeats": 128}
    wish |= {"modes": ["direct"], "communication": 2, "target_score": 0.1, "communication_cost": 0.25}
    first = api.post(f"/projects/{project}/sweeps", json=wish).json()["id"]
    eventually(lambda: api.get(f"/sweeps/{first}").json()["state"] == "finished")
    page = site.get(f"/projects/{project}/sweeps/{first}").text
    starter, command = map(html.unescape, re.findall(r"<pre[^>]*><code>(.*?)</code>", page, re.DOTALL))
    (tmp_path / "scout.py").write_text(starter, encoding="utf-8")

    done = cli(*shlex.split(command.replace("TOKEN", token))[1:])
    second, earlier = api.get(f"/projects/{project}/sweeps").json()["items"]
    assert second["answer"] in " ".join(done.out.split()) and "with the policy" in second["answer"]
    assert second["plan"]["budget"] == earlier["plan"]["budget"]
    ours, theirs = (
        api.get(f"/sweeps/{each['id']}/analyses/cells").json()["cells"] for each in (second, earlier)
    )
    direct = [cell for cell in ours if cell["mode"] == "direct"]
    assert direct == [cell for cell in theirs if cell["observation"] in (1, 2, 4)]


def test_a_server_shows_the_results_but_never_plays_the_policy(cli, url, token, api, site, db, caller):
    where = ["--project=Scouts", f"--url={url}", f"--token={token}"]
    done = cli("sweep", f"--policy={CALLER}", *WORLD, *where, "--json")
    printed, home = json.loads(done.out), done.err.split()[-1].removeprefix(url)
    sweep = "/sweeps/" + home.rpartition("/")[2]
    analyses = api.get(f"{sweep}/analyses").json()
    assert "comparison" in analyses and analyses == {name: printed[name] for name in analyses}
    assert [api.get(sweep).json()[key] for key in ("name", "state")] == ["talking:Caller", "finished"]

    cell = {"mode": "policy", "observation": 1, "communication": 4}
    assert api.post(f"{sweep}/attachments", json={"variant": "Caller", **cell}).status_code == 200
    repeats = [value for _, _, value in values(db, caller, int(home.split("/")[2]))]
    assert (len(repeats), sum(repeats) / 40) == (40, pytest.approx(printed["cells"][2]["score"]))
    assert api.get(f"{sweep}/episode", params=cell).status_code == 409
    assert api.post(f"{sweep}/resume", json={"repeats": 99}).status_code == 409
    assert api.get(f"{sweep}/episode", params=cell | {"mode": "direct"}).status_code == 200
    page = site.get(home).text
    assert "Score on the same tasks" in page and "Add repeats" not in page
    assert all(site.get(home, params={"view": view}).is_success for view in re.findall(r"\?view=(\w+)", page))
    assert "Attached to Caller" in site.get(f"{home}/cell", params=cell).text


def test_finished_rounds_reach_the_project_after_a_failure(cli, write, url, token, api):
    write("fragile", FRAGILE.format(when="self.setting.episodes == 12"))
    command = ["sweep", "--policy=fragile:Fragile", *ONE_CELL, "--repeats=140", "--project=P", f"--url={url}"]
    refused = cli(*command, "--token=wrong")
    assert "did not accept the token" in refused.err and "acting" not in refused.err
    done = cli(*command, f"--token={token}")
    assert done.code == 2 and "agent 2 at step 5" in done.err
    sweep = api.get(re.search(r"/sweeps/\d+", done.err)[0]).json()
    assert (sweep["state"], sweep["repeats"]) == ("stopped", 128)


def test_results_that_cannot_be_are_refused_whole(api, project):
    plan = msgspec.to_builtins(
        plan_of(policy="nowhere:Never", modes=[], observation=1, communication=1, repeats=3)
    )
    sound, address = {"plan": plan, "totals": [[1, 2, 3], [0, -300, 300]]}, f"/projects/{project}/sweeps"
    for change, words in (
        ({"totals": [[1, 2, 3]]}, "has 2 cells"),
        ({"totals": [[], []]}, "from 1 to 3 repeats"),
        ({"totals": [[1, 2, 3], [1]]}, "totals[1] has 1 repeat"),
        ({"totals": [[1], [301]]}, "from -300 to 300"),
        ({"totals": [[1], [0.5]]}, "totals[1][0]"),
        ({"code": "print()"}, "unknown field"),
        ({"plan": plan | {"policy": "import os"}}, "module:Class"),
        ({"plan": plan | {"policy": None}}, "at least one mode"),
        ({"plan": plan | {"modes": ["unlinked", "policy"]}}, "plan's modes"),
        ({"plan": plan | {"sides": [10**9]}}, "The side must be"),
        ({"plan": plan | {"kernel_version": 99}}, "version 99"),
    ):
        reply = api.post(f"{address}/results", json=sound | change)
        assert reply.is_client_error and words in reply.json()["detail"]
    assert api.get(address).json()["total"] == 0
    assert api.post(f"{address}/results", json=sound).json()["repeats"] == 3
