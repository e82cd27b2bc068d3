import os
import subprocess
from pathlib import Path

import pytest

from agentgauge.cli.evidence import evidence_of
from agentgauge.formats.reading import read_files
from tests.support.programs import required

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"


def report(url, token):
    required("curl")
    environment = {**os.environ, "AGENTGAUGE_URL": url, "AGENTGAUGE_TOKEN": token, "no_proxy": "127.0.0.1"}
    return subprocess.run(
        [required("sh"), EXAMPLES / "report.sh"], env=environment, capture_output=True, text=True
    )


def test_the_curl_script_reports_a_run_each_time(url, token, api):
    assert [report(url, token).stdout for _ in range(2)] == [
        f"Reported run {n} of project 1.\n" for n in (1, 2)
    ]
    assert api.get("/runs/2").json()["state"] == "finished"
    distance = api.get("/runs/2/series", params={"metric": "distance", "agent": "north guard"}).json()
    assert (distance["values"], distance["unit"]) == ([12.5, 31], "m")
    assert "journal.rate.stuck" in {
        metric["name"] for metric in api.get("/projects/1/metrics").json()["items"]
    }
    refused = report(url, "stale")
    assert refused.returncode == 1 and "token" in refused.stderr


def test_the_csharp_log_reads_as_one_run_whatever_the_players_culture(tmp_path, cli, url, token):
    program, logs = tmp_path / "playtest.exe", tmp_path / "logs"
    sources = [EXAMPLES / "AgentGaugeLog.cs", HERE / "Playtest.cs"]
    subprocess.run(
        [required("mcs"), "-warnaserror", "-codepage:utf8", f"-out:{program}", *sources], check=True
    )
    subprocess.run([required("mono"), program, logs], check=True)

    imported = cli("import", logs, "--project", "Castle", "--url", url, "--token", token)
    assert imported.code == 0 and "1 run" in imported.out
    reading = read_files([logs])
    parts = list(reading)
    assert len({part.identity for part in parts}) == 1 and reading.warnings == []
    (measured,), (journal,) = [p for p in parts if p.series], [p.journal for p in parts if p.journal]
    assert (measured.variant, measured.scenario, measured.seed) == ('Build "1.10"', "Höhle", "7")
    series = {each.metric.name: each for each in measured.series}
    distance = series["distance"]
    assert distance.values.tolist() == [0.1, 1234.5, float("-inf")]
    assert (distance.steps.tolist(), distance.agents, distance.metric.unit) == ([1, 2, 3], ("страж",), "m")
    assert (series["caught"].metric.type, series["mood"].categories) == ("boolean", ("Alarmed",))
    assert series["coins"].values.tolist() == [1_200_000]
    assert (journal.clock, journal.times.tolist()) == ("seconds", [1, 2, 32.5, 121])
    assert journal["text"][1] == "Halt!\nWho goes there? 🗡" and "maid" in journal["to"][1]
    assert journal.values[2] == pytest.approx(0.75)
    (rate,) = evidence_of(parts, {"journal.rate.message"})[0].samples
    assert rate.reduction.table[:, 0].sum() == 0.5
