"""Serves the static files, ours and the browser libraries', and puts them into reports that need no server."""

import mimetypes
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from fastapi import FastAPI
from markupsafe import Markup
from starlette.staticfiles import StaticFiles

from agentgauge import bundled
from agentgauge.web.templating import environment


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


def self_contained(template: str, stylesheets: Sequence[str], **values: object) -> str:
    """Render a page with its styles and scripts inside it.

    `template` extends `report.html`. `stylesheets` name those that it needs besides the common ones.
    """
    static = bundled.folder("static")
    styles = [static / "css" / f"{name}.css" for name in ("base", "components", *stylesheets, "print")]
    scripts = plotly_folder() / "plotly.min.js", static / "js" / "charts.js"
    plotly, charts = (Markup(path.read_text("utf-8").replace("</script", r"<\/script")) for path in scripts)
    style = Markup("\n".join(path.read_text("utf-8") for path in styles))
    return environment().get_template(template).render(style=style, plotly=plotly, charts=charts, **values)
