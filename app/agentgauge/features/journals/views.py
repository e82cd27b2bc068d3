"""The view of one run's journal: its timeline, who talks to whom and why, and each agent's curves."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Self
from urllib.parse import quote

from starlette.datastructures import QueryParams

from agentgauge.access.roles import Caller
from agentgauge.charts import journals as charts
from agentgauge.charts.frozen import Picture
from agentgauge.features.journals import journals
from agentgauge.features.journals.journals import StoredJournal
from agentgauge.features.projects import projects
from agentgauge.features.runs import runs
from agentgauge.journal.overview import CURVES
from agentgauge.store.database import Database
from agentgauge.web.views import Refers, View, ViewParameters, ViewResult, shared


class JournalParameters(ViewParameters):
    """A run, the `kind` of event on a long timeline, and the agent whose `curves` are drawn."""

    path = "/journals/{run_id:int}"

    run_id: Annotated[int, Refers("runs")]
    kind: str | None = None
    curves: str | None = None

    @classmethod
    def _read(cls, query: QueryParams, in_path: Mapping[str, object]) -> Self:
        """Keep an empty `curves`, which asks for the game's own."""
        return super()._read(query, {**in_path, "curves": query.get("curves")})


@dataclass(frozen=True, kw_only=True)
class JournalResult(ViewResult[JournalParameters]):
    """A journal with its charts. `curve_ids` name the charts of curves, and `curved_agents` all who have any."""

    journal: StoredJournal
    curve_ids: list[str]
    curved_agents: list[str]


@partial(shared, by_role=True)
def show_journal(db: Database, caller: Caller, project_id: int, asked: JournalParameters) -> JournalResult:
    """Show a run's journal: by default with every kind of event, and the curves of the two busiest agents."""
    runs.get(db, caller, run_id=asked.run_id, project_id=project_id)
    journal = journals.get(db, caller, run_id=journals.holder(db, caller, run_id=asked.run_id))
    overview, clock = journal.overview, journal.summary.clock
    whole = JournalParameters(run_id=asked.run_id)
    address = f"/projects/{project_id}/journals/{journal.summary.run_id}"
    kind = (
        asked.kind if overview.is_long and any(each.kind == asked.kind for each in overview.marks) else None
    )

    lanes = len(overview.lanes)
    drawn = {
        "timeline": Picture(
            charts.timeline(overview, clock, address, kind or ""),
            f"The {lanes} busiest agents have a lane each."
            if len(journal.summary.outline.agents) > lanes
            else "",
            hint=f"Choose a {'period' if overview.is_long else 'mark'} to read its lines.",
        )
    }
    if journal.talks.rows:
        drawn["talks"] = Picture(charts.who_talks(journal.talks, address), "Messages sent.")
        goals = charts.time_by_goal(overview.goal_times, clock, address)
        may_tag = projects.get(db, caller, project_id=project_id).allows("write")
        if may_tag and any(not each.goal for each in overview.goal_times):
            drawn["goals"] = Picture(goals, hint="Tag an interaction below to give it a goal.")
        else:
            drawn["goals"] = Picture(goals, "Each agent's interactions.")
    narrowed = {"timeline": whole.but(kind=kind), "talks": whole, "goals": whole}

    pairs = dict.fromkeys((curve.agent, curve.kind) for curve in overview.curves)
    agents = list(dict.fromkeys(agent for agent, _ in pairs))
    chosen = asked.curves if asked.curves in agents else None
    curve_ids = []
    for agent, curve_kind in pairs:
        if agent in (agents[:2] if chosen is None else [chosen]):
            id_ = f"curves-{curve_kind}-{quote(agent, safe='')}"
            chart = charts.curves(overview, agent, curve_kind, clock)
            caption = "The eight that were logged most often." if len(chart.traces) == CURVES else ""
            drawn[id_], narrowed[id_] = Picture(chart, caption), whole.but(curves=agent)
            curve_ids.append(id_)
    return JournalResult(
        parameters=whole.but(kind=kind, curves=chosen),
        sentence=journal.summary.outline.headline,
        charts=drawn,
        narrowed=narrowed,
        aliases={f"curves-{place}": id_ for place, id_ in enumerate(curve_ids, 1)},
        uses_ratings=False,
        journal=journal,
        curve_ids=curve_ids,
        curved_agents=agents,
    )


JOURNAL = View("journal", JournalParameters, show_journal)
