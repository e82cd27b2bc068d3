import math

import pytest

from agentgauge.errors import BadInput, TooLarge
from agentgauge.records.limits import Limits


def test_the_first_listed_name_takes_each_role(read_saved):
    read = read_saved(
        "Build,Algorithm,Trial,Run-ID,epoch,Global Step,reach\n7,a*,3,r1,1,100,4\n7,a*,3,r1,2,200,5\n"
    )
    assert [(run.variant, run.name) for run in read.runs] == [("a*", "r1")]
    assert read.points("reach") == [(100, None, 4), (200, None, 5)]
    assert set(read.metrics) == {"Trial", "epoch", "reach"}
    assert list(read.runs[0].parameters) == ["Build"]


def test_a_run_is_unique_only_within_its_file_variant_and_scenario(read_saved):
    text = "variant,scenario,run,reach\nold,cave,1,1\nold,pier,1,2\nnew,cave,1,3\n"
    read = read_saved({"monday.csv": text, "tuesday.csv": text})
    assert read.values("reach") == {"old": [[1], [2], [1], [2]], "new": [[3], [3]]}
    assert [run.scenario for run in read.runs[:3]] == ["cave", "pier", "cave"]


def test_without_run_step_or_agent_each_row_is_a_run_and_a_warning_says_so(read_saved):
    read = read_saved("variant,reach\nold,1\nnew,5\nold,2\n")
    assert read.values("reach") == {"old": [[1], [2]], "new": [[5]]}
    assert "each row" in read.warnings[0]


def test_in_long_form_each_repeat_of_a_metric_is_a_run(read_saved):
    read = read_saved("metric,value\nreach,1\ncost,7\nreach,2\ncost,8\n")
    assert [[series.values[0] for series in run.series] for run in read.runs] == [[1, 7], [2, 8]]


@pytest.mark.parametrize("column", ["tick", "agent id"])
def test_steps_and_agents_stay_in_one_run(read_saved, column):
    read = read_saved(f"{column},reach\n1,4\n2,6\n")
    assert read.values("reach") == {"trial": [[4, 6]]}
    assert read.warnings == []


def test_only_a_seed_pairs_runs_and_it_keeps_every_digit(read_saved):
    read = read_saved("run,Random_Seed,reach\na,18446744073709551615,1\nb,18446744073709551614,2\nc,3.0,2\n")
    assert [run.seed for run in read.runs] == ["18446744073709551615", "18446744073709551614", "3"]
    assert list(read.metrics) == ["reach"]
    assert read_saved("trial,reach\n1,1\n").runs[0].seed is None


def test_names_stay_as_typed(read_saved):
    read = read_saved("variant,agent,скорость [m/s]\n1.10,NA,1\n007,null,2\nNone,,3\n")
    assert read.variants == ["1.10", "007", "None"]
    assert [agent for _, agent, _ in read.points("скорость [m/s]")] == ["NA", "null", None]


def test_missing_cells_give_no_point_but_nan_and_infinity_do(read_saved):
    cells = ["", "NA", "N/A", "None", "null", "inf", "-Infinity", "2.5e-14", "NaN"]
    read = read_saved("step,reach\n" + "".join(f"{step},{cell}\n" for step, cell in enumerate(cells)))
    *others, (step, _, last) = read.points("reach")
    assert others == [(5, None, math.inf), (6, None, -math.inf), (7, None, 2.5e-14)]
    assert step == 8 and math.isnan(last)


def test_a_run_without_values_still_counts(read_saved):
    read = read_saved("variant,reach\nold,\nnew,1\n")
    assert [(run.variant, len(run.series)) for run in read.runs] == [("old", 0), ("new", 1)]


def test_columns_hold_numbers_booleans_or_categories(read_saved):
    read = read_saved("step,won,weapon\n1,TRUE,none\n2,false,bow\n3,,None\n")
    assert [(metric.type, metric.misfit) for metric in read.metrics.values()] == [
        ("boolean", None),
        ("category", None),
    ]
    assert read.values("won") == {"trial": [[1, 0]]}
    assert read.values("weapon") == {"trial": [["none", "bow"]]}


@pytest.mark.parametrize("stray", ["3 m", "#REF!", "2024_01", "true", "(4)"])
def test_stray_text_among_numbers_is_kept_with_the_refusal_that_quotes_it(read_saved, stray):
    read = read_saved(f"step,reach,cost\n1,1.50,2\n\n2,{stray},3\n")
    assert read.metrics["reach"].misfit.startswith(f'trial.csv, line 4, column "reach": "{stray}"')
    assert read.values("reach") == {"trial": [["1.50", stray]]}
    assert read.metrics["cost"].misfit is None


def test_a_long_table_has_units_times_and_parameters(read_saved):
    read = read_saved(
        "run,rate,time,metric,value,unit\na,0.1,1700000002000,reach,5,m\na,0.1,1700000001000,mood,calm,\n"
    )
    (reach,) = read.series("reach").values()
    assert (reach.metric.unit, reach.times.tolist()) == ("m", [1700000002])
    assert read.metrics["mood"].type == "category"
    assert read.runs[0].parameters == {"rate": "0.1"}


