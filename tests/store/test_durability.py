"""Nothing acknowledged is lost, and nothing is half stored, whatever happens to the server."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import psutil
import psycopg
import pytest

from agentgauge.features.runs import runs
from tests.support.furnished import SWEEP
from tests.support.programs import eventually, server_process

WRITERS, POINTS = 8, 50


@pytest.fixture
def client_of(token):
    with ExitStack() as clients:
        headers = {"Authorization": f"Bearer {token}"}
        yield lambda server: clients.enter_context(
            httpx.Client(base_url=f"{server.url}/api/v1", headers=headers, timeout=120)
        )


def send(client, run, batch, size=POINTS):
    points = [{"metric": metric, "value": batch} for metric in ("a", "b") for _ in range(size)]
    return client.post(f"/runs/{run}/measurements", json={"points": points, "key": str(batch)})


def stored_batches(db, caller, run):
    a, b = (
        Counter(runs.read_measurements(db, caller, run_id=run, metric=metric).values.tolist())
        for metric in "ab"
    )
    assert a == b
    return a


@pytest.mark.slow
def test_eight_writers_on_two_servers_get_no_error_and_lose_nothing_to_kill_9(
    db, caller, project, settings, client_of, tmp_path
):
    shared = [runs.start(db, caller, project_id=project, variant=name) for name in "AB"]
    acknowledged, killed = [], threading.Event()

    def write(writer, client):
        run = shared[writer // 2 % 2]
        for batch in range(writer * 1000, (writer + 1) * 1000):
            try:
                assert send(client, run, batch).status_code == 200
            except httpx.TransportError:
                assert killed.is_set()
                return
            acknowledged.append((run, batch))

    with (
        server_process(settings.database_url, tmp_path) as first,
        server_process(settings.database_url, tmp_path) as second,
        ThreadPoolExecutor(WRITERS) as pool,
    ):
        servers = (first, second)
        writing = [pool.submit(write, writer, client_of(servers[writer % 2])) for writer in range(WRITERS)]
        eventually(lambda: len(acknowledged) > 200 or any(writer.done() for writer in writing))
        killed.set()
        for server in servers:
            server.process.kill()
    for writer in writing:
        writer.result()
    for run in shared:
        stored = stored_batches(db, caller, run)
        assert set(stored.values()) == {POINTS}
        assert {batch for owner, batch in acknowledged if owner == run} <= set(stored)


@pytest.mark.slow
def test_two_servers_share_the_queue_and_run_each_job_once(db, project, settings, client_of, tmp_path):
    with (
        server_process(settings.database_url, tmp_path) as first,
        server_process(settings.database_url, tmp_path) as second,
    ):
        clients = [client_of(first), client_of(second)]
        ids = [client.post(f"/projects/{project}/sweeps", json=SWEEP).json()["id"] for client in clients * 3]

        def sweeps():
            return [clients[0].get(f"/sweeps/{id_}").json() for id_ in ids]

        eventually(lambda: all(sweep["job"]["state"] == "done" for sweep in sweeps()))
        assert {sweep["repeats"] for sweep in sweeps()} == {SWEEP["repeats"]}
    with db.read() as session:
        assert set(session.connection().exec_driver_sql("SELECT attempt FROM jobs").scalars()) == {1}


@pytest.mark.skipif(
    not hasattr(psutil, "RLIMIT_FSIZE"), reason="This system cannot limit another process's files"
)
@pytest.mark.slow
def test_a_full_disk_is_named_and_the_server_recovers_without_a_restart(
    db, caller, project, settings, client_of, tmp_path
):
    run = runs.start(db, caller, project_id=project, variant="A")
    with server_process(settings.database_url, tmp_path) as server:
        client, process = client_of(server), psutil.Process(server.process.pid)
        assert send(client, run, 1).status_code == 200
        roomy = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (500_000, roomy[1]))
        upload = {"file": ("large.csv", "step,x\n" + "".join(f"{step},1\n" for step in range(200_000)))}
        refused = [client.post(f"/projects/{project}/imports", files=upload)]
        # PostgreSQL's files are another process's, which this limit does not reach.
        if db.file:
            refused.append(send(client, run, 2, size=60_000))
        assert {(reply.status_code, "disk is full" in reply.json()["detail"]) for reply in refused} == {
            (507, True)
        }
        assert client.get(f"/projects/{project}/imports").json()["total"] == 0
        assert stored_batches(db, caller, run) == {1: POINTS}

        process.rlimit(psutil.RLIMIT_FSIZE, roomy)
        assert send(client, run, 2, size=60_000).status_code == 200
        assert client.post(f"/projects/{project}/imports", files=upload).is_success
    assert stored_batches(db, caller, run) == {1: POINTS, 2: 60_000}


@pytest.mark.slow
def test_a_lost_connection_is_named_and_the_server_recovers_without_a_restart(
    db, caller, project, settings, api, site
):
    if db.file:
        pytest.skip("SQLite has no connection to lose. Run with TEST_DATABASE=postgresql.")
    run = runs.start(db, caller, project_id=project, variant="A")
    server, _, name = settings.database_url.rpartition("/")
    with (
        closing(psycopg.connect(f"{server}/postgres", autocommit=True)) as admin,
        ThreadPoolExecutor(1) as pool,
    ):
        # Holding the last table that a batch writes cuts the connection in the middle of its transaction.
        with closing(psycopg.connect(settings.database_url)) as holder:
            holder.execute("LOCK TABLE receipts IN EXCLUSIVE MODE")
            cut_off = pool.submit(send, api, run, 1)
            waiting = "SELECT pid FROM pg_stat_activity WHERE datname = %s AND wait_event_type = 'Lock'"
            (pid,) = eventually(lambda: admin.execute(waiting, (name,)).fetchone())
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            admin.execute("SELECT pg_terminate_backend(%s, 5000)", (pid,))
            admin.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", (name,)
            )
        for reply in (cut_off.result(), send(api, run, 1), site.get("/")):
            assert (reply.status_code, "database cannot be reached" in reply.text) == (503, True)
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert send(api, run, 1).status_code == 200
    assert stored_batches(db, caller, run) == {1: POINTS}
