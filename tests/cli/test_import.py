import json

import pytest

from agentgauge.services import projects, variants
from agentgauge.services.imports import drafts
from agentgauge.services.paging import Window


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
        'Added 2 runs of 2 variants (1 metric) to "Guards".\nDesign: 2 variants × 1 run.\n',
    )
    assert "out/notes.txt" in first.err
    assert cli(*command).out == 'Passed over 2 files that "Guards" already holds.\n'

    (tmp_path / "out" / "night-10" / "extra.csv").write_text("lap;reach\n1;2\nlast;3\n")
    refused = cli(*command)
    assert refused.code == 2 and 'night-10/extra.csv, line 3, column "lap"' in refused.err

    one = cli("import", "out/night-9/patrol.csv", "--project", "Guards", "--variant", "b7", "--json")
    assert json.loads(one.out)["summary"]["variants"] == [{"name": "b7", "runs": 2}]
    (project,) = projects.list_projects(db, caller, window=Window()).items
    assert variants.names(db, caller, project_id=project.id) == ["night-9", "night-10", "b7"]


def test_a_mistyped_path_makes_no_database(cli, tmp_path):
    refused = cli("import", "nowhere.csv", "--project", "Guards")
    assert refused.code == 2 and "nowhere.csv" in refused.err
    assert not (tmp_path / "agentgauge.db").exists()
