"""`/healthz` while PostgreSQL hangs, and after it has stopped."""

from contextlib import ExitStack

import httpx
import psutil
import psycopg

from agentgauge.server import create_app
from agentgauge.settings import Settings
from benchmarks.postgres import postgres_server, programs_folder
from tests.support.programs import eventually, required, serving


def test_health_follows_the_database(tmp_path):
    if programs_folder() is None:
        required("initdb")
    with ExitStack() as running:
        database = running.enter_context(postgres_server(fsync=False)) + "/postgres"
        app = create_app(Settings(database_url=database, data_folder=tmp_path, job_workers=0))
        with serving(app) as url, httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
            eventually(lambda: client.get("/healthz").status_code == 200)
            with psycopg.connect(database) as own:
                server = psutil.Process(own.info.backend_pid).parent()
                processes = [server, *server.children()]
                try:
                    for process in processes:
                        process.suspend()
                    hung = client.get("/healthz")
                finally:
                    for process in processes:
                        process.resume()
            eventually(lambda: client.get("/healthz").status_code == 200)
            running.close()
            for reply in (hung, client.get("/healthz")):
                assert (reply.status_code, reply.json()) == (503, {"status": "unavailable"})
