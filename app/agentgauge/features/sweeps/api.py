"""Sweeps of the anytime test."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response
from pydantic import Field, StrictInt

from agentgauge.access.roles import check_role
from agentgauge.anytime.analyses import tables
from agentgauge.anytime.analyses.surface import Entropy
from agentgauge.anytime.budget import BudgetChange, CostUnit
from agentgauge.anytime.planning import PAPER_AGENTS, PAPER_SIDE, SweepRequest, make_plan
from agentgauge.anytime.replay import Episode
from agentgauge.anytime.upload import SweepUpload
from agentgauge.anytime.world import TALKING_MODES, AnyMode, Leader, Mode
from agentgauge.features.projects import projects
from agentgauge.features.sweeps import cells, lifecycle, results
from agentgauge.features.sweeps.cells import Attachment, CellAddress
from agentgauge.features.sweeps.lifecycle import Sweep, SweepEstimate
from agentgauge.features.sweeps.views import html_report
from agentgauge.store.paging import Page
from agentgauge.web.bodies import Body, RawBody, declares, decode, encoded
from agentgauge.web.dependencies import Config, Db, Paging, SignedIn
from agentgauge.web.downloads import answers_with, csv_download, download

router = APIRouter(tags=["sweeps"])

Numbers = Annotated[
    StrictInt | list[StrictInt] | str, Field(description='A number, a list of them, or text such as "1-4,8".')
]
AskedBudget = Annotated[BudgetChange, Depends()]
AskedSquare = Annotated[CellAddress, Depends()]
_PAPER = SweepRequest()


class SweepGoal(Body):
    """How far a sweep is to go. `repeats` counts those already played. With a `target_se`, it is the most to play."""

    repeats: StrictInt | None = None
    target_se: float | None = None


class NewSweep(SweepGoal):
    """A sweep to start. An empty body is the paper's experiment. The ranges default to all that fit.

    With a `target_score`, the sweep's answer is the cheapest ranges that reach it. The costs are kept
    with or without one.
    """

    name: str = ""
    modes: list[Mode] = Field(default=list(TALKING_MODES))
    side: Numbers = PAPER_SIDE
    agents: Numbers = PAPER_AGENTS
    observation: Numbers | None = None
    communication: Numbers | None = None
    iterations: StrictInt = _PAPER.iterations
    seed: StrictInt = _PAPER.seed
    relay: bool | None = None
    leader: Leader = "oracle"
    target_score: float | None = None
    observation_cost: float = 1.0
    communication_cost: float = 1.0
    cost_per: CostUnit = "radius"

    @property
    def wish(self) -> SweepRequest:
        prices = {"target_score", "observation_cost", "communication_cost", "cost_per"}
        budget = BudgetChange(**self.model_dump(include=prices)).of()
        return SweepRequest(**self.model_dump(exclude={"name", *prices}), budget=budget)


class NewAttachment(Body):
    variant: str
    mode: AnyMode
    observation: int
    communication: int
    side: int | None = None
    agents: int | None = None


@router.post("/projects/{project_id}/sweeps/estimate")
def estimate_sweep(
    project_id: int, body: NewSweep, caller: SignedIn, db: Db, settings: Config
) -> SweepEstimate:
    """Check a sweep and say how long it would take, without starting it."""
    projects.get(db, caller, project_id=project_id)
    return lifecycle.estimate(make_plan(body.wish, settings.limits), settings)


@router.post("/projects/{project_id}/sweeps", status_code=201)
def start_sweep(project_id: int, body: NewSweep, caller: SignedIn, db: Db, settings: Config) -> Sweep:
    return lifecycle.start(
        db, caller, project_id=project_id, wish=body.wish, limits=settings.limits, name=body.name
    )


@router.post("/projects/{project_id}/sweeps/results", status_code=201, openapi_extra=declares(SweepUpload))
def add_played_sweep(project_id: int, body: RawBody, caller: SignedIn, db: Db, settings: Config) -> Sweep:
    """Keep a sweep that was played elsewhere, as `agentgauge sweep --project` sends it. Nothing is run."""
    check_role(db, caller, project_id=project_id)
    return lifecycle.add_uploaded(
        db, caller, project_id=project_id, upload=decode(body, SweepUpload), limits=settings.limits
    )


@router.get("/projects/{project_id}/sweeps")
def list_sweeps(
    project_id: int, window: Paging, caller: SignedIn, db: Db, deleted: bool = False
) -> Page[Sweep]:
    return lifecycle.list_sweeps(db, caller, project_id=project_id, window=window, deleted=deleted)


@router.get("/sweeps/{sweep_id}")
def get_sweep(sweep_id: int, caller: SignedIn, db: Db) -> Sweep:
    return lifecycle.get(db, caller, sweep_id=sweep_id)


@router.post("/sweeps/{sweep_id}/stop")
def stop_sweep(sweep_id: int, caller: SignedIn, db: Db) -> Sweep:
    """Stop a sweep. It stops within moments, and keeps what it has played."""
    return lifecycle.stop(db, caller, sweep_id=sweep_id)


@router.post("/sweeps/{sweep_id}/resume")
def resume_sweep(
    sweep_id: int, caller: SignedIn, db: Db, settings: Config, body: SweepGoal | None = None
) -> Sweep:
    """Go on to a new goal or, with no body, to the one that it had."""
    return lifecycle.resume(
        db, caller, sweep_id=sweep_id, limits=settings.limits, **dict(body or SweepGoal())
    )


@router.delete("/sweeps/{sweep_id}", status_code=204)
def delete_sweep(sweep_id: int, caller: SignedIn, db: Db) -> None:
    lifecycle.delete(db, caller, sweep_id=sweep_id)


@router.post("/sweeps/{sweep_id}/restore")
def restore_sweep(sweep_id: int, caller: SignedIn, db: Db) -> Sweep:
    return lifecycle.restore(db, caller, sweep_id=sweep_id)


@router.get("/sweeps/{sweep_id}/analyses")
def get_analyses(
    sweep_id: int, budget: AskedBudget, caller: SignedIn, db: Db, entropy: Entropy = "share"
) -> Response:
    """Get the answer, the cells and every analysis, as `agentgauge sweep --json` prints them."""
    return encoded(
        tables.document(results.surfaces(db, caller, sweep_id=sweep_id, entropy=entropy, budget=budget))
    )


@router.get(
    "/sweeps/{sweep_id}/analyses/{name}",
    description=f"One of {', '.join(tables.NAMES)}.",
    responses=answers_with("text/csv"),
)
def get_analysis(
    sweep_id: int,
    name: str,
    budget: AskedBudget,
    caller: SignedIn,
    db: Db,
    entropy: Entropy = "share",
    format: Literal["json", "csv"] = "json",
) -> Response:
    table = tables.table(
        name, results.surfaces(db, caller, sweep_id=sweep_id, entropy=entropy, budget=budget)
    )
    if format == "csv":
        return csv_download(table.columns, table.rows, f"sweep-{sweep_id}-{name}")
    return encoded({name: table.records()})


@router.get("/sweeps/{sweep_id}/report", response_class=Response, responses=answers_with("text/html"))
def get_report(
    sweep_id: int, budget: AskedBudget, caller: SignedIn, db: Db, entropy: Entropy = "share"
) -> Response:
    """Download the sweep's report as one self-contained HTML file."""
    name = lifecycle.get(db, caller, sweep_id=sweep_id).name
    surfaces = results.surfaces(db, caller, sweep_id=sweep_id, entropy=entropy, budget=budget)
    return download(html_report(name, surfaces), f"{name}.html", "text/html")


@router.get("/sweeps/{sweep_id}/episode", response_model=Episode)
def get_episode(sweep_id: int, square: AskedSquare, caller: SignedIn, db: Db, repeat: int = 0) -> Response:
    return encoded(cells.episode(db, caller, sweep_id=sweep_id, square=square, repeat=repeat))


@router.post("/sweeps/{sweep_id}/attachments")
def attach_cell(sweep_id: int, body: NewAttachment, caller: SignedIn, db: Db) -> Attachment:
    """Make a cell the `anytime.score` of the variant of this name, which is made if need be."""
    square = CellAddress(**body.model_dump(exclude={"variant"}))
    return cells.attach(db, caller, sweep_id=sweep_id, square=square, variant=body.variant)


@router.get("/sweeps/{sweep_id}/attachments")
def list_attachments(sweep_id: int, window: Paging, caller: SignedIn, db: Db) -> Page[Attachment]:
    return cells.list_attached(db, caller, sweep_id=sweep_id, window=window)


@router.delete("/sweeps/{sweep_id}/attachments/{variant_id}", status_code=204)
def detach_cell(sweep_id: int, variant_id: int, caller: SignedIn, db: Db) -> None:
    cells.detach(db, caller, sweep_id=sweep_id, variant_id=variant_id)
