import json
from pathlib import Path

import pytest

from agentgauge.features.history.builds import builds_of
from tests.support.projects import add_tree


def night(name, speed):
    Path(name).mkdir()
    for level in ("bay", "fog"):
        rows = (f"{level},{seed},{speed + (seed * len(name) % 5) / 100}" for seed in range(4))
        Path(name, f"{level}.csv").write_text("\n".join(["scenario,seed,speed", *rows]))
    return name


@pytest.fixture(params=["server", "database"])
def gate(request, cli, monkeypatch, settings, project):
    if request.param == "server":
        monkeypatch.setenv("AGENTGAUGE_URL", request.getfixturevalue("url"))
        monkeypatch.setenv("AGENTGAUGE_TOKEN", request.getfixturevalue("token"))
    else:
        monkeypatch.setenv("AGENTGAUGE_DATABASE_URL", settings.database_url)
    return lambda *arguments: cli("gate", "--project", "Harbour", *arguments)


def test_one_command_imports_a_nights_folder_and_gates_it(gate, db, caller, project):
    add_tree(db, caller, project, speed=1)
    by_folder = ("--variant-from", "folder")
    first = gate(night("mon", 0.8), *by_folder)
    assert (first.code, "no baseline" in first.err) == (0, True)
    assert gate(night("tues", 0.8), *by_folder).code == 0

    failed = gate(
        night("wed", 0.3), *by_folder, "--commit", "9f2c1ab", "--note", "New keel", "--markdown", "gate.md"
    )
    assert failed.code == 1
    assert "wed is worse than tues" in Path("gate.md").read_text(encoding="utf-8")
    newest = builds_of(db, caller, project)[-1]
    assert (newest.name, newest.commit, newest.note) == ("wed", "9f2c1ab", "New keel")

    again = gate("tues", *by_folder, "--json")
    assert (again.code, json.loads(again.out)["candidate"]) == (0, "tues")
    assert gate().code == 1

    assert gate(night("thurs", 0.3), *by_folder).code == 1
    assert gate("--accept").code == 0
    assert "worse than in thurs" in " ".join(gate(night("fri", 0.3), *by_folder).out.split())


def test_a_gate_that_cannot_tell_exits_1_and_says_what_would_settle_it(gate, db, caller, project):
    add_tree(db, caller, project, speed=1)
    gate(night("mon", 0.8), "--variant-from", "folder")
    Path(night("tues", 0.8), "fog.csv").unlink()
    done = gate("tues", "--variant-from", "folder", "--json")
    result = json.loads(done.out)
    assert (done.code, result["outcome"], result["passed"]) == (1, "cannot_tell", False)
    assert "Run it there too" in result["headline"]


def test_bad_options_exit_2_with_the_valid_names(gate, cli, db, caller, project):
    muddled = gate(night("mon", 0.8))
    assert (muddled.code, "--variant-from folder" in muddled.err, builds_of(db, caller, project)) == (
        2,
        True,
        [],
    )
    treeless = gate("mon", "--variant", "mon")
    assert (treeless.code, "no tree" in treeless.err) == (2, True)

    Path("tree.yaml").write_text("root: {name: Pace, metric: speed}")
    assert gate("--tree", "tree.yaml", "--fail-under", "0.9").code == 1
    for options, valid in (
        (["--baseline", "sun"], '"mon"'),
        (["--node", "Race"], '"Pace"'),
        (["--project", "Harbor"], '"Harbour"'),
    ):
        done = gate("--tree", "tree.yaml", *options)
        assert (done.code, valid in done.err) == (2, True)
