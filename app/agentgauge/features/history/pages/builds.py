"""All of a project's builds in order, where an editor can mend the order and mark builds."""

from collections import defaultdict

from fastapi import APIRouter, Request, Response

from agentgauge.errors import BadInput
from agentgauge.features.history import builds
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import Change
from agentgauge.web.dependencies import Db, Paging, SignedIn
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url

router = APIRouter(prefix="/projects/{project_id}/builds")


@router.get("")
def builds_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    page = variants.list_variants(db, caller, project_id=project.id, window=window, newest_first=True)
    by_hand = builds.is_ordered_by_hand(db, caller, project_id=project.id)
    return render(request, "history/order.html", project=project, page=page, by_hand=by_hand)


@router.post("")
def mend_builds(
    project: CurrentProject, window: Paging, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    """Each field comes with what the page showed, so that saving undoes nobody else's change."""
    form.shown_by(lambda: builds_page(form.request, project, window, caller, db))
    positions = {
        id_: form.integer(f"position-{id_}", "A build's position")
        for id_ in _ids(form, "shown")
        if form.text(f"position-{id_}") != form.text(f"was-position-{id_}")
    }
    marks: dict[int, dict[str, bool]] = defaultdict(dict)
    for field in ("is_baseline", "accepted", "left_out"):
        ticked = _ids(form, field)
        for id_ in ticked ^ _ids(form, f"was-{field}"):
            marks[id_][field] = id_ in ticked
    changes = {
        id_: Change(
            is_baseline=own.get("is_baseline"), accepted=own.get("accepted"), left_out=own.get("left_out")
        )
        for id_, own in marks.items()
    }
    builds.mend(db, caller, project_id=project.id, positions=positions, changes=changes)
    return redirect(url(f"/projects/{project.id}/builds", offset=window.offset or None), "Saved the builds.")


@router.post("/order")
def order_all(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    by = form.text("by")
    if by not in ("arrival", "names"):
        raise BadInput("Order the builds by arrival or by names.", field="by")
    builds.order_all(db, caller, project_id=project.id, by_names=by == "names")
    return redirect(f"/projects/{project.id}/builds", f"The builds are now ordered by {by}.")


def _ids(form: Form, name: str) -> set[int]:
    try:
        return {int(text) for text in form.texts(name) if text}
    except ValueError:
        raise BadInput("The form names a build by something other than its id. Reload the page.") from None
