"""The background thread that delivers all of a program's runs to one server."""

from __future__ import annotations

import codecs
import threading
import time
from contextlib import suppress
from pathlib import Path

from agentgauge.client.connection import Connection, Unreachable
from agentgauge.client.delivery import HEARTBEAT_SECONDS, Delivery
from agentgauge.client.notices import Notices
from agentgauge.client.spool import Spool
from agentgauge.errors import NotSignedIn, Refusal
from agentgauge.wording import quoted

# How long `settle` puts up with a server that has taken a request and says nothing.
PATIENCE_SECONDS = 5.0

_FIRST_RETRY_SECONDS = 0.5
_LAST_RETRY_SECONDS = 10.0


class Courier:
    """Delivers spools in rounds, each of which tries them all. The thread lives while any is undelivered."""

    def __init__(self, url: str, token: str | None, root: Path) -> None:
        self._url, self._token, self._root = url, token, root
        self._server: Connection | None = None
        self._notices = Notices()
        self._changed = threading.Condition()
        self._deliveries: list[Delivery] = []
        self._working = False
        self._look_for_abandoned = False
        self._asked = self._answered = 0
        self._waiting_since: float | None = None
        self._retry_in = 0.0
        # Here and not in the thread, since these import modules: a worker that was forked in the middle of
        # another thread's import would wait for it for ever. The first round reports any fault.
        with suppress(Exception):
            codecs.lookup("idna")
            self._server = Connection(url, token)

    def add(self, spool: Spool) -> Delivery:
        """Deliver this spool from now on, and any that earlier programs left for the same server."""
        delivery = Delivery(spool, self._notices.say)
        with self._changed:
            self._deliveries.append(delivery)
            self._look_for_abandoned = True
            self._ask_for_round()
            if not self._working:
                threading.Thread(target=self._work, name="agentgauge-courier", daemon=True).start()
                self._working = True
        return delivery

    def nudge(self) -> None:
        """Tell the courier that there is a new batch. A server that is away is not tried any sooner for it."""
        with self._changed:
            if not self._retry_in:
                self._ask_for_round()

    def settle(self, timeout: float) -> None:
        """Wait until everything spooled so far has been tried, but only while the server keeps answering."""
        deadline = time.monotonic() + timeout
        with self._changed:
            ticket = self._ask_for_round()
            while self._working and self._answered < ticket:
                now = time.monotonic()
                left = min(deadline, (self._waiting_since or now) + PATIENCE_SECONDS) - now
                if left <= 0:
                    return
                self._changed.wait(left)

    def undelivered(self) -> list[Spool]:
        with self._changed:
            return [delivery.spool for delivery in self._deliveries if not delivery.done]

    def _ask_for_round(self) -> int:
        self._asked += 1
        self._changed.notify_all()
        return self._asked

    def _work(self) -> None:
        while True:
            ticket = self._asked
            succeeded = self._round()
            with self._changed:
                self._answered, self._waiting_since = ticket, None
                self._retry_in = (
                    0 if succeeded else min(2 * self._retry_in or _FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS)
                )
                self._deliveries = [delivery for delivery in self._deliveries if not delivery.done]
                self._working = bool(self._deliveries)
                self._changed.notify_all()
                if not self._working:
                    return
                self._changed.wait_for(
                    lambda: self._asked > self._answered, self._retry_in or HEARTBEAT_SECONDS / 3
                )

    def _round(self) -> bool:
        """Try every spool, and return whether the server was there."""
        try:
            self._server = self._server or Connection(self._url, self._token)
            self._adopt_abandoned()
            for delivery in self._deliveries.copy():
                self._deliver(delivery, self._server)
        except Exception as error:  # Whatever it is, the spool is intact and the thread must go on.
            self._notices.say(f"{_cause(error)} Meanwhile, measurements are kept in {self._root}.")
            return False
        return True

    def _adopt_abandoned(self) -> None:
        with self._changed:
            look, self._look_for_abandoned = self._look_for_abandoned, False
            known = {delivery.spool.folder for delivery in self._deliveries}
        if look:
            found = [spool for spool in Spool.abandoned(self._root, known) if spool.is_for(self._url)]
            with self._changed:
                # In front, because the order in which variants arrive is their order in history.
                self._deliveries[:0] = [Delivery(spool, self._notices.say) for spool in found]

    def _deliver(self, delivery: Delivery, server: Connection) -> None:
        if delivery.done:
            return
        self._waiting_since = time.monotonic()
        try:
            for _ in delivery.send(server):
                self._waiting_since = time.monotonic()
        except (Unreachable, NotSignedIn):
            raise
        except Exception as error:  # It concerns this run alone, which must not hold up the others.
            spool = delivery.spool
            self._notices.say(
                f"{_cause(error)} A {spool.noun} of {quoted(spool.project)} is kept in {spool.folder}."
            )


def _cause(error: Exception) -> str:
    return error.message if isinstance(error, Refusal) else f"Sending failed ({error!r})."
