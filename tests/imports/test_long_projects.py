"""What one more file costs, and finds, in a project that has many."""

import pytest

from agentgauge.features.imports import writing
from agentgauge.formats.reading import Reading
from agentgauge.identity.ledger import RIVALS, Counts
from agentgauge.records.runs import Run
from agentgauge.store import versions
from tests.imports.tables import scores, table


@pytest.mark.parametrize(("column", "name"), [("variant", "night {}"), ("build", "{}"), ("rate", "{}")])
def test_one_more_night_loads_no_earlier_run(add, monkeypatch, column, name):
    def nights(*numbers):
        lines = ((name.format(n), "fox", seed, n + seed / 7) for n in numbers for seed in range(3))
        return table(f"{column},team,seed,x", *lines)

    roles = {column: "variant"} | ({} if column == "variant" else {"team": "variant"})
    add("results.csv", nights(1, 2, 3), roles=roles)
    loaded, load = [], versions.of_runs
    monkeypatch.setattr(versions, "of_runs", lambda session, ids: loaded.extend(ids) or load(session, ids))
    assert add("results.csv", nights(4), roles=roles).summary.counts == Counts(new=3)
    assert loaded == []


def test_a_run_is_found_among_more_files_of_its_variant_than_are_compared(add):
    seeds = range(RIVALS + 5)
    files = [(f"{seed}.csv", scores([seed + 0.5], first=seed)) for seed in seeds]
    copies = [(f"copy {seed}.csv", files[seed][1]) for seed in (0, seeds[-1])]
    assert add(*files[0], more=[*files[1:], *copies]).summary.counts == Counts(new=len(seeds))


@pytest.mark.parametrize("batch", [1, 10**6])
def test_later_parts_of_a_run_add_to_what_is_stored_of_it(add, listed, monkeypatch, batch):
    parts = [
        Run("A", "long", parameters={"rate": "1"}, state="running"),
        Run("A", "long", parameters={"rate": "2", "size": "3"}, seed="7", state="running"),
        Run("A", "long", state="crashed"),
    ]
    monkeypatch.setattr(writing, "_BATCH", batch)
    monkeypatch.setattr(Reading, "runs_of", lambda *_: parts)
    add("results.csv", scores([1]))
    (run,) = listed()
    assert (run.seed, run.parameters, run.state) == ("7", {"rate": "1", "size": "3"}, "crashed")
