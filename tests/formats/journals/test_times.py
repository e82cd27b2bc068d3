import pytest


@pytest.fixture
def read_times(read_journal):
    def read(*times, column="time"):
        found = read_journal(
            "t.tsv", f"{column}\tagent\tkind\n" + "".join(f"{t}\tAnn\tstep\n" for t in times)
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


def test_what_had_to_be_assumed_is_said(read_times):
    times, warning = read_times("03/04/2024 23:59", "03/05/2024 00:01")
    assert (times[0], "month first" in warning) == ("2024-03-04T23:59:00", True)
    assert "taken as UTC" in read_times("2024-03-02T07:30:00Z", "2024-03-02T07:30:01")[1]
    assert "minutes and seconds" in read_times("12:30")[1]
    assert "spreadsheet" in read_times("45353.312558", "45353.314097")[1]
