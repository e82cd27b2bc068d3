"""The light client as users install it. Each test that runs a `program` also runs it with this client."""

import ast
import email
import sys
import zipfile
from pathlib import Path

import pytest

import agentgauge
from tests.support.distributions import CLIENT, ROOT, Environment, built, oldest_python

slow = pytest.mark.slow


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return built("wheel", CLIENT, tmp_path_factory.mktemp("wheel"))


def imports_of(source):
    for node in ast.walk(ast.parse(source, feature_version=(3, 8))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_the_wheel_is_small_and_imports_only_itself_and_httpx(wheel):
    with zipfile.ZipFile(wheel) as opened:
        files = {name: opened.read(name) for name in opened.namelist()}
    modules = {
        name.removesuffix(".py")
        .removesuffix("/__init__")
        .replace("agentgauge_client", "agentgauge")
        .replace("/", "."): text
        for name, text in files.items()
        if name.startswith("agentgauge_client/") and name.endswith(".py")
    }
    needed = {name for text in modules.values() for name in imports_of(text)} - modules.keys()
    assert {name for name in needed if name.split(".")[0] not in sys.stdlib_module_names} == {
        "httpx",
        "socksio",
    }
    about = email.message_from_bytes(files[f"agentgauge_client-{agentgauge.__version__}.dist-info/METADATA"])
    assert (about.get_all("Requires-Dist"), about["Requires-Python"]) == (["httpx>=0.28"], ">=3.8")
    assert wheel.stat().st_size < 100_000 and not any(name.endswith(".pyc") for name in files)


@slow
def test_a_spool_is_sent_with_only_the_client(light, line, url, token, api, read, spool):
    line.fault = "down"
    logging = "import agentgauge; agentgauge.start_run('Reef', 'calm').log({'count': 7})"
    assert "`python -m agentgauge send`" in light.run("-c", logging, AGENTGAUGE_URL=url).stderr
    line.fault = None
    sending = ("-m", "agentgauge", "send", "--url", url, "--token")
    refused = light.run(*sending, "stale")
    assert refused.returncode == 2 and refused.stderr.startswith(f"Error: {url} did not accept the token.")
    sent = light.run(*sending, token, spool, AGENTGAUGE_SPOOL="elsewhere")
    assert (sent.returncode, sent.stdout) == (0, f"Delivered 1 run to {url}.\n")
    assert (api.get("/runs/1").json()["state"], read(1, "count")["values"]) == ("finished", [7])


@slow
def test_what_the_client_lacks_says_how_to_get_it(light, url):
    command = light.run("-m", "agentgauge", "evaluate", "tree.yaml", "--baseline", "previous")
    assert command.returncode == 2 and 'has no command "evaluate"' in command.stderr
    for code in ("from agentgauge.anytime import parallel_env", "from agentgauge import anytime"):
        module = light.run("-c", code)
        assert "ModuleNotFoundError: agentgauge.anytime needs all of AgentGauge" in module.stderr
    proxied = (
        "from agentgauge.client import network; network.proxy_for(network.httpx.URL('http://gauge.test'))"
    )
    assert "httpx[socks]" in light.run("-c", proxied, http_proxy="socks5://proxy.test", no_proxy="").stderr


OLD_NUMPY = """
import agentgauge, enum, numpy as np, types

class Meadow:
    def __init__(self):
        self.collector = types.SimpleNamespace(
            model_vars={"grass": [np.int64(99)]}, agent_reporters={"wool": None}, collect=print,
            _agent_records={4: [(4, "dolly", np.float32(1.5))]}, _agenttype_records={},
        )

with agentgauge.start_run("Reef", "calm", parameters=types.SimpleNamespace(seed=np.int32(3))) as run:
    run.log({"energy": np.array([0.5, 2], "float32")}, step=np.uint8(1), agent=np.arange(2))
    run.log({"fed": np.True_, "mood": enum.Enum("Mood", "CALM").CALM, "train": {"loss": np.array([[0.25]])}})
    run.event("message", agent="prey-7", text="Shark!")
    run.watch_mesa(Meadow())
    assert run.flush(timeout=90)
"""


@slow
def test_the_oldest_python_installs_the_folder_and_keeps_its_own_numpy(tmp_path, url, token, api, read):
    old = Environment.empty(tmp_path / "old", oldest_python())
    old.pip("install", "numpy<1.20")
    (numpy,) = old.pip("freeze").split()
    old.pip("install", CLIENT)
    assert numpy in old.pip("freeze").split()
    done = old.run("-c", OLD_NUMPY, AGENTGAUGE_URL=url, AGENTGAUGE_TOKEN=token)
    assert (done.returncode, done.stderr) == (0, "")
    assert api.get("/runs/1").json()["seed"] == "3"
    assert read(1, "energy", agent="1")["values"] == [2] and read(1, "wool", agent="dolly")["values"] == [1.5]
    found = [read(1, metric)["values"] for metric in ("fed", "mood", "train/loss", "grass")]
    assert found == [[True], ["CALM"], [0.25], [99]]


@slow
@pytest.mark.parametrize("editable", [False, True])
def test_the_product_and_the_client_come_and_go_in_any_order(tmp_path, wheel, editable):
    both = Environment.empty(tmp_path / "both", sys.executable)
    product = ["--no-deps", *(["--editable", ROOT] if editable else [built("wheel", ROOT, tmp_path)])]

    def in_use():
        done = both.run("-c", "import agentgauge; agentgauge.start_run; print(*agentgauge.__path__)")
        assert done.stderr == ""
        return Path(done.stdout.strip()).name, both.python.with_name("agentgauge").exists()

    whole, light = ("agentgauge", True), ("agentgauge_client", False)
    for step, expected in [
        (["install", wheel], light),
        (["install", *product], whole),
        (["install", "--reinstall-package", "agentgauge-client", wheel], whole),
        (["uninstall", "agentgauge-client"], whole),
        (["install", wheel], whole),
        (["uninstall", "agentgauge"], light),
    ]:
        both.pip(*step)
        assert in_use() == expected, step
