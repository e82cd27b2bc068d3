from agentgauge.journal.chronicle import stopwatch
from agentgauge.journal.comparison import compare
from agentgauge.journal.samples import JournalMetrics
from tests.journal.makers import logged


def played(variant, *goals, stuck=0, clock="time", duration=120):
    events = [{"kind": "goal", "achieved": achieved} for achieved in goals] + [{"kind": "stuck"}] * stuck
    timed = [event | {"agent": "Ann", clock: place} for place, event in enumerate(events)]
    return logged(timed, variant, duration=duration)


def compared(*runs):
    return compare(list(dict.fromkeys(run.unit.variant for run in runs)), JournalMetrics(runs))


def test_variants_are_pooled_and_the_headline_names_the_widest_gap_between_the_newest_two():
    old = [played("old", True, False, stuck=5), played("old", False, False, False, stuck=3)]
    found = compared(played("oldest", False, False), *old, played("new", True, False, stuck=1))
    assert {row.title: row.values for row in found.rows} == {
        "Goals achieved": [0, 0.2, 0.5],
        "“stuck” events a minute": [0, 2, 0.5],
    }
    assert (
        found.headline == "The journals of new and old differ most in “stuck” events a minute: 0.5 against 2."
    )


def test_ticks_are_never_set_beside_minutes_and_no_gap_makes_no_headline():
    found = compared(played("old", True, stuck=4, clock="tick"), played("new", True, stuck=4))
    assert (found.rows[-1].title, found.rows[-1].values) == ("“stuck” events a run", [4, 4])
    assert found.headline == compared().headline == ""


def test_without_lengths_events_are_counted_over_all_runs_even_those_without_any():
    runs = [played("old", stuck=3, duration=None), played("new", stuck=4, duration=None), logged(None, "new")]
    (row,) = compared(*runs, logged(None, "newest")).rows
    assert (row.title, row.values) == ("“stuck” events a run", [3, 2, 0])


def test_a_column_of_durations_reads_alike():
    assert [stopwatch("seconds", time) for time in (7, 85, 119.7, 3750, None)] == [
        *("0:07", "1:25", "2:00", "1:02:30", "–")
    ]
