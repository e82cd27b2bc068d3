"""Mesa's format, on files that Mesa itself writes."""

import mesa
import pandas as pd
import pytest


class Hive(mesa.Model):
    def __init__(self, bees, pull, seed=None, by_bee=True):
        super().__init__(seed=seed)
        self.pull = pull
        for _ in range(bees):
            mesa.Agent(self).nectar = 0.0
        self.datacollector = mesa.DataCollector(
            {"Honey": lambda hive: sum(bee.nectar for bee in hive.agents)},
            {"Nectar": "nectar"} if by_bee else None,
        )
        self.datacollector.collect(self)

    def step(self):
        for bee in self.agents:
            bee.nectar += self.pull + self.random.random()
        self.datacollector.collect(self)


def batch(parameters, iterations=1):
    rows = mesa.batch_run(
        Hive, parameters, iterations=iterations, max_steps=2, data_collection_period=1, display_progress=False
    )
    return pd.DataFrame(rows)


@pytest.mark.parametrize("saving", [{}, {"index": False}, {"sep": ";", "decimal": ","}])
def test_varied_parameters_name_variants_and_model_metrics_count_once(read_saved, saving):
    frame = batch({"bees": 3, "pull": [0.5, 2.5]}, iterations=2)
    read = read_saved(frame.to_csv(**saving))
    assert (read.formats, read.variants, read.warnings) == (["mesa"], ["pull=0.5", "pull=2.5"], [])
    assert set(read.metrics) == {"Honey", "Nectar"}
    assert read.runs[0].parameters == {"bees": "3", "pull": "0.5"}
    once = frame.drop_duplicates(["RunId", "Step"])
    assert read.points("Honey") == [(row.Step, None, row.Honey) for row in once.itertuples()]
    assert read.points("Nectar") == [(row.Step, str(row.AgentID), row.Nectar) for row in frame.itertuples()]


def test_a_seed_pairs_runs_and_names_no_variant(read_saved):
    read = read_saved(batch({"bees": [2, 3], "pull": 1, "seed": [11, 12]}).to_csv())
    assert [(run.variant, run.seed) for run in read.runs] == [
        (f"bees={n}", s) for n in (2, 3) for s in ("11", "12")
    ]


def test_last_steps_of_a_model_alone_do_not_pass_for_parameters(read_saved):
    frame = batch({"by_bee": False, "bees": 2, "pull": [1, 2]}, iterations=3).drop_duplicates(
        "RunId", keep="last"
    )
    read = read_saved({"hive.jsonl": frame.to_json(orient="records", lines=True)})
    assert {variant: len(runs) for variant, runs in read.values("Honey").items()} == {
        "pull=1": 3,
        "pull=2": 3,
    }


def test_where_nothing_varies_the_file_names_the_variant(read_saved):
    read = read_saved(batch({"bees": 2, "pull": 1}, iterations=2).to_csv())
    assert (read.variants, len(read.runs)) == (["trial"], 2)


def test_a_collectors_agent_table_is_one_run(read_saved):
    hive = Hive(bees=2, pull=1, seed=1)
    hive.step()
    read = read_saved(hive.datacollector.get_agent_vars_dataframe().to_csv())
    assert len(read.runs) == 1
    assert read.points("Nectar")[2:] == [(1, str(bee.unique_id), bee.nectar) for bee in hive.agents]


def test_an_iteration_that_counts_every_run_does_not_pool_the_settings(read_saved):
    frame = batch({"by_bee": False, "bees": 2, "pull": [1, 2]}, iterations=2)
    read = read_saved(frame.assign(iteration=frame.RunId - 1).to_csv())
    assert (read.variants, len(read.runs)) == (["pull=1", "pull=2"], 4)
    assert "--variant-by" in read.warnings[0]


def test_a_collectors_model_table_takes_its_index_for_the_step(read_saved):
    hive = Hive(bees=2, pull=1, seed=1)
    hive.step()
    frame = hive.datacollector.get_model_vars_dataframe()
    read = read_saved(frame.to_csv(), roles={"Unnamed: 0": "step"})
    assert read.points("Honey") == [(0, None, 0), (1, None, frame.Honey[1])]
