"""Makes `import agentgauge` give the whole product if that is installed, and else the light client.

The client keeps its modules in `agentgauge_client`, so the two distributions share no file, and either can be
installed, upgraded or removed without harm to the other. Python prefers a package beside this file to this file,
but one further along its path, such as an editable install, has to be looked for.
"""

import os
import runpy
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentgauge_client.client.league import LiveLeague as LiveLeague
    from agentgauge_client.client.league import start_league as start_league
    from agentgauge_client.client.run import LiveRun as LiveRun
    from agentgauge_client.client.run import start_run as start_run

_places = [
    *(Path(folder, "agentgauge") for folder in sys.path),
    Path(__file__).with_name("agentgauge_client"),
]
# Path.is_file raises for a folder that the user may not read.
_first = next(place / "__init__.py" for place in _places if os.path.isfile(place / "__init__.py"))  # noqa: PTH113
_spec = spec_from_file_location("agentgauge", _first.absolute())
_package = sys.modules["agentgauge"] = module_from_spec(_spec)
_spec.loader.exec_module(_package)

if __name__ == "__main__":
    runpy.run_module("agentgauge", run_name="__main__", alter_sys=True)
