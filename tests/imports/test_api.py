import gzip
import json

import pytest

from agentgauge.features.imports import drafts
from tests.formats.makers import zipped
from tests.support.programs import eventually

SCORES = b"brain,seed,rate,reach\nold,1,0.1,2\nnew,1,0.5,NaN\n"


@pytest.mark.parametrize("overrides", [{"max_upload_mb": 0.01}])
def test_one_call_imports_and_a_refusal_stores_nothing(api, project):
    imports = f"/projects/{project}/imports"
    for request, status, words in [
        ({"files": {"file": ("a.csv", b"step,reach\n1,2,3\n")}}, 422, "a.csv, line 2"),
        ({"files": {"file": ("a.csv", b"1" * 20_000)}}, 413, "AGENTGAUGE_MAX_UPLOAD_MB"),
        (
            {"files": {"file": ("a.csv", SCORES)}, "data": {"variant-by": "brain"}},
            422,
            'Did you mean "variant_by"',
        ),
        ({"files": {"file": ("a.csv", SCORES)}, "data": {"decimal": "!"}}, 422, "decimal"),
        ({"json": {"file": "a.csv"}}, 422, "curl -F"),
    ]:
        reply = api.post(imports, **request)
        assert (reply.status_code, words in reply.json()["detail"]) == (status, True), reply.text
    assert api.get(imports).json()["total"] == 0

    reply = api.post(imports, files={"file": ("a.csv", SCORES)}, data={"variant_by": "brain"})
    assert (reply.status_code, reply.json()["state"]) == (201, "done")
    newest = api.get(f"/projects/{project}/runs").json()["items"][0]
    assert (newest["variant"], newest["seed"], newest["collector"]) == ("new", "1", "a.csv")
    assert api.get(f"/runs/{newest['id']}/series", params={"metric": "reach"}).json()["values"] == ["NaN"]


@pytest.mark.parametrize("overrides", [{"max_upload_mb": 0.01}])
def test_packed_uploads_are_unpacked_and_share_one_limit(api, project, settings):
    imports, rows = f"/projects/{project}/imports", b"seed,reach\n1,2\n"
    large = [("file", (f"{name}.csv.gz", gzip.compress(rows + b"\n" * 6000))) for name in "ab"]
    reply = api.post(imports, files=large)
    assert (reply.status_code, "b.csv.gz: this unpacks to more than" in reply.json()["detail"]) == (413, True)

    archive = zipped({"../../oak/out.csv": rows, "elm/out.csv": rows.replace(b"2", b"3")})
    files = [
        ("file", ("all.zip", archive)),
        large[0],
        ("file", ("a.csv", gzip.decompress(large[0][1][1])[:20])),
    ]
    assert "Two different files" in api.post(imports, files=files).json()["detail"]
    draft = api.post(f"{imports}?preview=true", files=files[:2]).json()
    assert [file["name"] for file in draft["summary"]["files"]] == [
        "all/elm/out.csv",
        "all/oak/out.csv",
        "a.csv",
    ]
    assert sorted(path.name for path in settings.data_folder.glob("imports/*/*")) == ["0", "1", "2"]
    assert api.post(f"/imports/{draft['id']}/confirm").json()["summary"]["totals"]["variants"] == 3


def test_a_large_draft_is_remapped_confirmed_regrouped_and_undone(api, project, monkeypatch):
    monkeypatch.setattr(drafts, "INLINE_BYTES", 0)

    def settled(reply):
        assert reply.status_code in (200, 201, 202), reply.text
        own = f"/imports/{reply.json()['id']}"
        return eventually(lambda: (found := api.get(own).json())["job"] is None and found)

    def variants():
        return [variant["name"] for variant in api.get(f"/projects/{project}/variants").json()["items"]]

    draft = settled(api.post(f"/projects/{project}/imports?preview=true", files={"file": ("a.csv", SCORES)}))
    own = f"/imports/{draft['id']}"
    assert (draft["state"], draft["summary"]["totals"]["variants"]) == ("draft", 1)
    assert api.post(f"{own}/undo").status_code == 409
    settled(api.patch(own, json={"mapping": {"roles": {"brain": "variant", "rate": "parameter"}}}))
    assert settled(api.post(f"{own}/confirm"))["state"] == "done"
    assert (variants(), api.delete(own).status_code) == (["old", "new"], 409)

    assert api.put(f"/projects/{project}/grouping", json={"by": ["rate"]}).json()["changed"] == 2
    assert variants() == ["rate=0.1", "rate=0.5"]
    run = api.get(f"/projects/{project}/runs").json()["items"][0]["id"]
    api.patch(f"/projects/{project}/runs", json={"runs": [run], "left_out": True})
    assert api.get(f"/projects/{project}/census").json()["left_out"] == 1
    api.post(f"{own}/undo")
    assert variants() == []
    api.post(f"{own}/redo")
    api.delete(f"/projects/{project}/grouping")
    assert variants() == ["old", "new"]


