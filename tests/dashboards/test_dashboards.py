import math
from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import select, update

from agentgauge.access import activity
from agentgauge.access.roles import Caller
from agentgauge.charts.base import Chart
from agentgauge.charts.frozen import Picture
from agentgauge.errors import BadInput, Conflict, Forbidden, NotFound, TooLarge
from agentgauge.features.dashboards import boards, links, pins
from agentgauge.features.dashboards.pins import NewPin
from agentgauge.features.people import members
from agentgauge.features.projects import projects
from agentgauge.features.verdicts import saved_verdicts
from agentgauge.features.verdicts.verdicts import VerdictQuestion
from agentgauge.store.paging import Window
from agentgauge.store.tables.base import now
from agentgauge.store.tables.dashboards import DashboardLinkRow
from agentgauge.store.tables.users import UserRow
from tests.support.people import add_account, add_member
from tests.support.projects import add_rivals


@pytest.fixture
def board(db, caller, project):
    return boards.create(db, caller, project_id=project, name="Weekly").id


def add_notes(db, caller, board, titles):
    return [pins.add(db, caller, dashboard_id=board, new=NewPin("note", title)).id for title in titles]


def order(db, caller, board):
    return "".join(pin.title for pin in pins.list_pins(db, caller, dashboard_id=board).items)


def holder(secret):
    return Caller(None, "guest", link=secret)


def test_pins_move_and_a_removed_one_returns_to_its_place(db, caller, board):
    a, b, _, d = add_notes(db, caller, board, "abcd")
    pins.move(db, caller, pin_id=d, position=0)
    pins.move(db, caller, pin_id=a, position=99)
    assert order(db, caller, board) == "dbca"
    pins.remove(db, caller, pin_id=b)
    assert (order(db, caller, board), boards.get(db, caller, dashboard_id=board).pins) == ("dca", 3)
    with pytest.raises(BadInput, match='removed "b"'):
        pins.change(db, caller, pin_id=b, note="Too late")
    pins.restore(db, caller, pin_id=b)
    pins.restore(db, caller, pin_id=b)
    assert order(db, caller, board) == "dbca"


def test_an_edit_begun_before_another_is_refused_but_other_pins_stay_free(db, caller, board):
    a, b = add_notes(db, caller, board, "ab")
    seen = boards.get(db, caller, dashboard_id=board).revision
    pins.change(db, caller, pin_id=a, note="Mine", revision=1)
    with pytest.raises(Conflict):
        pins.change(db, caller, pin_id=a, note="Theirs", revision=1)
    assert pins.change(db, caller, pin_id=b, width="half", revision=1).width == "half"
    pins.move(db, caller, pin_id=b, position=0, revision=seen)
    with pytest.raises(Conflict):
        pins.move(db, caller, pin_id=a, position=0, revision=seen)
    with pytest.raises(Conflict):
        boards.rename(db, caller, dashboard_id=board, name="Daily", revision=seen)
    assert (order(db, caller, board), pins.get(db, caller, pin_id=a).note) == ("ba", "Mine")


def test_changes_are_listed_for_the_dashboard_and_for_the_project(db, caller, project, board):
    editor = add_member(db, caller, project, "editor")
    (pin,) = add_notes(db, editor, board, ["Plan"])
    pins.change(db, editor, pin_id=pin, title="Plan", width="half")
    changes = boards.list_changes(db, caller, dashboard_id=board, window=Window()).items
    assert [(each.author, each.deed) for each in changes] == [
        ("editor", 'changed the width of "Plan" on this dashboard'),
        ("editor", 'pinned "Plan" to this dashboard'),
        (caller.name, "made this dashboard"),
    ]
    logged = activity.list_activity(db, caller, project_id=project, window=Window()).items
    assert logged[1].deed == 'pinned "Plan" to the dashboard "Weekly"'


def test_a_frozen_chart_keeps_every_number_and_no_address(db, caller, board):
    trace = {"y": np.array([0.1, 2.0]), "customdata": [["/projects/1/runs", 7], ["/projects/1", 8]]}
    chart = Chart("Loss", [trace], {}, ["Seed", "Loss"], [(2**70, math.inf), (np.int64(1), None)])
    new = NewPin("chart", "Loss", picture=Picture(chart, "Mean.", hint="Click a dot."))
    kept = pins.picture(db, caller, pin_id=pins.add(db, caller, dashboard_id=board, new=new).id)
    assert kept.chart.traces == [{"y": [0.1, 2.0], "customdata": [[None, 7], [None, 8]]}]
    assert (kept.chart.rows, kept.caption, kept.hint) == ([[2**70, math.inf], [1, None]], "Mean.", "")


