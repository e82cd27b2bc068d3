import pytest

from agentgauge.errors import BadInput


@pytest.fixture
def read_times(read_journal):
    def read(*times, column="time", **options):
        found = read_journal(
            "t.tsv", f"{column}\tagent\tkind\n" + "".join(f"{t}\tAnn\tstep\n" for t in times), **options
        )
        return [event.time for event in found.events], found.warnings

    return read


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2024-03-01T23:30:00-08:00", "2024-03-02T07:30:00Z"),
        ("2024-03-02 08:30:00 +0100", "2024-03-02T07:30:00Z"),
        ("Sat, 02 Mar 2024 07:30:00 GMT", "2024-03-02T07:30:00Z"),
        ("1709364600", "2024-03-02T07:30:00Z"),
        ("1709364600250", "2024-03-02T07:30:00.250Z"),
        ("1709364600000000000", "2024-03-02T07:30:00Z"),
        ("2024-03-31 02:30:00", "2024-03-31T02:30:00"),
        ("March 2, 2024 12:05 AM", "2024-03-02T00:05:00"),
        ("02.03.2024 19:30", "2024-03-02T19:30:00"),
        ("3/13/24 7:30:05 PM", "2024-03-13T19:30:05"),
        ("2024.03.02-07.30.05:120", "2024-03-02T07:30:05.120"),
        ("2024-03-02_07-10-05", "2024-03-02T07:10:05"),
        ("2024/03/02 07:30:05:120", "2024-03-02T07:30:05.120"),
        ("Sat Mar 02 2024 08:30:00 GMT+0100 (CET)", "2024-03-02T07:30:00Z"),
        ("Sat Mar  2 07:30:05 EST 2024", "2024-03-02T07:30:05"),
        ("02/Mar/2024 7:30:05,25 PM", "2024-03-02T19:30:05.250"),
        ("Feb 29 07:30:05", "2000-02-29T07:30:05"),
        ("1-Jan-71 7:30", "1971-01-01T07:30:00"),
        ("13/03/24 07:30", "2024-03-13T07:30:00"),
        ("01:02:03.5", 3723.5),
        ("02:03.5", 123.5),
        ("1500ms", 1.5),
    ],
)
def test_a_time_is_read_however_it_is_spelt(read_times, written, meant):
    assert read_times(written) == ([meant], "")


def test_a_columns_name_may_give_its_unit(read_times):
    assert read_times(2500, column="time_ms") == ([2.5], "")


def test_a_clock_passes_midnight(read_times):
    assert read_times("23:59:59", "23:59:58", "00:00:01")[0] == [86_399, 86_398, 86_401]


def test_one_date_settles_the_order_of_day_and_month_for_the_whole_column(read_times):
    assert read_times("03/04/2024 10:00", "03/13/2024 10:00") == (
        ["2024-03-04T10:00:00", "2024-03-13T10:00:00"],
        "",
    )
    assert read_times("13/03/2024 10:00", "03/04/2024 10:00") == (
        ["2024-03-13T10:00:00", "2024-04-03T10:00:00"],
        "",
    )


def test_dates_in_both_orders_are_read_unless_one_is_in_doubt(read_times):
    mixed = ("01/13/2026 10:00", "14/01/2026 10:00")
    assert read_times(*mixed) == (["2026-01-13T10:00:00", "2026-01-14T10:00:00"], "")
    for times in (("02/01/2026 10:00", *mixed), (*mixed, "02/01/2026 10:00")):
        with pytest.raises(BadInput, match='different orders, so "02/01/2026" is in doubt'):
            read_times(*times)


def test_what_had_to_be_assumed_is_said(read_times):
    times, warning = read_times("03/04/2024 23:59", "03/05/2024 00:01")
    assert (times[0], "month first" in warning) == ("2024-03-04T23:59:00", True)
    assert "taken as UTC" in read_times("2024-03-02T07:30:00Z", "2024-03-02T07:30:01")[1]
    assert "minutes and seconds" in read_times("12:30")[1]
    assert "spreadsheet" in read_times("45353.312558", "45353.314097")[1]
    assert "--time-format" in read_times("01/02/2024 10:00", "01/02/2024 10:01")[1]


