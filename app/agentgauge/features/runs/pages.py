"""The Runs page, with the ways to arrange runs, and the page that describes one variant."""

from datetime import UTC, datetime
from typing import get_args

from fastapi import APIRouter, Request, Response

from agentgauge.charts.base import colours
from agentgauge.errors import BadInput
from agentgauge.features.matches import findings as match_findings
from agentgauge.features.mlflow import artifacts
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.runs import arranging, runs, variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.samples import contents
from agentgauge.records.runs import RunState
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn, shorter
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import count, quoted

router = APIRouter(prefix="/projects/{project_id}")

_VARIANTS_SHOWN = 8
_RUNS_A_PAGE = 30


@router.get("/runs")
def runs_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    window = shorter(request, window, _RUNS_A_PAGE)
    variant = request.query_params.get("variant") or None
    state = next((each for each in get_args(RunState) if each == request.query_params.get("state")), None)
    names = variants.names(db, caller, project_id=project.id)
    listed = runs.list_runs(db, caller, project_id=project.id, window=window, variant=variant, state=state)
    return render(
        request,
        "runs/list.html",
        project=project,
        runs=listed,
        uncounted=arranging.uncounted_among(
            db, caller, project_id=project.id, run_ids=[run.id for run in listed.items]
        ),
        census=arranging.census(db, caller, project_id=project.id),
        grouping=arranging.grouping(db, caller, project_id=project.id),
        variants=variants.list_variants(
            db, caller, project_id=project.id, window=Window(_VARIANTS_SHOWN), newest_first=True
        ),
        logged_files=artifacts.list_artifacts(db, caller, project_id=project.id, window=Window(1)).total,
        variant=variant,
        state=state,
        names=names,
        colours=colours(names),
    )


@router.post("/runs")
def change_runs(
    form: Submitted, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: runs_page(form.request, project, window, caller, db))
    chosen = [
        int(text) for text in form.texts("runs") if text.isascii() and text.isdigit() and len(text) < 12
    ]
    action, many = form.text("action"), count(len(chosen), "run")
    if action == "move":
        arranging.change_runs(db, caller, project_id=project.id, run_ids=chosen, variant=form.text("variant"))
        return _back(form, project, f"Moved {many} to {quoted(form.text('variant'))}.", filtered=False)
    if action not in ("leave-out", "include"):
        raise BadInput("Choose what to do with the runs.", field="action")
    arranging.change_runs(db, caller, project_id=project.id, run_ids=chosen, left_out=action == "leave-out")
    return _back(form, project, f"Verdicts now {'leave out' if action == 'leave-out' else 'count'} {many}.")


@router.post("/runs/regroup")
def regroup(form: Submitted, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    form.shown_by(lambda: runs_page(form.request, project, Window(), caller, db))
    done = arranging.regroup(db, caller, project_id=project.id, by=form.texts("by"))
    stayed = f" {count(done.passed_over, 'run')} without those parameters stayed." if done.passed_over else ""
    return _back(form, project, f"Regrouped {count(done.changed, 'run')}.{stayed}", filtered=False)


@router.post("/runs/restore")
def restore(form: Submitted, project: CurrentProject, caller: SignedIn, db: Db) -> Response:
    done = arranging.restore(db, caller, project_id=project.id)
    return _back(form, project, f"Put {count(done.changed, 'run')} back.", filtered=False)


@router.post("/runs/{run_id}/rename")
def rename_run(
    form: Submitted, project: CurrentProject, run_id: int, window: Paging, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: runs_page(form.request, project, window, caller, db))
    runs.get(db, caller, run_id=run_id, project_id=project.id)
    renamed = runs.change(db, caller, run_id=run_id, name=form.text("name"))
    return _back(form, project, f"The run is now {quoted(renamed.name)}.")


@router.post("/runs/variants/{variant_id}")
def rename_variant(
    form: Submitted, project: CurrentProject, variant_id: int, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: runs_page(form.request, project, Window(), caller, db))
    variants.get(db, caller, variant_id=variant_id, project_id=project.id)
    revision = form.integer("revision", "The revision")
    change = variants.VariantUpdate(name=form.text("name"), left_out="left_out" in form, revision=revision)
    saved = variants.change(db, caller, variant_id=variant_id, change=change)
    return _back(form, project, f"Saved {quoted(saved.name)}.", filtered=False)


def _back(form: Form, project: Project, notice: str, *, filtered: bool = True) -> Response:
    query = form.request.query_params if filtered else {}
    kept = {name: query.get(name) for name in ("variant", "state", "limit", "offset")}
    return redirect(url(f"/projects/{project.id}/runs", **kept), notice)


@router.get("/variants/{variant_id}")
def variant_page(
    request: Request, project: CurrentProject, variant_id: int, caller: SignedIn, db: Db
) -> Response:
    variant = variants.get(db, caller, variant_id=variant_id, project_id=project.id)
    held = contents.holdings(db, caller, project_id=project.id, variant_ids=[variant_id])[variant_id]
    played = match_findings.played(db, caller, project_id=project.id)[variant.name]
    return render(request, "runs/variant.html", project=project, variant=variant, held=held, played=played)


@router.post("/variants/{variant_id}")
def change_variant(
    project: CurrentProject, variant_id: int, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: variant_page(form.request, project, variant_id, caller, db))
    was = variants.get(db, caller, variant_id=variant_id, project_id=project.id)
    change = VariantUpdate(
        name=form.text("name"),
        date=_changed_date(form, was.date),
        commit=form.text("commit"),
        note=form.text("note"),
        is_baseline=_toggled(form, "is_baseline", was.is_baseline),
        accepted=_toggled(form, "accepted", was.accepted),
        left_out="left_out" in form,
        revision=form.integer("revision", "The revision"),
    )
    variant = variants.change(db, caller, variant_id=variant_id, change=change)
    return redirect(f"/projects/{project.id}", f"Saved {quoted(variant.name)}.")


def _toggled(form: Form, name: str, stored: bool) -> bool | None:
    """Read a checkbox, as None if it was left as it was, so that only a new acceptance moves the pin."""
    return None if (name in form) == stored else not stored


def _changed_date(form: Form, stored: datetime) -> datetime | None:
    """Read the date, as None if it was left as the form showed it, to the minute.

    Saving it untouched must not reorder variants made within one minute.
    """
    try:
        typed = datetime.fromisoformat(form.text("date")).replace(tzinfo=UTC)
    except ValueError:
        raise BadInput(
            f"The date {quoted(form.text('date'))} is not like 2026-03-01T22:30.", field="date"
        ) from None
    return None if typed == stored.replace(second=0, microsecond=0) else typed
