"""Static files: ours, and the browser libraries that come inside Python packages."""

import mimetypes
from importlib.util import find_spec
from pathlib import Path

from fastapi import FastAPI
from starlette.staticfiles import StaticFiles

from agentgauge import bundled


def plotly_folder() -> Path:
    """The folder that holds `plotly.min.js`."""
    return _package_folder("plotly") / "package_data"


def mount_assets(app: FastAPI) -> None:
    # The registry of some Windows machines calls scripts plain text, and browsers then refuse them.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static/plotly", StaticFiles(directory=plotly_folder()))
    app.mount("/static/swagger", StaticFiles(directory=_package_folder("fastapi_swagger") / "resources"))
    app.mount("/static", StaticFiles(directory=bundled.folder("static")))


def _package_folder(name: str) -> Path:
    """Find a package's folder without importing it, which would slow the server's start."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    return Path(spec.origin).parent
