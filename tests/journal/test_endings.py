"""A run that started and never ended must not win by its low counts."""

import math

import pytest

from agentgauge.cli.evidence import evidence_of
from agentgauge.formats.reading import read_files

WHOLE = "start@0 fall@20 fall@50 end@100"


@pytest.fixture
def counted(tmp_path):
    def count(*runs, metric="journal.count.fall"):
        """Each run has a file of its own, with events written as `kind@time`."""
        for number, run in enumerate(runs):
            lines = "".join(f"Ann,{event.replace('@', ',')}\n" for event in run.split())
            (tmp_path / f"{number}.csv").write_text(f"agent,kind,time\n{lines}")
        evidence, _ = evidence_of(read_files([tmp_path]), [metric])
        values = [sample.reduction.table[0, 0] for sample in evidence.samples]
        return ["failed" if math.isnan(value) else value for value in values]

    return count


def test_a_run_that_never_ended_has_failed(counted):
    assert counted(WHOLE, "start@0 fall@20") == [2, "failed"]
    assert counted(WHOLE, "start@0", metric="journal.rate.fall") == [1.2, "failed"]


def test_the_end_of_a_round_does_not_end_the_run(counted):
    rounds = "start@0 round_end@30 fall@40 round_end@60 end@100"
    assert counted(rounds, "start@0 round_end@30") == [1, "failed"]


def test_the_ends_themselves_can_be_counted(counted):
    assert counted(WHOLE, "start@0 fall@20", metric="journal.count.end") == [1, 0]


@pytest.mark.parametrize(
    "runs",
    [
        (WHOLE, "start@0 fall@95"),
        (WHOLE, "fall@20"),
        ("start@0 fall@20 fall@90", "start@0 fall@20"),
        ("start@0 fall@20 fall@90 game_over@91", "start@0 fall@20"),
    ],
)
def test_a_run_is_not_cut_off_where_no_end_was_due(counted, runs):
    assert counted(*runs) == [2, 1]