@pytest.mark.parametrize(
    ("journal", "seeded"), [("a.jsonl", "table"), ("a.jsonl", "both"), ("z.jsonl", "journal")]
)
def test_a_run_from_a_journal_and_a_table_keeps_what_either_says_of_it(api, project, journal, seeded):
    event = {"variant": "old", "run": "lunch", "agent": "Cook", "kind": "stir"}
    event |= {} if seeded == "table" else {"seed": 7}
    table = f"variant,run,seed,stove,soups\nold,lunch,{'' if seeded == 'journal' else 7},gas,4\n"
    files = [("file", part) for part in sorted([(journal, json.dumps(event) + "\n"), ("m.csv", table)])]

    def add():
        return api.post(
            f"/projects/{project}/imports", files=files, data={"mapping": '{"roles": {"stove": "parameter"}}'}
        )

    def runs():
        return [(run["seed"], run["parameters"]["stove"]) for run in api.get(listing).json()["items"]]

    listing, first = f"/projects/{project}/runs", add().raise_for_status().json()["id"]
    add()
    assert runs() == [("7", "gas")]
    api.post(f"/imports/{first}/undo").raise_for_status()
    assert runs() == []
    add()
    assert runs() == [("7", "gas")]


def test_tasks_are_named_by_a_field_and_unordered_texts_are_all_scored(api, project):
    rows = "riddle,seed,ending\nowl,1,won\nowl,1,won\nowl,1,won\nowl,1,lost\nfox,1,won\n"
    sent = {"files": {"file": ("a.csv", rows.encode())}, "data": {"task_by": "riddle"}}
    done = api.post(f"/projects/{project}/imports", **sent).json()
    assert (done["mapping"]["roles"], done["summary"]["totals"]["runs"]) == ({"riddle": "task"}, 2)
    leaf = {"name": "Ending", "metric": "ending", "scale": {"categories": {"won": 1, "lost": 0}}}
    api.post(f"/projects/{project}/trees", json={"name": "Riddles", "root": leaf}).raise_for_status()
    for _ in ("reduced", "cached"):
        assert api.get(f"/projects/{project}/verdict").json()["verdict"]["variants"][0]["score"] == 0.875


def test_a_problem_has_a_code_a_place_and_a_hint(api, project):
    imports, file = f"/projects/{project}/imports", {"file": ("a.csv", b"brain,reach\nold,1\n")}
    expected = {
        "type": "about:blank",
        "title": "Unprocessable Entity",
        "status": 422,
        "code": "bad_input",
        "place": {"file": "a.csv", "line": 2, "column": "brain"},
        "hint": "Mend it, or choose another column with `step_by`.",
        "detail": 'a.csv, line 2, column "brain": "old" is not a step. '
        "Mend it, or choose another column with `step_by`.",
        "field": "file",
    }
    assert api.post(imports, files=file, data={"step_by": "brain"}).json() == expected
    draft = api.post(f"{imports}?preview=true", files=file, data={"step_by": "brain"}).json()
    assert (draft["error"], draft["summary"]["refusal"]["hint"]) == (expected["detail"], expected["hint"])
    assert api.post(f"/imports/{draft['id']}/confirm").json() == expected
    assert api.get("/nowhere").json()["code"] == api.get("/imports/999").json()["code"] == "not_found"


def test_warnings_are_sentences_with_their_records_beside_them(api, project):
    reply = api.post(f"/projects/{project}/imports", files={"file": ("a.csv", b"gain,cost\n1,2\n3,4\n")})
    (sentence,), (record,) = (reply.json()["summary"][key] for key in ("warnings", "diagnostics"))
    assert sentence == f"a.csv: {record['cause']} {record['hint']}"
    assert record["hint"].startswith("If a column does") and "`run_by` or `step_by`" in sentence
    own = f"/imports/{reply.json()['id']}"
    (listed,) = api.get(f"/projects/{project}/imports").json()["items"]
    for again in (listed, api.get(own).json(), api.post(f"{own}/undo").json()):
        assert again["summary"]["diagnostics"] == [record]
    assert (record["code"], record["place"]["file"]) == ("run_per_row", "a.csv")


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("encoding", "klingon", "is not an encoding"),
        ("delimiter", "abc", "is not a delimiter"),
        ("pattern", "{tme} {agent", "The pattern"),
        ("format", "csv", "is not a format"),
        ("variant_by", "brian", 'Did you mean "brain"?'),
        ("decimal", "x", 'The form cannot have "x" as its decimal. Choose "." or ",".'),
        ("variant_from", "x", 'Choose "folder" or "file".'),
    ],
)
def test_a_bad_option_is_blamed_on_its_own_field(api, project, field, value, words):
    reply = api.post(f"/projects/{project}/imports", files={"file": ("a.csv", SCORES)}, data={field: value})
    assert (reply.status_code, reply.json()["field"]) == (422, field)
    assert words in reply.json()["detail"]


def test_an_option_that_fits_no_file_is_told(api, project):
    files = [("file", ("a.csv", SCORES)), ("file", ("b.csv", b"rate,cost\n1,2\n"))]
    options = {"variant_by": "brain", "metric": ["raech", "Rate"], "ignore": ["xx", "cost"], "sheet": "Z"}
    summary = api.post(f"/projects/{project}/imports", files=files, data=options).json()["summary"]
    assert [(it["cause"], it["hint"]) for it in summary["diagnostics"] if it["code"] == "unused_option"] == [
        ('No file is a workbook, so none has a sheet "Z".', ""),
        ('No file has a column "raech".', 'Did you mean "reach"?'),
        ('No file has a column "xx".', 'The columns are "brain", "seed", "rate", "reach" and "cost".'),
    ]
