"""One HTML file that needs no server and no network."""

from collections.abc import Sequence

from markupsafe import Markup

from agentgauge import bundled
from agentgauge.web.assets import plotly_folder
from agentgauge.web.templating import environment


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