@pytest.mark.parametrize("odd", ["Monday", "May", "May 2024", "1st", "10h", "03-02 07:30:05", "31/31/2024"])
def test_what_names_no_day_is_no_date(read_times, odd):
    times, warning = read_times("2024-03-02 07:30", odd)
    assert (len(times), "--time-format" in warning) == (1, True)


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (("2025-12-03 10:00:00", "2025-13-03 10:00:00"), "line 3.*--time-format"),
        (("13/03/2024 10:00", "03/14/2024 10:00", "03/04/2024 10:00"), "line 4.*--time-format"),
        (("01/02/2024 10:00", "02/01/2024 10:00"), "line 2.*--time-format"),
        (("Mar 10 01:59:00 EST 2024", "Mar 10 03:00:00 EDT 2024"), "EST and in EDT"),
    ],
)
def test_dates_that_cannot_be_settled_are_refused(read_times, times, cause):
    with pytest.raises(BadInput, match=cause):
        read_times(*times)


@pytest.mark.parametrize(
    ("time_format", "written", "meant"),
    [
        ("%Y-%d-%m %H:%M:%S", "2025-12-03 10:00:40", "2025-03-12T10:00:40"),
        ("%m/%d/%Y %H:%M", "01/02/2024 10:00", "2024-01-02T10:00:00"),
        ("%Y%m%d%H%M", "202401021000", "2024-01-02T10:00:00"),
        ("%d %B, %Hh%M %z", "29 February, 10h00 +0100", "2000-02-29T09:00:00Z"),
        ("%H:%M", "12:30", 45_000),
    ],
)
def test_a_time_format_settles_it(read_times, read_journal, time_format, written, meant):
    assert read_times(written, time_format=time_format) == ([meant], "")
    log = read_journal(
        "a.log", f"{written} Ann: hi\n", pattern="{time} {agent}: {text}", time_format=time_format
    )
    assert [(event.time, event.agent) for event in log.events] == [(meant, "Ann")]


@pytest.mark.parametrize(
    ("time_format", "cause"),
    [("%d.%m.%Y", "does not fit the time format")]
    + [(wrong, "is not a time format") for wrong in ("dd/MM/yyyy", "%Q", "%d %d", "%H %Z")],
)
def test_a_time_format_that_cannot_work_says_why(read_times, time_format, cause):
    with pytest.raises(BadInput, match=cause):
        read_times("2024-03-02", time_format=time_format)


def test_a_date_in_a_later_part_or_another_run_settles_the_order_too(read_journal):
    rows = "1,03/04/2024 10:00,Ann,step\n" * 10_001 + "2,03/13/2024 10:00,Ann,step\n"
    found = read_journal("long.csv", "run,time,agent,kind\n" + rows)
    assert (found.events[0].time, found.warnings) == ("2024-03-04T10:00:00", "")


def test_a_short_year_comes_first_where_that_keeps_the_days_together(read_times):
    times, warning = read_times("24/03/02 23:59", "24/03/03 00:01")
    assert (times, "year first" in warning) == (["2024-03-02T23:59:00", "2024-03-03T00:01:00"], True)


def test_dates_without_a_year_pass_new_year(read_times):
    assert read_times("Dec 31 23:59:59", "Jan 1 00:00:01")[0] == [
        "2000-12-31T23:59:59",
        "2001-01-01T00:00:01",
    ]


@pytest.mark.parametrize(
    ("days", "time_format", "gap"),
    [
        (("12/02/2024", "13/02/2024"), None, 1),
        (("01/02/2024", "02/02/2024"), "%m/%d/%Y", 31),
        (("2024-02-01", "2024-02-02"), "%m/%d/%Y", 1),
        (("01/02/2024", "02/02/2024"), None, None),
    ],
)
def test_a_table_of_measurements_reads_dates_alike_but_never_guesses(read_journal, days, time_format, gap):
    table = f"run,time,herd\n1,{days[0]},3\n1,{days[1]},4\n"
    found = read_journal("a.csv", table, time_format=time_format, roles={"time": "time"})
    times = found.runs[0].series[0].times
    if gap:
        assert times[1] - times[0] == gap * 86_400
    else:
        assert (times, "--time-format" in found.warnings) == (None, True)
