"""What is sent of a page, to explain its finding to somebody who cannot open it."""

from collections.abc import Sequence
from dataclasses import replace

from starlette.requests import Request

from agentgauge.errors import BadInput
from agentgauge.features.dashboards.pins import NewPin
from agentgauge.features.dashboards.views.sources import PinSource, ProjectViews
from agentgauge.features.projects.projects import Project
from agentgauge.features.verdicts.views import VerdictResult
from agentgauge.store.lengths import LONGEST_NAME
from agentgauge.web.dependencies import base_url

_MOST_CHARTS = 4


def parts_at(project: ProjectViews, address: str | None) -> list[PinSource]:
    """The page's verdict, or else its first charts and the verdict behind its sentence."""
    asked = project.read(address)
    result = project.show(asked)
    if isinstance(result, VerdictResult):
        return [project.source(asked)]
    if not result.charts:
        raise BadInput("That page has no verdict and no chart to share yet.", field="address")
    parts = [project.source(asked, chart) for chart in list(result.charts)[:_MOST_CHARTS]]
    reasons = project.source(result.reasons) if result.reasons else None
    if reasons and reasons.verdict and (gap := reasons.verdict.answer.gap):
        parts.append(
            replace(reasons, result=replace(reasons.verdict, title=f"{gap.first} against {gap.second}"))
        )
    return parts


def pins_of(parts: Sequence[PinSource], *, note: str, frozen: bool) -> list[NewPin]:
    """The pins of a shared finding, after the sender's own words."""
    own_words = [NewPin("note", note=note)] if note.strip() else []
    return [*own_words, *(part.pin(frozen=frozen) for part in parts)]


def name_for(project: Project, parts: Sequence[PinSource]) -> str:
    return f"{project.name}: {parts[0].title}"[:LONGEST_NAME]


def dashboard_url(request: Request, secret: str) -> str:
    return f"{base_url(request)}/links/{secret}/dashboard"
