"""Takes the light client's modules from the product's source, so that there is one copy of them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SHARED = ("__init__.py", "errors.py", "wording.py", "records/__init__.py", "records/limits.py", "client")


class SharedModules(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise ValueError(
                "The client cannot be editable. Leave out -e, or install all of AgentGauge with it."
            )
        if Path(self.root, "PKG-INFO").exists():  # An sdist holds them already.
            return
        clone = Path(self.root).parent
        package = "src/agentgauge_client" if self.target_name == "sdist" else "agentgauge_client"
        included = build_data["force_include"]
        included[str(clone / "LICENSE")] = f"{package}/LICENSE"
        for name in SHARED:
            included[str(clone / "app/agentgauge" / name)] = f"{package}/{name}"
