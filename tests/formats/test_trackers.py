"""Sacred's folders, as PyMARL and EPyMARL fill them, and the exports of Weights & Biases."""

import json

import pytest
from tensorboardX import SummaryWriter

from agentgauge.errors import BadInput


def sacred(number, values=(1, 2), status="COMPLETED", after=0, **config):
    steps = [after + 100 * at for at in range(1, len(values) + 1)]
    boxed = [{"dtype": "float64", "py/object": "numpy.float64", "value": value} for value in values]
    files = {
        "config.json": {
            "name": "iql",
            "seed": number,
            "env": "sc2",
            "env_args": {"map_name": "3m"},
            **config,
        },
        "run.json": {"experiment": {"name": "pymarl"}, "result": None, "status": status},
        "metrics.json": {
            "won": {"steps": steps, "timestamps": ["2025-05-05T05:05:05"] * len(steps), "values": values}
        },
        "info.json": {"won": boxed, "won_T": steps, "loss": boxed, "loss_T": steps},
    }
    return {f"sacred/{number}/{name}": json.dumps(content, indent=2) for name, content in files.items()}


def test_a_sacred_folder_is_one_run_with_each_curve_once(read_saved):
    read = read_saved(sacred(1) | {"sacred/1/cout.txt": "step,x\n1,2\n"}, paths=["sacred"])
    (run,) = read.runs
    assert (run.variant, run.seed, run.scenario, run.state, read.warnings) == (
        "iql",
        "1",
        "3m",
        "finished",
        [],
    )
    assert read.points("won") == read.points("loss") == [(100, None, 1), (200, None, 2)]


def test_settings_divide_a_name_but_seeds_paths_and_maps_do_not(read_saved):
    files = sacred(1, lr=1, checkpoint_path="a") | sacred(2, lr=1, checkpoint_path="b") | sacred(3, lr=2)
    files |= sacred(4, name="vdn", t_max=5) | sacred(5, name="vdn", t_max=9, env_args={"key": "pond"})
    assert [(run.variant, run.scenario) for run in read_saved(files).runs] == [
        *[("iql, lr=1", "3m")] * 2,
        ("iql, lr=2", "3m"),
        ("vdn", "3m"),
        ("vdn", "pond"),
    ]


@pytest.mark.parametrize(
    ("key", "values", "variants"),
    [
        ("max_path", [2, 2, 8, 8], 2),
        ("max_path", [2, 4, 6, 8], 4),
        ("data_dir", ["in/a", "in/a", "in/b", "in/b"], 2),
        ("out_dir", ["x/q", "x/r", "x/s", "x/t"], 1),
        ("out_dir", ["old/1", "old/2", "new/3", "new/4"], 2),
        ("remark", ["first go", "once more", "and again", "last one"], 1),
        ("prompt", ["be brief", "be kind", "be bold", "be calm"], 4),
        ("optimiser", ["adam", "sgd", "lion", "muon"], 4),
        ("layers", [[8, 8], [8, 4], [4, 4], [4, 2]], 4),
        ("use_cuda", [True, True, False, False], 1),
        ("hook", [f"<function f at 0x{at}>" for at in (11, 11, 22, 22)], 1),
    ],
)
def test_the_values_tell_a_setting_from_what_is_each_runs_own(read_saved, key, values, variants):
    files = {}
    for number, value in enumerate(values, 1):
        files |= sacred(number, **{key: value})
    assert len(read_saved(files).variants) == variants


def test_a_run_from_a_checkpoint_goes_on_from_the_one_that_broke_off(read_saved):
    files = sacred(1, [1, 2, 3, 4], "FAILED") | sacred(2, [5, 6, 7, 8]) | sacred(3, [0, 0, 0], "FAILED", lr=2)
    read = read_saved(files | sacred(4, [9, 10], after=200, checkpoint_path="models/a"))
    assert read.values("won")["iql, lr=None"] == [[1, 2, 9, 10], [5, 6, 7, 8]]
    assert [(run.seed, run.state) for run in read.runs] == [
        ("1", "finished"),
        ("2", "finished"),
        ("3", "crashed"),
    ]
    afresh = read_saved(files | sacred(4, [9, 10], checkpoint_path="models/a"))
    assert len(afresh.runs) == 4


