import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from agentgauge.store import memo
from agentgauge.store.askers import ASKER, Abandoned, Asker
from agentgauge.store.footprints import footprint
from agentgauge.store.memo import do_not_keep, remembered, stop_if_abandoned

PATIENCE = 60


class Visitor(Asker):
    """An asker who can leave, and who shows when their thread has begun to wait."""

    def __init__(self):
        self.gone, self.waits = False, threading.Event()

    def has_gone(self):
        return self.gone

    @contextmanager
    def waiting(self):
        self.waits.set()
        yield


class Work:
    """A computation that counts its runs, and ends only once it is let go."""

    def __init__(self, then=list):
        self.runs, self.then, self.began, self.go = 0, then, threading.Event(), threading.Event()

    def __call__(self):
        self.runs += 1
        self.began.set()
        assert self.go.wait(PATIENCE)
        stop_if_abandoned()
        return self.then()


@pytest.fixture
def ask(db, monkeypatch):
    """Ask from a thread, and return once the work has begun or the thread waits. The future has its `visitor`."""
    monkeypatch.setattr(memo, "_LOOK_SECONDS", 0.01)

    def ask(key, work, *, waits=False, **options):
        def asking():
            ASKER.set(visitor)
            return remembered(db, key, work, **options)

        visitor = Visitor()
        future = pool.submit(asking)
        future.visitor = visitor
        assert (visitor.waits if waits else work.began).wait(PATIENCE)
        return future

    with ThreadPoolExecutor(20) as pool:
        yield ask


def test_all_who_ask_at_once_or_later_get_one_result(db, ask):
    work = Work()
    asked = [ask("a", work), *(ask("a", work, waits=True) for _ in range(10))]
    work.go.set()
    results = [*(each.result(PATIENCE) for each in asked), remembered(db, "a", work)]
    assert (work.runs, len(set(map(id, results)))) == (1, 1)


def test_a_result_holds_only_for_its_stamp(db):
    found = [remembered(db, "a", lambda n=n: n, stamp=lambda s=s: s) for n, s in enumerate("xxyyx")]
    assert found == [0, 0, 2, 2, 4]


def test_while_data_keeps_changing_a_crowd_shares_a_result_that_was_begun_after_it_came(ask):
    ticks = iter(range(1000))
    work = Work(lambda: work.runs)
    first = ask("a", work, stamp=ticks.__next__)
    crowd = [ask("a", work, waits=True, stamp=ticks.__next__) for _ in range(10)]
    work.go.set()
    assert [each.result(PATIENCE) for each in (first, *crowd)] == [1] + [2] * 10


def test_an_error_reaches_only_the_asker_who_met_it(db, ask):
    failing, sound = Work(lambda: 1 / 0), Work(lambda: "sound")
    first, second = ask("a", failing), ask("a", sound, waits=True)
    failing.go.set()
    sound.go.set()
    assert isinstance(first.exception(PATIENCE), ZeroDivisionError)
    assert second.result(PATIENCE) == remembered(db, "a", failing) == "sound"


def test_nothing_that_rests_on_a_provisional_result_is_kept(db, ask):
    inner = Work(do_not_keep)
    first = ask("inner", inner)
    second = ask("outer", lambda: [remembered(db, "inner", inner)], waits=True)
    inner.go.set()
    assert (first.result(PATIENCE), second.result(PATIENCE), inner.runs) == (None, [None], 1)
    assert [remembered(db, key, lambda: "final") for key in ("inner", "outer")] == ["final", "final"]


def test_heavy_work_takes_turns_in_order_and_light_work_passes_it(db, ask):
    works = [Work() for _ in range(memo.TURNS + 2)]
    asked = [ask(number, work, waits=number >= memo.TURNS) for number, work in enumerate(works)]
    assert remembered(db, "light", lambda: 1, heavy=False) == 1
    assert [work.runs for work in works[-2:]] == [0, 0]
    works[0].go.set()
    assert works[-2].began.wait(PATIENCE)
    assert works[-1].runs == 0
    for work in works:
        work.go.set()
    assert [each.result(PATIENCE) for each in asked] == [[]] * len(works)


def test_work_that_holds_every_turn_can_wait_for_light_work_that_needs_one(db, ask):
    light = Work(lambda: remembered(db, "part", lambda: "done"))
    asked = [ask("light", light, heavy=False)]
    asked += [ask(number, lambda: remembered(db, "light", light), waits=True) for number in range(memo.TURNS)]
    light.go.set()
    assert {each.result(PATIENCE) for each in asked} == {"done"}


def test_work_stops_only_once_every_asker_has_gone(ask):
    wanted, unwanted, queued = Work(), Work(), Work()
    leaver, stayer = ask("wanted", wanted), ask("wanted", wanted, waits=True)
    owner, follower = ask("unwanted", unwanted), ask("unwanted", unwanted, waits=True)
    in_line = ask("queued", queued, waits=True)
    for each in (leaver, owner, follower, in_line):
        each.visitor.gone = True
    assert [type(each.exception(PATIENCE)) for each in (follower, in_line)] == [Abandoned, Abandoned]
    wanted.go.set()
    unwanted.go.set()
    assert isinstance(owner.exception(PATIENCE), Abandoned)
    assert (stayer.result(PATIENCE), wanted.runs, queued.runs) == ([], 1, 0)


def test_memory_is_bounded_and_what_was_used_longest_ago_goes_first(db, monkeypatch):
    monkeypatch.setattr(memo, "MOST_BYTES", 35_000)
    made = []
    for key, size in [*((key, 10_000) for key in "abcadab"), ("huge", 20_000), ("huge", 20_000), ("a", 0)]:
        remembered(db, key, lambda key=key, size=size: made.append(key) or bytes(size))
    assert made == [*"abcdb", "huge", "huge"]


def test_a_footprint_counts_what_views_and_closures_keep_alive_but_no_database(db):
    values = np.zeros(100_000)
    part = values[:1]
    assert 800_000 < footprint({"draw": lambda: (part, values, db)}, 10**9, {}) < 802_000
    assert 800_000 < footprint([part], 10**9, {}) < 802_000
    assert 5000 < footprint([part], 10**9, {id(part): 5000}) < 5200
