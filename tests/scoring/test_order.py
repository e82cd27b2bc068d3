import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgauge.scoring.order.builds import BuildArrival, order_builds, order_names

JUNE = datetime(2025, 6, 1, tzinfo=UTC)


def day(month, number):
    return datetime(2025, month, number, tzinfo=UTC)


def ordered(*builds):
    """A plain name arrives in June, a minute after the one before it."""
    return order_builds(
        [
            BuildArrival(b, JUNE + timedelta(minutes=at)) if isinstance(b, str) else b
            for at, b in enumerate(builds)
        ]
    )


@pytest.mark.parametrize(
    "names",
    [
        "2024-12-31; 2025-01-02; 2025-1-10; nightly-20250201; 2025_02_03-new-paths; 2025.03.01",
        "20250314; 20250314.2; 20250314.10; 20250315",
        "2025-03-14T02:00; 2025-03-14_09-30-00; 202503141800",
        "b9-2025-03-14; b10-2025-03-14; b11-2025-03-15",
        "9fe01aa-2025-03-14; 1c0ffee-2025-03-15; 4815162-2025-03-16",
        "28.02.2025; 01.03.2025; 14.03.2025; 02.04.2025",
        "02/28/2025; 03/01/2025; 04/02/2025",
        "01.03.2025; 02.03.2025; 10.03.2025",
        "30 Jan 2025; Feb 2, 2025; 1-march-2025",
        "2024-W52; 2025-W01; 2025-W10",
        "build 9; Build 10; build #11; build_012 (new paths); build=13",
        "b2; b10; b100",
        "v2.1 build 9; v2.1 build 10; v2.2 build 1",
        "#99; #512; #1000",
        "7; 12; 530",
        "v1.9.0; 1.10.0; v1.10.0-3-g1a2b3c4; v1.10.0-12-g0a2b3c4; v2",
        "0.9; 1.0.dev3; 1.0a1; 1.0-beta.2; 1.0-rc1; 1.0-rc2; 1.0-rc10; 1.0; 1.0.1",
        "night-9-ffe12ab; night-12-a1b2c3d; night-13-0012345; night-100-b234567",
        "guards-8; guards-9; guards-10; guards-12",
        "harbour-1.9.2; harbour-1.10.0",
        "harbour-9-ffe12ab; harbour-40-a1b2c3d",
        "gpt-4-build-9; gpt-4-build-10",
    ],
)
def test_dates_and_numbers_give_the_order_however_they_arrive(names):
    names = names.split("; ")
    for arrival in (names[::-1], sorted(names), random.Random(1).sample(names, len(names))):
        assert list(order_names(arrival)) == names


@pytest.mark.parametrize(
    "names",
    [
        "sac; ppo; a2c; td3",
        "9fe01aa; 7654321; b234567; 1234567; b123456; 20250314; 1c0ffee9",
        "build-9fe01aa; build-7654321; build-1234567",
        "lr=0.1; lr=0.01; lr=0.2; lr=0.3",
        "lr=1e-3; lr=1e-5; lr=1e-4",
        "0.5; 0.1; 0.25",
        "1.5; 0.01; 0.1",
        "agents=20; agents=3; agents=2; agents=1; b=2; b=1; beta=2; beta=1; iter=200; iter=100",
        "agents-20; agents-10; agents-40",
        "gpt-4; claude-3; gpt-3.5; claude-2",
        "llama-70b; llama-7b; llama-13b",
        "claude-3-5-sonnet-20241022; gpt-4o-2024-08-06",
        "03/04/2025; 04/03/2025; 01/05/2025",
        "night 28.02; night 01.03; night 14.10",
    ],
)
def test_names_that_are_no_sequence_keep_their_order_of_arrival(names):
    names = names.split("; ")
    assert list(order_names(names)) == names
    assert list(order_names(names[::-1])) == names[::-1]


@pytest.mark.parametrize(
    ("arrival", "order"),
    [
        ("baseline b10 b2", "baseline b2 b10"),
        ("b10 b11 main b9", "b9 b10 b11 main"),
        ("#511 #513 v1.1 v1.0 #512", "#511 #512 #513 v1.0 v1.1"),
        ("main 2025-03-02 2025-03-01", "main 2025-03-01 2025-03-02"),
        ("2025-03-01 main 2025-03-02", "2025-03-01 main 2025-03-02"),
        ("2025.3 2025.4 1.0 1.1", "2025.3 2025.4 1.0 1.1"),
    ],
)
def test_a_late_build_moves_no_other(arrival, order):
    assert list(ordered(*arrival.split())) == order.split()


def test_the_last_night_of_an_old_scheme_goes_before_the_new_scheme():
    live = BuildArrival("2025-03-01", day(3, 1)), BuildArrival("v1", day(4, 1))
    assert list(ordered(*live, "2025-03-02")) == ["2025-03-01", "2025-03-02", "v1"]


def test_a_date_in_a_name_is_shown_unless_it_is_open():
    assert ordered("nightly-20250314") == {"nightly-20250314": day(3, 14)}
    assert ordered("03.04.2025") == {"03.04.2025": JUNE}
    assert ordered("03.04.2025", "14.04.2025")["03.04.2025"] == day(4, 3)
    assert ordered("03/04/2025", "04/14/2025")["03/04/2025"] == day(3, 4)
    assert ordered("03/04/2025", "04/14/2025", "15/04/2025")["03/04/2025"] == JUNE


def test_a_stated_date_wins_over_a_name():
    assert list(ordered("b1", "b2", BuildArrival("b3", day(1, 1), True))) == ["b3", "b1", "b2"]
    assert list(ordered(BuildArrival("b1", day(9, 1), True), "b3", "b2")) == ["b2", "b3", "b1"]
    restated, fix = BuildArrival("2025-03-01", day(3, 20), True), BuildArrival("fix", day(3, 15), True)
    found = ordered(restated, "2025-03-21", "2025-03-16", "2025-03-14", fix)
    assert list(found) == ["2025-03-14", "fix", "2025-03-16", "2025-03-01", "2025-03-21"]
    assert list(found.values()) == [day(3, number) for number in (14, 15, 16, 20, 21)]


def test_only_a_late_number_goes_between_stated_dates():
    first, third = BuildArrival("b1", day(1, 1), True), BuildArrival("b3", day(1, 3), True)
    assert list(ordered(first, third, "b2")) == ["b1", "b2", "b3"]
    assert list(ordered(first, "b2", third)) == ["b1", "b3", "b2"]


def test_new_builds_join_an_order_set_by_hand():
    placed = [BuildArrival(name, day(1, 1), place=at) for at, name in enumerate(["b497", "b499", "b1", "b2"])]
    found = ordered(*placed, "b3", "b498", "main")
    assert list(found) == ["b497", "b498", "b499", "b1", "b2", "b3", "main"]


@given(st.lists(st.text("0123456789٣²bvrc#=-./ e", max_size=24), unique=True))
def test_any_names_come_back_once_each(names):
    assert sorted(order_names(names)) == sorted(names)


@pytest.mark.parametrize(
    "names",
    [
        ("night-30-03-26", "night-31-03-26", "night-01-04-26"),
        ("nightly-1231", "nightly-0101"),
        ("week 52", "week 1"),
    ],
)
def test_a_part_of_the_calendar_that_starts_again_keeps_its_arrival(names):
    assert order_names(names) == names
