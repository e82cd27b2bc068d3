import re
import subprocess
import sys

import pytest
from fastapi.routing import iter_route_contexts

from tests.support.routes import ROUTERS


def test_an_address_without_a_route_is_refused_in_the_shape_that_its_client_expects(site):
    assert site.get("/api/v1/nowhere").json()["detail"] == 'There is nothing at "/api/v1/nowhere".'
    assert site.get("/mlflow/nowhere").json()["error_code"] == "ENDPOINT_NOT_FOUND"
    page = site.get("/nowhere")
    assert (page.status_code, page.headers["content-type"]) == (404, "text/html; charset=utf-8")
    assert site.put("/api/v1/projects").status_code == 405


def test_a_final_slash_leads_to_the_same_route(site):
    for path in ("/api/v1/projects", "/tokens", "/healthz"):
        reply = site.get(f"{path}/")
        assert (reply.status_code, reply.url.path) == (200, path)


@pytest.mark.parametrize("prefix", ROUTERS)
def test_no_route_is_hidden_behind_an_earlier_one(prefix):
    routes = list(iter_route_contexts(ROUTERS[prefix].routes))
    hidden = [
        (later.path, earlier.path)
        for place, later in enumerate(routes)
        for earlier in routes[:place]
        if earlier.methods & later.methods and earlier.path_regex.match(re.sub("{.*?}", "1", later.path))
    ]
    assert routes
    assert hidden == []


def test_the_server_starts_without_the_compiler():
    program = "import sys, agentgauge.server; print(*sys.modules)"
    assert "numba" not in subprocess.check_output([sys.executable, "-c", program], text=True).split()