def test_an_event_file_that_repeats_a_sacred_run_is_that_run(read_saved, tmp_path):
    for name, values in {"iql__a": [0.1, 0.2, 0.3], "other": [0.1, 0.5, 0.6]}.items():
        with SummaryWriter(str(tmp_path / "tb_logs" / name)) as writer:
            for at, value in enumerate(values, 1):
                writer.add_scalar("won", value, 100 * at)
                writer.add_scalar("fps", 60, 100 * at)
    read = read_saved(sacred(1, [0.1, 0.2, 0.3]), paths=["tb_logs", "sacred"])
    assert sorted(run.variant for run in read.runs) == ["iql", "other"]
    assert (read.values("won")["iql"], read.values("fps")["iql"]) == ([[0.1, 0.2, 0.3]], [[60] * 3])


def test_a_sacred_run_that_reached_t_max_has_finished_though_it_says_running(read_saved):
    files = sacred(1, [1, 2, 3], "RUNNING", t_max=350, test_interval=100)
    files |= sacred(2, [1], "RUNNING", t_max=350, test_interval=100)
    files |= sacred(3, [], "FAILED", t_max=350, test_interval=100) | {"sacred/3/metrics.json": "{}"}
    assert [run.state for run in read_saved(files, paths=["sacred"]).runs] == [
        "finished",
        "running",
        "crashed",
    ]


def test_pickled_values_are_skipped_and_values_without_steps_refused(read_saved):
    info = {"norm": [{"py/reduce": []}], "norm_T": [5], "won": [0.5], "won_T": [5]}
    read = read_saved({"info.json": json.dumps(info)})
    assert set(read.metrics) == {"won"} and '"norm"' in read.warnings[0]
    with pytest.raises(BadInput, match='"won" does not have a step'):
        read_saved({"info.json": json.dumps(info | {"won": [1, 2, 3]})})


def chart(lines, *rows):
    names = [f"{line}{band}" for line in lines for band in ("", "__MIN", "__MAX")]
    cells = [[step, *(cell for value in values for cell in [value] * 3)] for step, *values in rows]
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in [["epoch", *names], *cells])


def test_a_charts_lines_are_runs_and_namesakes_are_one_variant(read_saved):
    lines = ["big - net - _step", "big - net - gain", "tiny - gain", "tiny - gain"]
    read = read_saved(chart(lines, (1, 50, 2, 3, 4), (2, 99, 5, "", 6)))
    assert read.values("gain") == {"big - net": [[2, 5]], "tiny": [[3], [4, 6]]}
    assert (set(read.metrics), read.warnings) == ({"gain"}, [])


def test_charts_of_other_metrics_join_but_not_those_of_the_same(read_saved):
    gain = chart(["tiny - gain"], (1, 2))
    assert len(read_saved({"a.csv": gain, "b.csv": chart(["tiny - loss"], (1, 3))}).runs) == 1
    assert len(read_saved({"a.csv": gain, "b.csv": chart(["tiny - gain"], (1, 3))}).runs) == 2


def test_a_groups_line_is_said_to_be_a_mean(read_saved):
    read = read_saved("Step,Group: sac - gain,Group: sac - gain__MIN,Group: sac - gain__MAX\n1,5,4,6\n")
    assert read.values("gain") == {"sac": [[5]]} and "mean over runs" in read.warnings[0]


def runs_table(columns, *rows):
    facts = "".join(f"{name},finished,-,,,2025-01-01T00:00:00.000Z,60,,{rest}\n" for name, rest in rows)
    return f"Name,State,Notes,User,Tags,Created,Runtime,Sweep,{columns}\n{facts}"


