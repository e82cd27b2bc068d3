"""Requests that wait for shared work, and those whose clients leave, at a real server."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from agentgauge.features.verdicts import verdicts
from agentgauge.store import memo
from agentgauge.store.askers import ASKER
from agentgauge.web import askers
from tests.support.pinboard import Pinboard
from tests.support.programs import eventually
from tests.support.projects import add_rivals

MORE_THAN_THE_THREADS = 45


@pytest.fixture
def board(url, api, db, caller, project):
    """A dashboard of three different verdicts, none of which is known for the data as it is."""
    add_rivals(db, caller, project)
    board = Pinboard(api, project)
    for weight in (3, 4, 5):
        board.pin(f"/verdict?weight.Care={weight}", "ranking-chart")
    api.post(f"/projects/{project}/variants", json={"name": "Snail"}).raise_for_status()
    return board


def before_each_verdict(monkeypatch, step):
    asked, ask = [], verdicts.ask

    def watched(*arguments, **given):
        asked.append(given["question"].weights["Care"])
        step()
        return ask(*arguments, **given)

    monkeypatch.setattr(verdicts, "ask", watched)
    return asked


def is_idle():
    return not any(each.under_way for each in memo._MEMOS.values())


def test_a_dashboard_stops_being_drawn_when_its_reader_leaves(api, board, monkeypatch, caplog):
    monkeypatch.setattr(askers, "LOOK_SECONDS", 0)
    asked = before_each_verdict(monkeypatch, lambda: eventually(ASKER.get().has_gone))
    while not asked:
        with pytest.raises(httpx.ReadTimeout):
            api.get(f"{board.path}/contents", timeout=httpx.Timeout(60, read=0.2))
    eventually(is_idle)
    assert set(asked) == {3}
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
    monkeypatch.undo()
    assert all(board.shown())


@pytest.mark.slow
def test_a_crowd_shares_one_drawing_and_keeps_no_thread_from_a_run_that_logs(
    api, board, project, monkeypatch
):
    go = threading.Event()
    asked = before_each_verdict(monkeypatch, lambda: go.wait(120))

    def followers():
        return sum(work.followers for each in memo._MEMOS.values() for work in list(each.under_way.values()))

    with ThreadPoolExecutor(MORE_THAN_THE_THREADS) as pool:
        crowd = [pool.submit(board.panels) for _ in range(MORE_THAN_THE_THREADS)]
        eventually(lambda: followers() == MORE_THAN_THE_THREADS - 1)
        elsewhere = api.post("/projects", json={"name": "Other"}).json()["id"]
        assert api.post(f"/projects/{elsewhere}/runs", json={"variant": "Newt"}).is_success
        go.set()
    assert asked == [3, 4, 5]
    assert all(each.result() == crowd[0].result() for each in crowd)
