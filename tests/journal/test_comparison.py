from agentgauge.formats.journals.builder import journal_of
from agentgauge.journal.analysis import analyse
from agentgauge.journal.comparison import compare
from agentgauge.journal.figures import count_figures
from agentgauge.journal.moments import stopwatch


def played(*goals, stuck=0, clock="time"):
    """Two minutes, or 120 ticks."""
    events = [{"kind": "goal", "achieved": achieved} for achieved in goals] + [{"kind": "stuck"}] * stuck
    timed = [event | {"agent": "Ann", clock: 120 if place else 0} for place, event in enumerate(events)]
    return count_figures(analyse([journal_of(timed)]))


def test_variants_are_pooled_and_the_headline_names_the_widest_gap_between_the_newest_two():
    old = [played(True, False, stuck=5), played(False, False, False, stuck=3)]
    found = compare({"oldest": [played(False, False)], "old": old, "new": [played(True, False, stuck=1)]})
    assert {row.title: row.values for row in found.rows} == {
        "Goals achieved": [0, 0.2, 0.5],
        "“stuck” events a minute": [0, 2, 0.5],
    }
    assert (
        found.headline == "The journals of new and old differ most in “stuck” events a minute: 0.5 against 2."
    )


def test_ticks_are_never_set_beside_minutes_and_no_gap_makes_no_headline():
    found = compare({"old": [played(True, stuck=4, clock="tick")], "new": [played(True, stuck=4)]})
    assert (found.rows[-1].title, found.rows[-1].values) == ("“stuck” events a journal", [4, 4])
    assert found.headline == compare({}).headline == ""


def test_a_column_of_durations_reads_alike():
    assert [stopwatch("seconds", time) for time in (7, 85, 119.7, 3750, None)] == [
        *("0:07", "1:25", "2:00", "1:02:30", "–")
    ]