@pytest.mark.parametrize(
    ("columns", "rows", "gains"),
    [
        ("algo,seed,gain", "a:sac,1,5 b:sac,2,6 c:td3,1,7", {"sac": [[5], [6]], "td3": [[7]]}),
        ("lr,out_dir,seed,gain", "a:1,x,1,5 b:1,y,2,6 c:2,z,1,7", {"lr=1": [[5], [6]], "lr=2": [[7]]}),
        ("lr,seed,gain", "a:1,1,5 b:2,1,6", {"a": [[5]], "b": [[6]]}),
        ("gain", "sac:5 sac:6 td3:7", {"sac": [[5], [6]], "td3": [[7]]}),
        ("Group,gain", "a:old,5 b:old,6 c:new,7", {"old": [[5], [6]], "new": [[7]]}),
        ("won,gain", "a:1,5 b:1,6 c:0,7", {"a": [[5]], "b": [[6]], "c": [[7]]}),
    ],
)
def test_a_table_of_runs_never_pools_different_settings(read_saved, columns, rows, gains):
    read = read_saved(runs_table(columns, *(row.split(":") for row in rows.split())))
    assert (read.formats, read.values("gain")) == (["wandb-runs"], gains)


def test_a_table_of_runs_has_states_seeds_and_scenarios_and_takes_roles(read_saved):
    text = runs_table("env_id,net,seed,gain", ("a", "Pond,cnn,1,5"), ("b", "Pond,cnn,2,"))
    read = read_saved(text.replace("b,finished", "b,crashed"), roles={"net": "variant"})
    assert [(run.variant, run.scenario, run.seed, run.state) for run in read.runs] == [
        ("cnn", "Pond", "1", "finished"),
        ("cnn", "Pond", "2", "crashed"),
    ]


@pytest.mark.parametrize(
    ("text", "gains"),
    [
        ("name,algorithm,_step,gain p,sac,40,1 q,sac,55,2 r,td3,40,3", {"sac": [[1], [2]], "td3": [[3]]}),
        ("Name,algorithm,epoch,gain p,sac,4,1 q,sac,5,2 r,td3,4,3", {"sac": [[1], [2]], "td3": [[3]]}),
        ("_step,gain,name,id 4,1,sac,x 5,2,sac,y 6,3,td3,z", {"sac": [[1], [2]], "td3": [[3]]}),
        ("NAME,ALGORITHM,_STEP,gain p,sac,4,1 q,sac,5,2", {"sac": [[1], [2]]}),
        ("name,algorithm,Step,Runtime,gain p,sac,4,9,1 q,sac,5,9,2", {"sac": [[1], [2]]}),
        ("State,Created,Runtime,algorithm,epoch,gain done,,9,sac,4,1 done,,9,sac,5,2", {"sac": [[1], [2]]}),
        ("name,_step,gain sac,4,1 sac,5,2", {"trial": [[1, 2]]}),
        ("name,epoch,gain ckpt-4,4,1 ckpt-5,5,2", {"trial": [[1, 2]]}),
    ],
)
def test_a_step_beside_a_name_for_each_row_is_where_that_run_ended(read_saved, text, gains):
    assert read_saved(text.replace(" ", "\n") + "\n").values("gain") == gains


def test_the_export_scripts_dictionaries_are_spread_into_columns(read_saved):
    rows = [(5, 1, 1), (-6, 1, 2), (7, 2, 1)]
    body = "".join(
        f"{at},\"{{'gain': {gain}, 'loss': nan}}\",\"{{'net': {{'size': {size}}}, 'seed': {seed}}}\",run-{at}\n"
        for at, (gain, size, seed) in enumerate(rows)
    )
    read = read_saved(f",summary,config,name\n{body}")
    assert read.values("gain") == {"net.size=1": [[5], [-6]], "net.size=2": [[7]]}
    with pytest.raises(BadInput, match='line 2, column "config"'):
        read_saved(",summary,config,name\n0,{},{oops,a\n")


def test_an_export_for_each_variant_keeps_them_apart(read_saved):
    seeds = runs_table("seed,gain", ("a", "1,5"), ("b", "2,6"))
    rates = runs_table("lr,seed,gain", ("c", "1,1,5"), ("d", "1,2,6"), ("e", "2,1,7"))
    assert read_saved({"sac.csv": seeds, "td3.csv": rates}).variants == ["sac", "td3, lr=1", "td3, lr=2"]
