from agentgauge.features.summaries import summaries
from tests.support.long_projects import add_long_project, nights, shrink
from tests.support.pinboard import Pinboard


def test_a_chart_that_lacks_older_builds_says_so_until_it_has_them_and_cannot_be_frozen(
    api, db, caller, project, monkeypatch
):
    shrink(monkeypatch)
    add_long_project(db, caller, project, nights(7))
    board, frozen = Pinboard(api, project), {"kind": "chart", "chart": "ranking-chart", "frozen": True}
    with monkeypatch.context() as waiting:
        waiting.setattr(summaries, "_pending", lambda *_: 4)
        board.pin("/verdict", "ranking-chart")
        assert board.panels()[0]["details"] == [
            "Older builds are still being summed up, so this may still change."
        ]
        refused = api.post(f"{board.path}/pins", json=frozen)
        assert (refused.status_code, "pin it live" in refused.text) == (409, True)
        assert 'data-refresh="15"' in api.get(api.base_url.copy_with(path="/")).text
    api.get(f"/projects/{project}/verdict").raise_for_status()
    assert board.panels()[0]["details"] == []
    assert api.post(f"{board.path}/pins", json=frozen).is_success
    assert "data-refresh" not in api.get(api.base_url.copy_with(path="/")).text
