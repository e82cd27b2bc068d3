from tests.support.measuring import add_curve


def test_a_metrics_summary_curves_heatmap_and_export(api, db, caller, project):
    name = "val/AR@100 [é]"
    first = add_curve(
        db, caller, project, "a", {"x": [1, "Infinity", 3]}, metric=name, parameters={"p": "1", "q": "1"}
    )
    add_curve(db, caller, project, "a", [3, 4, 5], metric=name, parameters={"p": "2", "q": "1"})
    add_curve(db, caller, project, "=b", [0, 0, 0], metric=name, parameters={"p": "2", "q": "2"})

    def get(view, **query):
        return api.get(f"/projects/{project}/metrics/{view}", params={"metric": name, **query})

    assert [each["mean"] for each in get("summary").json()["standings"]] == [4, 0]
    (line,) = get("curves", variant="a").json()["items"]
    assert (line["steps"], line["values"][::2], line["runs"][::2]) == ([0, 1, 2], [2, 4], [2, 2])
    (line,) = get("curves", by="agent", run=first).json()["items"]
    assert (line["name"], line["values"], line["low"]) == ("x", [1, None, 3], None)
    assert [cell["value"] for cell in get("heatmap", x="p", y="q").json()["cells"]] == [3, 5, 0]
    lines = get("export").text.splitlines()
    assert len(lines) == 10 and lines[2] == f"a,run 1,,,{name},,x,1,,inf" and lines[-1].startswith("'=b,")
    for view in ("summary", "curves", "export"):
        assert get(view, metric="none").status_code == 404
    assert get("curves", by="colour").status_code == get("heatmap", x="p", y="r").status_code == 422
