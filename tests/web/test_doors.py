import subprocess
import sys


def test_an_address_without_a_route_is_refused_in_its_doors_own_shape(site):
    assert site.get("/api/v1/nowhere").json()["detail"] == 'There is nothing at "/api/v1/nowhere".'
    assert site.get("/mlflow/nowhere").json()["error_code"] == "ENDPOINT_NOT_FOUND"
    page = site.get("/nowhere")
    assert (page.status_code, page.headers["content-type"]) == (404, "text/html; charset=utf-8")
    assert site.put("/api/v1/projects").status_code == 405


def test_a_final_slash_leads_to_the_same_route(site):
    for path in ("/api/v1/projects", "/tokens", "/healthz"):
        reply = site.get(f"{path}/")
        assert (reply.status_code, reply.url.path) == (200, path)


def test_the_server_starts_without_its_doors_or_the_methods():
    program = "import sys, agentgauge.server; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert loaded & {"agentgauge.api", "agentgauge.pages", "agentgauge.scoring", "jinja2", "numba"} == set()
