import json

import pytest

from agentgauge.errors import BadInput


def run(final):
    return {
        "step_1": {"step_count": 500, "gain": [1, 2, 6], "clock": 4.5, "unused": []},
        "step_2": {"step_count": 1000, "gain": [final]},
        "absolute_metrics": {"gain": [10, 20]},
    }


DOCUMENT = {
    "Docks": {"load": {"ippo": {"seed_3": run(4), "run_1": run(5)}}, "sort": {"ippo": {"seed_3": run(6)}}}
}


@pytest.mark.parametrize("indent", [None, 2])
def test_each_seed_of_each_task_is_a_run_of_the_algorithm(read_saved, indent):
    read = read_saved({"out.json": json.dumps(DOCUMENT, indent=indent)})
    assert [(run.variant, run.name, run.seed) for run in read.runs] == [
        ("ippo", "load/seed_3", "3"),
        ("ippo", "load/run_1", None),
        ("ippo", "sort/seed_3", "3"),
    ]
    assert read.points("sort/gain") == [(500, None, 3), (1000, None, 6)]
    assert read.points("sort/absolute/gain") == [(None, None, 15)]
    assert {name for name in read.metrics if name.startswith("sort")} == {
        "sort/gain",
        "sort/clock",
        "sort/absolute/gain",
    }


def test_a_document_of_many_pieces_is_read_whole(read_saved):
    steps = {f"step_{n}": {"step_count": n, "gain": [n + 0.123456789] * 30} for n in range(6000)}
    read = read_saved({"out.json": json.dumps({"Docks": {"load": {"ippo": {"seed_1": steps}}}})})
    assert read.values("load/gain")["ippo"][0] == pytest.approx([n + 0.123456789 for n in range(6000)])


def test_one_task_name_in_two_environments_stays_two_tasks(read_saved):
    read = read_saved({"out.json": json.dumps({**DOCUMENT, "Mines": {"sort": {"ippo": {"seed_3": run(9)}}}})})
    assert read.values("Mines/sort/gain") == {"ippo": [[3, 9]]}
    assert "two environments" in read.warnings[0]


def test_faults_are_placed(read_saved):
    text = json.dumps(DOCUMENT)
    with pytest.raises(BadInput, match='in sort, ippo, seed_3, step_2, gain, "six" is not a number'):
        read_saved({"out.json": text.replace("[6]", '["six"]')})
    with pytest.raises(BadInput, match="cut short"):
        read_saved({"out.json": text[:-40]})


def test_keys_may_be_in_capitals(read_saved):
    run = {"STEP_1": {"STEP_COUNT": 30, "gain": [1, 3]}, "ABSOLUTE_METRICS": {"gain": [4]}}
    read = read_saved({"a.json": json.dumps({"sea": {"reef": {"iql": {"SEED_2": run}}}})})
    assert read.points("reef/gain") == [(30, None, 2)]
    assert (read.values("reef/absolute/gain"), read.runs[0].seed) == ({"iql": [[4]]}, "2")
