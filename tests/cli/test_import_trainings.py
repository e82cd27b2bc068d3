"""A training's folder, imported again after the training went on."""

import json

import pytest
from tensorboardX import SummaryWriter


@pytest.fixture(params=["locally", "on a server"])
def imported(cli, request, db, settings, token, monkeypatch):
    """Import a folder, and return the summary."""
    if request.param == "locally":
        monkeypatch.setenv("AGENTGAUGE_DATABASE_URL", settings.database_url)
    else:
        monkeypatch.setenv("AGENTGAUGE_URL", request.getfixturevalue("url"))
        monkeypatch.setenv("AGENTGAUGE_TOKEN", token)
    return lambda folder: json.loads(cli("import", folder, "--project", "Pond", "--json").out)["summary"]


def test_a_new_part_in_a_sub_folder_reaches_the_run_that_is_held(imported, tmp_path):
    def train(folder, step):
        with SummaryWriter(str(tmp_path / "cnn" / folder), filename_suffix=f".{step}") as writer:
            writer.add_scalar("loss", 1 / step, step)

    train("train", 1)
    train("validation", 1)
    assert imported("cnn")["variants"] == [{"name": "cnn", "runs": 1}]
    train("validation", 2)
    again = imported("cnn")
    assert again["variants"] == [{"name": "cnn", "runs": 1}]
    assert again["counts"]["new"] == 0


def test_a_restart_that_abandons_steps_replaces_the_run_that_is_held(imported, tmp_path):
    def train(steps, gain):
        with SummaryWriter(str(tmp_path / "ppo"), filename_suffix=f".{steps[0]}") as writer:
            for step in steps:
                writer.add_scalar("gain", gain * step, step)

    train([1, 2, 3, 4], 1.37)
    imported("ppo")
    train([3], 0.61)
    assert imported("ppo")["counts"] == {"known": 0, "new": 0, "replaced": 1}