def test_a_parameter_that_changes_within_a_run_is_dropped_aloud(read_saved):
    read = read_saved("run,phase,metric,value\na,early,reach,5\na,late,reach,6\n")
    assert read.runs[0].parameters == {}
    assert 'line 3, column "phase"' in read.warnings[-1]


def test_without_steps_a_time_column_orders_the_rows_and_stays_a_metric(read_saved):
    read = read_saved("run,time,reach\na,9,1\na,3,2\n")
    assert next(iter(read.series("reach").values())).times.tolist() == [9, 3]
    assert "time" in read.metrics


def test_chosen_roles_overrule_the_names(read_saved):
    text = "variant,Speed,Size,episode,note,reach\nx,0.5,20,1,hm,4\nx,0.5,30,2,hm,5\n"
    read = read_saved(
        text, roles={"speed": "variant", "size": "variant", "episode": "metric", "note": "ignore"}
    )
    assert read.variants == ["Speed=0.5, Size=20", "Speed=0.5, Size=30"]
    assert read.runs[0].parameters == {"Speed": "0.5", "Size": "20"}
    assert set(read.metrics) == {"variant", "episode", "reach"}


def test_a_last_row_is_dropped_only_if_it_sums_up_the_others(read_saved):
    totalled = read_saved("variant,reach\nold,1\nnew,4\nTotal,5")
    assert totalled.variants == ["old", "new"]
    assert 'line 4: the row "Total"' in totalled.warnings[0]
    assert read_saved("variant,reach\nmax,1\nmin,4\nmean,9").variants == ["max", "min", "mean"]
    assert "total" in read_saved("metric,value\nleft,1\nright,4\ntotal,5\n").metrics


def test_json_lines_may_nest_and_bring_new_keys_late(read_saved):
    early = '{"variant": 1.10, "step": 1, "train": {"loss": 0.5}}\n' * 3000
    read = read_saved(
        {"log.jsonl": early + '{"variant": 1.10, "step": 2, "agent": "é", "won": true, "gain": NaN}\n'}
    )
    assert read.variants == ["1.10"]
    assert len(read.points("train/loss")) == 3000
    assert read.points("won") == [(2, "é", 1)]
    assert math.isnan(read.points("gain")[0][2])


def test_a_json_list_reads_like_json_lines(read_saved):
    read = read_saved({"a.json": '// export\n[\n {"run": 1,\n  "reach": 2},\n {"run": 2, "reach": "3"},\n]'})
    assert read.values("reach") == {"a": [[2], [3]]}


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("", {}, "trial.csv: the file is empty"),
        ("variant,reach\n", {}, "no rows"),
        ("1,2\n3,4\n", {}, "row of column names"),
        ("Guard woke, looked around\nGuard slept\nThief ran, hid, waited 3\n", {}, "--pattern"),
        ("variant,reach\nold,1\nnew,1,5\n", {}, 'line 3: this row has 3 cells, but the header has 2: "5"'),
        ('variant,reach\nold,1\n"new,2\nnewer,3\n', {}, "line 3: a quote opens here"),
        ("variant,reach\nold,1\n,2\n", {}, 'line 3, column "variant": the cell is empty'),
        ("step,reach\n1,1\nlast,2\n", {}, 'line 3, column "step": "last" is not a step'),
        ("step,reach\ninf,1\n", {}, "cannot be infinite"),
        ("variant,step\nold,1\n", {}, "no column is left"),
        ("metric,value\nreach,1\n,2\n", {}, 'line 3, column "metric"'),
        ("run,metric,value,unit\na,reach,1,m\nb,reach,2,ft\n", {}, '"ft" here, but in "m"'),
        ("brain,reach\nold,1\n", {"roles": {"brian": "variant"}}, 'no column "brian". Did you mean "brain"?'),
        ("a,b,c\n1,2,3\n", {"roles": {"a": "step", "b": "step"}}, "only one column can be the step"),
        ("a,b\n1,2\n", {"format": "excel"}, "is not a format"),
        ("a,b\n1,2\n", {"format": "netlogo"}, 'not in the format "netlogo"'),
        ("a,b\n1,2\n", {"encoding": "klingon"}, "is not an encoding"),
        (b"a,b\n\xe9,2\n", {"encoding": "utf-8"}, "this is not utf-8 text"),
        ('{"reach": 1}\n{"reach": 2\n', {}, "line 2: the JSON that starts here is cut short"),
        ('{"reach": 1}\n{"reach": two}\n', {}, "line 2: this is not valid JSON"),
        (b"7z\xbc\xaf\x27\x1c\x00\x04", {}, "an archive"),
        (bytes(range(256)), {}, "not text"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(read_saved, text, options, words):
    with pytest.raises(BadInput) as refused:
        read_saved(text, **options)
    assert words in refused.value.message


def test_limits_on_size_and_on_runs(read_saved):
    text = "reach,cost\n" + "1,2\n" * 6
    with pytest.raises(TooLarge, match="past the limit"):
        read_saved(text, limits=Limits(upload_bytes=20))
    with pytest.raises(TooLarge, match="more than 5 runs"):
        read_saved(text, limits=Limits(file_runs=5))
