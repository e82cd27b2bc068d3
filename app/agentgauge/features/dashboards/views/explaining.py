"""What is sent of a page, to explain its finding to somebody who cannot open it."""

from collections.abc import Sequence
from dataclasses import replace

from starlette.requests import Request

from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput
from agentgauge.features.dashboards.pins import NewPin
from agentgauge.features.dashboards.views.sources import Source, source_at
from agentgauge.features.projects.projects import Project
from agentgauge.store.checks import LONGEST_NAME
from agentgauge.web.pinning import Handed

_MOST_CHARTS = 4


def parts_at(request: Request, caller: Caller, project_id: int, address: str) -> list[Source]:
    """The page's verdict or else its first charts, with the verdict behind its finding."""
    whole = source_at(request, caller, project_id, address, None)
    handed, finding = whole.handed, whole.handed.finding
    if handed.verdict is not None:
        return [whole]
    if not handed.pictures:
        raise BadInput("That page has no verdict and no chart to share yet.", field="address")
    charts = sorted(handed.pictures, key=lambda chart: finding is None or chart != finding.chart)
    parts = [replace(whole, chart=chart) for chart in charts[:_MOST_CHARTS]]
    if finding is not None and finding.verdict_address is not None:
        reasons = source_at(request, caller, project_id, finding.verdict_address, None)
        if (verdict := reasons.handed.verdict) and (gap := verdict.answer.gap):
            titled = replace(verdict, title=f"{gap.first} against {gap.second}")
            parts.append(replace(reasons, handed=Handed(verdict=titled)))
    return parts


def pins_of(parts: Sequence[Source], *, note: str, frozen: bool) -> list[NewPin]:
    """The sender's own words come first."""
    own_words = [NewPin("note", note=note)] if note.strip() else []
    return [*own_words, *(part.pin(frozen=frozen) for part in parts)]


def name_for(project: Project, parts: Sequence[Source]) -> str:
    return f"{project.name}: {parts[0].title}"[:LONGEST_NAME]
