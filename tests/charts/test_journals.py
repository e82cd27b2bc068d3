import plotly.graph_objects as go

from agentgauge.charts import journals as charts
from agentgauge.formats.journals.builder import journal_of
from agentgauge.journal.analysis import analyse
from agentgauge.journal.findings import find
from agentgauge.journal.overview import overview_of
from tests.journal.makers import DOCK, event


def test_a_long_journal_is_shaded_by_period_and_can_show_one_kind():
    events = [event(n, "Gull", "stuck" if n >= 1_190 else "fly") for n in range(1_200)]
    overview = overview_of(analyse([journal_of(events)]))
    (everything,), (stuck,) = (
        charts.timeline(overview, "seconds", "/p", kind).traces for kind in ("", "stuck")
    )
    assert sum(everything["z"][0]) == 1_200
    assert stuck["z"][0][-2:] == [None, 10]
    assert stuck["customdata"][0][-1] == "/p?line=1191&kind=stuck#line-1191"


def test_the_charts_are_valid_figures_and_their_tables_hold_their_numbers():
    analysis = analyse([journal_of(DOCK)])
    overview = overview_of(analysis)
    talks = charts.who_talks(find(analysis)["talks"], "/p")
    goals = charts.time_by_goal(overview.goal_times, "seconds", "/p")
    fuel = charts.curves(overview, "Pilot", "feature", "seconds")
    for chart in (charts.timeline(overview, "seconds", "/p"), talks, goals, fuel):
        go.Figure(chart.figure)
    assert sorted(talks.rows) == [("Clerk", "Pilot", 1), ("Pilot", "Clerk", 1), ("Pilot", "Player", 1)]
    assert goals.rows[0] == ("Pilot", "no goal given", 3, 6)
    assert fuel.rows == [("fuel", 0, 20), ("fuel", 120, 25)]
