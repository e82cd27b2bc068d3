from agentgauge.features.journals import journals
from agentgauge.features.runs import runs
from tests.support.pinboard import Pinboard


def log(db, caller, run, agent, times):
    events = [
        {"time": n, "agent": agent, "kind": "feature", "name": "fear", "value": n} for n in range(times)
    ]
    journals.record(db, caller, run_id=run, events=events)


def test_an_agents_curves_stay_that_agents_when_busier_ones_join(api, site, db, caller, project):
    run = runs.start(db, caller, project_id=project, variant="a")
    page, odd = f"/journals/{run}", "R&D #1/é"
    log(db, caller, run, "Ann", 3)
    log(db, caller, run, odd, 2)
    board = Pinboard(api, project)
    board.pin(page, "curves-1")
    board.pin_from(site, page, f"{odd}: features")
    for agent, times in (("Bob", 9), ("Cy", 8), ("Ann", 1)):
        log(db, caller, run, agent, times)
    board.pin(page, "curves-1")
    board.pin(f"{page}?curves=Cy", "curves-1")
    assert board.shown() == [f"{agent}: features" for agent in ("Ann", odd, "Bob", "Cy")]
    assert len(board.shown("rows")[0]) == 4


def test_the_games_own_curves_can_be_pinned(api, site, db, caller, project):
    run = runs.start(db, caller, project_id=project, variant="a")
    for agent, times in (("Ann", 4), ("Bob", 3), (None, 2)):
        log(db, caller, run, agent, times)
    board = Pinboard(api, project)
    board.pin_from(site, f"/journals/{run}?curves=", "The game: features")
    assert board.shown() == ["The game: features"]


def test_a_timeline_of_all_kinds_is_not_narrowed_once_the_journal_is_long(api, db, caller, project):
    run = runs.start(db, caller, project_id=project, variant="a")
    journals.record(db, caller, run_id=run, events=[{"time": 0, "agent": "Ann", "kind": "jump"}])
    log(db, caller, run, "Ann", 2)
    board = Pinboard(api, project)
    board.pin(f"/journals/{run}?kind=jump", "timeline")
    log(db, caller, run, "Ann", 1000)
    board.pin(f"/journals/{run}?kind=jump", "timeline")
    assert [{row[1] for row in rows} for rows in board.shown("rows")] == [{"jump", "feature"}, {"jump"}]
