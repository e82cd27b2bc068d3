"""A long project's verdict as a table."""

import csv
from urllib.parse import unquote

import pytest

from agentgauge.features.summaries import contests
from tests.support.long_projects import add_long_project, nights, shrink


@pytest.mark.parametrize("most_values", [1000, 10])
def test_the_table_has_every_build_or_its_name_says_not(db, caller, project, api, monkeypatch, most_values):
    def download(**query):
        reply = api.get(f"/projects/{project}/verdict.csv", params={"weight.A": 3} | query)
        rows = list(csv.reader(reply.raise_for_status().text.splitlines()))[1:]
        return {(row[0], row[1]): float(row[2]) for row in rows}, unquote(
            reply.headers["content-disposition"]
        )

    add_long_project(db, caller, project, builds := nights(10))
    whole, _ = download(variant=list(builds))
    shrink(monkeypatch)
    monkeypatch.setattr(contests, "MOST_VALUES", most_values)
    scores, name = download()
    assert (len(scores), "builds" in name) == (30, False)
    assert scores == pytest.approx(whole)
    assert "(3 of 10 builds)" in download(before="night 5")[1]
