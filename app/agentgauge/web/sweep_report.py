"""A sweep as one HTML file that needs no server and no network."""

from collections.abc import Sequence

from markupsafe import Markup

from agentgauge import bundled
from agentgauge.anytime.analyses import answers
from agentgauge.anytime.analyses.budget import Budget
from agentgauge.anytime.analyses.surface import Surface
from agentgauge.anytime.planning import described
from agentgauge.charts.sweeps.views import Asked, views_for
from agentgauge.web.assets import plotly_folder
from agentgauge.web.templating import environment


def html_report(title: str, surfaces: Sequence[Surface], budget: Budget | None = None) -> str:
    static, plan = bundled.folder("static"), surfaces[0].panel.plan
    styles = [static / "css" / f"{name}.css" for name in ("base", "components", "sweeps")]
    scripts = plotly_folder() / "plotly.min.js", static / "js" / "charts.js"
    plotly, charts = (Markup(path.read_text("utf-8").replace("</script", r"<\/script")) for path in scripts)
    asked = Asked(surfaces, surfaces, budget)
    return (
        environment()
        .get_template("sweeps/report.html")
        .render(
            title=title,
            answer=answers.headline(surfaces),
            setting=described(plan),
            repeats=surfaces[0].repeats,
            sections=[(view, view.show(asked)) for view in views_for(plan)],
            style=Markup("\n".join(path.read_text("utf-8") for path in styles)),
            plotly=plotly,
            charts=charts,
        )
    )
