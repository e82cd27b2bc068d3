"""The list of a project's journals, and the Journal page."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from agentgauge.charts.base import colours
from agentgauge.features.journals import events as journal_events
from agentgauge.features.journals import evidence, journals
from agentgauge.features.journals import interactions as journal_interactions
from agentgauge.features.journals import rules as journal_rules
from agentgauge.features.journals.rules import ProjectRules
from agentgauge.features.journals.views import JournalParameters, show_journal
from agentgauge.features.mlflow.artifacts import list_artifacts
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.runs import runs, variants
from agentgauge.journal.chronicle import stopwatch
from agentgauge.journal.figures import FIGURES
from agentgauge.journal.overview import INTERACTIONS_A_PAGE
from agentgauge.journal.rules import GOALS, THRESHOLDS, Threshold
from agentgauge.journal.selection import EventSelection
from agentgauge.rating.library import GAME
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn, shorter
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url

router = APIRouter(prefix="/projects/{project_id}/journals")

_JOURNALS_A_PAGE, _LINES_A_PAGE = 30, 50

Offset = Annotated[int, Query(ge=0, le=10**12)]


@router.get("")
def journals_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db, variant: str = ""
) -> Response:
    names = variants.names(db, caller, project_id=project.id)
    window = shorter(request, window, _JOURNALS_A_PAGE)
    is_whole = not (variant or window.offset)
    listed = journals.list_journals(db, caller, project_id=project.id, window=window, variant=variant or None)
    artifacts = list_artifacts(db, caller, project_id=project.id, window=Window(limit=1)).total
    return render(
        request,
        "journals/list.html",
        artifacts=artifacts,
        project=project,
        journals=listed,
        compared=evidence.compare_newest(db, caller, project_id=project.id) if is_whole else None,
        stopwatch=stopwatch,
        variant=variant,
        catalogue=FIGURES,
        colours=colours(names),
    )


@router.get("/settings")
def settings_page(request: Request, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    rules = journal_rules.get(db, caller, project_id=project.id)
    return render(request, "journals/settings.html", project=project, rules=rules, rubric=GAME)


@router.post("/settings")
def save_settings(form: Submitted, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: settings_page(form.request, project, caller, db))
    revision = form.integer("revision", "The revision")
    rules = ProjectRules(revision=revision) if "reset" in form else _typed_rules(form, revision)
    journal_rules.save(db, caller, project_id=project.id, rules=rules)
    return redirect(form.request.url.path, "Saved. Figures and suggestions now follow these settings.")


@router.get("/{run_id}")
def journal_page(
    request: Request,
    run_id: int,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    offset: Offset = 0,
    interactions: Offset = 0,
    line: int | None = None,
) -> Response:
    """Show a run's journal. `offset` pages the lines, and `interactions` the interactions."""
    result = show_journal(db, caller, project.id, JournalParameters.of_request(request))
    if (holder := result.journal.summary.run_id) != run_id:
        return redirect(f"/projects/{project.id}/journals/{holder}?{request.url.query}")
    selection = EventSelection.of(request.query_params)
    window = Window(_LINES_A_PAGE, offset)
    # Turning the page leaves the line that one came for.
    line = None if "offset" in request.query_params else line
    return render(
        request,
        "journals/journal.html",
        project=project,
        address=f"/projects/{project.id}/journals/{run_id}",
        result=result,
        colours=colours(variants.names(db, caller, project_id=project.id)),
        rubric=GAME,
        goals=GOALS,
        stopwatch=stopwatch,
        interactions=journal_interactions.page(
            db, caller, run_id=run_id, window=Window(INTERACTIONS_A_PAGE, interactions)
        ),
        selection=selection,
        line=line,
        lines=journal_events.page(db, caller, run_id=run_id, selection=selection, window=window, line=line),
    )


@router.post("/{run_id}/interactions/{line}")
def tag_interaction(
    form: Submitted,
    run_id: int,
    line: int,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    interactions: Offset = 0,
) -> Response:
    runs.get(db, caller, run_id=run_id, project_id=project.id)
    form.shown_by(lambda: journal_page(form.request, run_id, project, caller, db, interactions=interactions))
    goal = form.text("goal") or None
    journal_interactions.tag(db, caller, run_id=run_id, line=line, goal=goal, seen=form.text("seen"))
    back = url(f"/projects/{project.id}/journals/{run_id}", interactions=interactions or None)
    return redirect(f"{back}#interactions")


def _typed_rules(form: Form, revision: int) -> ProjectRules:
    def share(criterion: str, level: str) -> float:
        return form.number(f"thresholds.{criterion}.{level}", "A threshold") / 100

    return ProjectRules(
        gap=form.number("gap", "The gap"),
        players=tuple(filter(None, map(str.strip, form.text("players").splitlines()))),
        thresholds={key: Threshold(share(key, "medium"), share(key, "high")) for key in THRESHOLDS},
        revision=revision,
    )
