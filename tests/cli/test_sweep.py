import csv
import json
import signal
import subprocess
import sys

import pytest

from tests.support.programs import eventually
from tests.support.sweeps import SMALL

OPTIONS = [f"--{name}={value}" for name, value in SMALL.items()]


def cells(done):
    assert done.code == 0, done.err
    return json.loads(done.out)["cells"]


def test_json_has_the_cells_and_every_analysis(cli):
    document = json.loads(cli("sweep", *OPTIONS, "--mode=direct", "--target-score=0.3", "--json").out)
    assert {"mode", "observation", "communication", "h_o", "h_c", "score", "se"} <= set(document["cells"][0])
    assert (len(document["cells"]), document["repeats"], document["finished"]) == (9, 70, True)
    assert all(document[name] for name in ("phi", "alpha", "gains", "gradient", "complexity", "cheapest"))


def test_it_prints_the_answer_first_and_writes_the_chosen_table(cli, tmp_path):
    done = cli("sweep", *OPTIONS, "--analysis=phi", "--csv=phi.csv")
    assert "further gains more" in done.out.splitlines()[0]
    rows = list(csv.DictReader((tmp_path / "phi.csv").read_text().splitlines()))
    assert [(row["mode"], row["pairs"]) for row in rows] == [
        ("stigmergy", "3"),
        ("direct", "3"),
        ("imitation", "3"),
    ]


def test_with_a_target_it_prints_the_cheapest_ranges_for_each_group(cli):
    prices = "--agents=3,5", "--mode=direct", "--target-score=0.3"
    document = json.loads(cli("sweep", *OPTIONS, *prices, "--communication-cost=0.5", "--json").out)
    said = " ".join(cli("sweep", *OPTIONS, *prices, "--radio-cost=0.5").out.split())
    sentences = [row["advice"] for row in document["advice"]]
    assert said.startswith(sentences[0]) and "further gains" in document["answer"]
    for sentence, row in zip(sentences, document["cheapest"], strict=True):
        assert sentence in said and f"for {row['agents']} agents" in sentence
        assert f"sensor range {row['observation']} and radio range {row['communication']}" in sentence
        assert row["cost"] == row["observation"] + row["communication"] / 2


def test_relay_and_the_leader_change_the_scores(cli):
    def score(*options):
        return cells(cli("sweep", *OPTIONS, "--mode=imitation", "--json", *options))[2]["score"]

    assert score() == score("--relay") > score("--no-relay") > 0 > score("--leader=adversary")


def test_a_target_that_the_repeats_do_not_reach_is_a_warning(cli):
    assert "a standard error is still" in cli("sweep", *OPTIONS, "--target-se=0.0001").err


def test_a_checkpoint_adds_repeats_to_the_same_sweep_only(cli, tmp_path):
    cli("sweep", *OPTIONS, "--repeats=21", "--checkpoint=kept")
    assert cells(cli("sweep", *OPTIONS, "--checkpoint=kept", "--json")) == cells(
        cli("sweep", *OPTIONS, "--json")
    )
    whole = (tmp_path / "kept").read_bytes()
    assert "differs in its seed" in cli("sweep", *OPTIONS, "--seed=2", "--checkpoint=kept").err
    assert (tmp_path / "kept").read_bytes() == whole
    for damaged in (b"", b"mode,score\n", whole[:-99], whole[:-3000] + b"\xff" * 3000):
        (tmp_path / "kept").write_bytes(damaged)
        assert "is damaged" in cli("sweep", *OPTIONS, "--checkpoint=kept").err


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--observation=25", "from 1 to 24 at side 50"),
        ("--mode=telepathy", 'no mode "telepathy"'),
        ("--csv=nowhere/cells.csv", "no folder nowhere"),
        ("--analysis=cheapest", "need a target score"),
        ("--analysis=beta", 'no analysis "beta"'),
    ],
)
def test_bad_options_are_refused_before_anything_is_played(cli, option, words):
    done = cli("sweep", "--repeats=100000", option)
    assert (done.code, done.out) == (2, "")
    assert words in done.err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_keeps_a_valid_result(cli, tmp_path):
    command = [
        sys.executable,
        "-m",
        "agentgauge",
        "sweep",
        *OPTIONS,
        "--repeats=1000000",
        "--checkpoint=kept",
    ]
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as process:
        try:
            eventually((tmp_path / "kept").exists)
        finally:
            process.send_signal(signal.SIGINT)
        stopped = json.loads(process.stdout.read())
    assert (process.returncode, stopped["finished"]) == (0, False)
    assert "Stopped early" in stopped["warnings"][0]
    assert stopped["cells"] == cells(cli("sweep", *OPTIONS, f"--repeats={stopped['repeats']}", "--json"))
