"""Many files at once, and the names that their variants take."""

import json
from collections import Counter

import pytest

from agentgauge.errors import BadInput
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.mapping import overlaid, parse_mapping, to_mapping

CURVE = "step,gain\n1,5\n"


@pytest.mark.parametrize(
    ("names", "variants"),
    [
        (["a/sac.csv", "a/td3.csv"], ["sac", "td3"]),
        (["sac/logs/out.csv", "td3/logs/out.csv", "td3/logs/own.csv"], ["sac", "td3", "own"]),
        (["sac/1/out.csv", "sac/2/out.csv", "td3/1/out.csv"], ["sac/1", "sac/2", "td3/1"]),
    ],
)
def test_equal_stems_take_the_nearest_folder_that_differs(read_saved, names, variants):
    assert read_saved(dict.fromkeys(names, CURVE)).variants == variants


def test_folders_name_variants_in_natural_order_and_runs_stay_apart(read_saved):
    files = {f"all/night-{n}/logs/a.csv": "variant,run,gain\nx,1,1\ny,1,2\n" for n in (10, 9)}
    read = read_saved(files, paths=["all"], variant_from="folder")
    assert list(read.values("gain").items()) == [("night-9", [[1], [2]]), ("night-10", [[1], [2]])]


def test_a_folder_skips_what_holds_no_results_and_says_so(read_saved):
    extras = {
        "model.bin": b"\x80\x04\x95" + bytes(range(256)),
        "config.json": '{"lr": 1}',
        "eval.csv": "step,gain\n",
        ".hidden.csv": CURVE,
    }
    files = {f"out/{name}": content for name, content in {"train.csv": CURVE, **extras}.items()}
    read = read_saved(files, paths=["out", "out/train.csv"])
    assert read.values("gain") == {"train": [[5]]}
    (warning,) = read.warnings
    assert "Skipped 3 files" in warning and "out/model.bin" in warning
    with pytest.raises(BadInput, match=r"out/model\.bin: this is not text"):
        read_saved(files, paths=["out", "out/model.bin"])


def test_one_run_logged_in_two_formats_is_pointed_out(read_saved):
    files = {"out/progress.csv": CURVE, "out/gain.csv": "Wall time,Step,Value\n1,1,5\n"}
    assert "--format" in read_saved(files, paths=["out"]).warnings[0]
    assert read_saved(files, paths=["out"], format="tensorboard-csv").variants == ["gain"]


def test_a_warning_that_files_share_is_given_once(read_saved):
    (warning,) = read_saved({f"{n}.csv": "gain,cost\n1,2\n3,4\n" for n in range(30)}).warnings
    assert "as a run of its own. Likewise in 29 other files. If a column does" in warning


def test_measurements_and_events_of_one_stem_are_one_run(read_saved):
    read = read_saved(
        {
            "duel.measurements.jsonl": '{"run": "r1", "metric": "gain", "value": 2}\n',
            "duel.events.jsonl": '{"run": "r1", "time": 1, "agent": "Cook", "kind": "stuck"}\n',
        }
    )
    assert (len(read.runs), read.variants) == (1, ["duel"])
    assert [part.journal is None for part in read.parts] == [True, False]


def test_a_path_that_is_not_there_is_named(read_saved):
    with pytest.raises(BadInput, match="nowhere: there is no such file"):
        read_saved({}, paths=["nowhere"])


def test_a_mapping_survives_saving_and_gives_way_to_typed_options():
    options = ReadOptions(roles={"brain": "variant", "note": "ignore"}, decimal=",", variant="b1")
    assert parse_mapping(json.dumps(to_mapping(options)).encode("utf-16")) == options
    typed = ReadOptions(roles={"level": "variant"}, variant_from="folder")
    assert overlaid(options, typed) == ReadOptions(
        {"note": "ignore", "level": "variant"}, ",", variant_from="folder"
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("roles: x", "is not JSON"),
        ('{"role": {}}', 'Did you mean "roles"'),
        ('{"roles": {"a": "boss"}}', "boss"),
        ('{"version": 2}', "Upgrade"),
    ],
)
def test_a_faulty_mapping_is_refused(text, words):
    with pytest.raises(BadInput, match=words):
        parse_mapping(text)


def test_a_journal_and_a_table_that_name_a_run_alike_are_one_run(read_saved):
    def event(run, **fields):
        return json.dumps({"run": run, "agent": "Cook", "kind": "stir", **fields}) + "\n"

    table = "build,run,seed,soups\nold,lunch,1,4\nold,supper,2,5\nnew,lunch,1,6\n"
    read = read_saved({"old.jsonl": event("lunch", seed=1) + event("supper", seed=3), "counts.csv": table})
    halves = Counter(part.identity for part in read.parts)
    assert [(variant, name) for (_, variant, *_, name), parts in halves.items() if parts == 2] == [
        ("old", "lunch")
    ]
    assert len(read_saved({"a.csv": table, "b.csv": table}).runs) == 6


def test_seeds_as_files_in_each_variants_folder_are_pointed_out(read_saved):
    files = dict.fromkeys(["sac/x1.csv", "sac/x2.csv", "td3/x3.csv"], CURVE)
    assert "--variant-from folder" in read_saved(files).warnings[0]
    assert read_saved(files, variant_from="folder").warnings == []
    assert read_saved(files, paths=["sac"]).warnings == []
