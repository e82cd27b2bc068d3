import re

import yaml

from agentgauge.cli.main import COMMANDS
from agentgauge.settings import Settings
from tests.support import manual
from tests.support.manual import ROOT

PAGES = {path: path.read_text(encoding="utf-8") for path in manual.PAGES}


def test_the_settings_page_lists_exactly_the_settings():
    listed = re.findall(r"^\| `AGENTGAUGE_(\w+)`", PAGES[ROOT / "docs/settings.md"], re.MULTILINE)
    assert sorted(name.lower() for name in listed) == sorted(Settings.model_fields)


def test_every_command_is_documented():
    assert [
        name for name in COMMANDS if not any(f"agentgauge {name}" in text for text in PAGES.values())
    ] == []


def test_links_lead_somewhere_and_the_readme_leads_to_every_page():
    targets = {
        path: {(path.parent / link).resolve() for link in re.findall(r"\]\((?!https?:)([^)#]+)", text)}
        for path, text in PAGES.items()
    }
    assert [target for found in targets.values() for target in found if not target.exists()] == []
    assert set(PAGES) - targets[ROOT / "README.md"] == {ROOT / "README.md"}


def test_the_architecture_page_names_only_files_that_exist():
    named = re.findall(r"`(\w+/[\w/.]*)`", PAGES[ROOT / "docs/architecture.md"])
    missing = [
        name for name in named if not any((top / name).exists() for top in (ROOT, ROOT / "app/agentgauge"))
    ]
    assert missing == ["agentgauge/_bundled/"]


def test_every_tutorial_is_followed_by_a_test():
    followed = {path.stem.removeprefix("test_") for path in ROOT.glob("tests/browser/tutorials/test_*.py")}
    assert {path.stem.replace("-", "_") for path in ROOT.glob("docs/tutorials/*.md")} == followed


def test_compose_has_no_default_password_and_publishes_only_the_app():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["app"]
    passwords = [
        value
        for service in services.values()
        for name, value in service.get("environment", {}).items()
        if "PASSWORD" in name
    ]
    assert [value.startswith("${POSTGRES_PASSWORD:?") for value in passwords] == [True, True]
