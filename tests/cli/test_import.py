import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from agentgauge.cli.uploads import _upload_names
from agentgauge.features.imports import drafts
from agentgauge.features.projects import projects
from agentgauge.features.runs import variants
from agentgauge.formats.base import ReadOptions
from agentgauge.formats.reading import read_files
from agentgauge.store.paging import Window


@pytest.fixture
def nights(tmp_path):
    for night, reach in (("night-10", "2,5"), ("night-9", "1,5")):
        (tmp_path / "out" / night).mkdir(parents=True)
        (tmp_path / "out" / night / "patrol.csv").write_text(f"lap;reach\n1;{reach}\n2;{reach}\n")
    (tmp_path / "out" / "notes.txt").write_text("Rerun on Friday\n")
    (tmp_path / "saved.json").write_text('{"version": 1, "roles": {"lap": "step"}, "variant_from": "folder"}')


@pytest.mark.parametrize("where", ["locally", "on a server"])
def test_a_folder_is_imported_once(
    cli, request, nights, db, caller, settings, token, monkeypatch, tmp_path, where
):
    if where == "locally":
        monkeypatch.setenv("AGENTGAUGE_DATABASE_URL", settings.database_url)
    else:
        monkeypatch.setattr(drafts, "INLINE_BYTES", 0)
        monkeypatch.setenv("AGENTGAUGE_URL", request.getfixturevalue("url"))
        monkeypatch.setenv("AGENTGAUGE_TOKEN", token)
    command = ("import", "out", "--project", "Guards", "--mapping", "saved.json")

    first = cli(*command)
    assert (first.code, first.out) == (
        0,
        'Added 2 runs of 2 variants (1 metric) to "Guards".\nDesign: 2 variants × 1 run.\n'
        "Runs: 0 known, 2 new, 0 replaced.\n",
    )
    assert "out/notes.txt" in first.err
    assert (
        cli(*command).out
        == 'Passed over 2 files that "Guards" already holds.\nRuns: 2 known, 0 new, 0 replaced.\n'
    )

    (tmp_path / "out" / "night-10" / "extra.csv").write_text("lap;reach\n1;2\nlast;3\n")
    refused = cli(*command)
    assert refused.code == 2 and 'night-10/extra.csv, line 3, column "lap"' in refused.err

    one = cli("import", "out/night-9/patrol.csv", "--project", "Guards", "--variant", "b7", "--json")
    assert json.loads(one.out)["summary"]["variants"] == [{"name": "b7", "runs": 1}]
    (project,) = projects.list_projects(db, caller, window=Window()).items
    assert variants.names(db, caller, project_id=project.id) == ["night-9", "night-10", "b7"]


@pytest.mark.parametrize("where", ["locally", "on a server"])
def test_nights_keep_their_names_and_roles_and_a_rerun_can_be_kept(
    cli, request, settings, token, monkeypatch, tmp_path, where
):
    if where == "locally":
        monkeypatch.setenv("AGENTGAUGE_DATABASE_URL", settings.database_url)
    else:
        monkeypatch.setenv("AGENTGAUGE_URL", request.getfixturevalue("url"))
        monkeypatch.setenv("AGENTGAUGE_TOKEN", token)

    def add(night, value, given, *options):
        (tmp_path / night).mkdir(exist_ok=True)
        (tmp_path / night / "results.csv").write_text(f"seed,lap,reach\n1,1,0\n1,2,{value}\n")
        done = json.loads(cli("import", given, "--project", "Guards", "--json", *options).out)
        assert done["mapping"]["roles"] == {"lap": "step"}
        return done["summary"]["variants"][0]["name"], *done["summary"]["counts"].values()

    assert add("night-1", 5, "night-1", "--step-by", "lap") == ("night-1", 0, 1, 0)
    assert add("night-2", 5, "night-2/results.csv") == ("night-2", 0, 1, 0)
    assert add("night-2", 6, "night-2") == ("night-2", 0, 0, 1)
    assert add("night-2", 7, "night-2", "--keep-both") == ("night-2", 0, 1, 0)
    assert cli("import", "night-2", "--project", "Guards", "--keep-both", "--replace").code == 2


@pytest.mark.parametrize("where", ["locally", "on a server", "by a server's job"])
def test_hints_name_the_commands_flags(cli, request, token, monkeypatch, tmp_path, where):
    if where == "by a server's job":
        monkeypatch.setattr(drafts, "INLINE_BYTES", 0)
    server = () if where == "locally" else ("--url", request.getfixturevalue("url"), "--token", token)
    (tmp_path / "a.csv").write_text("gain,mood\n1,calm\n3,wild\n")
    command = ("import", "a.csv", "--project", "Guards", *server)

    assert "--step-by." in cli(*command, "--step-by", "mood").err
    done = cli(*command, "--json")
    (record,) = json.loads(done.out)["summary"]["diagnostics"]
    assert "--run-by" in done.err and "--run-by or --step-by" in record["hint"]


def test_a_mistyped_path_makes_no_database(cli, tmp_path):
    refused = cli("import", "nowhere.csv", "--project", "Guards")
    assert refused.code == 2 and "nowhere.csv" in refused.err
    assert not (tmp_path / "agentgauge.db").exists()


def test_a_partitioned_table_is_sent_with_the_folders_that_are_its_columns(tmp_path):
    table = pa.table({"variant": ["oak"], "seed": [1], "reach": [2]})
    pq.write_to_dataset(table, tmp_path / "out", partition_cols=["variant", "seed"])
    (name,) = _upload_names(read_files([tmp_path / "out"]), ReadOptions()).values()
    assert name.startswith("out/variant=oak/seed=1/")