def test_a_full_dashboard_refuses_a_frozen_verdict_before_saving_it(db, caller, project, board, monkeypatch):
    monkeypatch.setattr(pins, "MOST_PINS", 2)
    add_rivals(db, caller, project)
    add_notes(db, caller, board, "ab")
    with pytest.raises(BadInput, match="is full"):
        pins.add(db, caller, dashboard_id=board, new=NewPin("verdict", "Today", verdict=VerdictQuestion()))
    assert saved_verdicts.list_saved(db, caller, project_id=project, window=Window()).total == 0


@pytest.mark.parametrize(
    ("words", "refusal"),
    [(("note", " ", ""), BadInput), (("chart", "", "x"), BadInput), (("note", "", "x" * 10_001), TooLarge)],
    ids=["empty note", "untitled chart", "long note"],
)
def test_a_pin_needs_words_within_limits(words, refusal):
    with pytest.raises(refusal):
        NewPin(*words)


def test_raters_only_read_and_outsiders_find_nothing(db, caller, project, board):
    (pin,) = add_notes(db, caller, board, "a")
    link, _ = links.create(db, caller, dashboard_id=board)
    rater, outsider = add_member(db, caller, project, "rater"), add_account(db, "outsider")
    writes = [
        lambda who: boards.create(db, who, project_id=project, name=""),
        lambda who: boards.rename(db, who, dashboard_id=board, name=""),
        lambda who: boards.delete(db, who, dashboard_id=board),
        lambda who: boards.restore(db, who, dashboard_id=board),
        lambda who: add_notes(db, who, board, "b"),
        lambda who: pins.change(db, who, pin_id=pin, note="x"),
        lambda who: pins.move(db, who, pin_id=pin, position=0),
        lambda who: pins.remove(db, who, pin_id=pin),
        lambda who: pins.restore(db, who, pin_id=pin),
        lambda who: links.create(db, who, dashboard_id=board),
        lambda who: links.revoke(db, who, link_id=link.id),
    ]
    for write in writes:
        for who, refusal in ((rater, Forbidden), (outsider, NotFound)):
            with pytest.raises(refusal):
                write(who)
    assert order(db, rater, board) == "a"
    with pytest.raises(NotFound):
        order(db, outsider, board)


def test_a_link_is_stored_hashed_and_admits_a_reader_of_one_project(db, caller, project, board):
    _, secret = links.create(db, caller, dashboard_id=board, days=7)
    admission = links.admit(db, holder(secret))
    assert (admission.dashboard_id, admission.reader.only_project, admission.reader.read_only) == (
        board,
        project,
        True,
    )
    with db.read() as session:
        stored = session.execute(select(DashboardLinkRow.__table__)).one()
    assert secret not in str(stored)
    with pytest.raises(NotFound):
        links.admit(db, holder(stored.digest))


@pytest.mark.parametrize(
    "ending", ["expired", "revoked", "deleted", "project deleted", "left", "demoted", "disabled"]
)
def test_a_link_stops_working(db, caller, project, board, ending):
    editor = add_member(db, caller, project, "editor")
    link, secret = links.create(db, editor, dashboard_id=board, days=1)
    links.admit(db, holder(secret))

    def store(change):
        with db.write() as session:
            session.execute(change)

    {
        "expired": lambda: store(update(DashboardLinkRow).values(expires_at=now() - timedelta(seconds=1))),
        "revoked": lambda: links.revoke(db, caller, link_id=link.id),
        "deleted": lambda: boards.delete(db, caller, dashboard_id=board),
        "project deleted": lambda: projects.delete(db, caller, project_id=project),
        "left": lambda: members.remove(db, caller, project_id=project, member_id=editor.user_id),
        "demoted": lambda: members.put(db, caller, project_id=project, name="editor", role="rater"),
        "disabled": lambda: store(update(UserRow).where(UserRow.id == editor.user_id).values(disabled=True)),
    }[ending]()
    with pytest.raises(NotFound, match="Ask its sender"):
        links.admit(db, holder(secret))
