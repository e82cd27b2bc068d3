"""Describing a variant: its name, date, commit and note, and whether it is the baseline or accepted."""

from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.errors import BadInput, NotFound
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.projects.projects import Project
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import Change, Variant
from agentgauge.features.samples import contents
from agentgauge.store.database import Database
from agentgauge.web.dependencies import Db, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render
from agentgauge.wording import quoted

router = APIRouter(prefix="/projects/{project_id}/variants/{variant_id}")


@router.get("")
def variant_page(
    request: Request, project: CurrentProject, variant_id: int, caller: SignedIn, db: Db
) -> Response:
    variant = own_variant(db, caller, project, variant_id)
    held = contents.holdings(db, caller, project_id=project.id, variant_ids=[variant_id])[variant_id]
    return render(request, "runs/variant.html", project=project, variant=variant, held=held)


@router.post("")
def change_variant(
    project: CurrentProject, variant_id: int, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    form.shown_by(lambda: variant_page(form.request, project, variant_id, caller, db))
    was = own_variant(db, caller, project, variant_id)
    change = Change(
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


def own_variant(db: Database, caller: Caller, project: Project, variant_id: int) -> Variant:
    variant = variants.get(db, caller, variant_id=variant_id)
    if variant.project_id != project.id:
        raise NotFound(f"This project has no variant {variant_id}.")
    return variant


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
