"""The History page, one build's worst runs, and the page on which an editor orders and marks builds."""

import shlex
from collections import defaultdict

from fastapi import APIRouter, Request, Response

from agentgauge.errors import BadInput
from agentgauge.features.history import builds, gates, history
from agentgauge.features.history.gates import Unsettled
from agentgauge.features.history.views import HistoryParameters, show_history
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.runs import variants
from agentgauge.features.runs.variants import VariantUpdate
from agentgauge.features.trees import trees
from agentgauge.scoring.trees.tree import Node
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, Paging, SignedIn, base_url
from agentgauge.web.forms import Form, Submitted, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import quoted

router = APIRouter(prefix="/projects/{project_id}")

_STRETCHES_A_REFRESH = 2


@router.get("/history")
def history_page(
    request: Request, project: CurrentProject, caller: SignedIn, db: Db, wait: bool = False
) -> Response:
    """Show History. Unless it is to `wait`, it opens before a long project's last good build is known.

    It then works towards that a little each time that it refreshes itself, once the builds are summed up.
    """
    result = show_history(db, caller, project.id, HistoryParameters.of_request(request))
    stored = result.stored
    if stored is None or result.found is None:
        return render(request, "history/empty.html", project=project, stored=stored, fault=result.fault)
    most = (
        None if wait else _STRETCHES_A_REFRESH * ("X-Refresh" in request.headers and not result.provisional)
    )
    try:
        gate = gates.of_latest_build(db, caller, project_id=project.id, tree=stored.tree, most_stretches=most)
    except BadInput as refusal:
        return render(request, "history/empty.html", project=project, stored=stored, fault=refusal.message)
    return render(
        request,
        "history/history.html",
        project=project,
        result=result,
        gate=None if isinstance(gate, Unsettled) else gate,
        unsettled=gate if isinstance(gate, Unsettled) else None,
        commands=_gate_commands(project.name, base_url(request)),
        nodes=_outline(stored.tree.root),
        trees=trees.list_trees(db, caller, project_id=project.id, window=Window()).items,
    )


def _gate_commands(project: str, server: str) -> dict[str, str]:
    where = f"--project {shlex.quote(project)} --url {server}"
    return {
        "logged": f"agentgauge gate {where} --markdown gate.md",
        "files": f"agentgauge gate nights/2026-03-14 --variant-from folder {where} --markdown gate.md",
    }


def _outline(node: Node, depth: int = 0) -> list[tuple[str, str]]:
    below = (option for child in node.children for option in _outline(child, depth + 1))
    return [(node.name, "\u2003" * depth + node.name), *below]


@router.post("/history/baseline")
def pin_baseline(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    """Pin a build as the baseline. An empty name takes the pin away."""
    name = form.text("baseline")
    history.pin_baseline(db, caller, project_id=project.id, name=name or None)
    back = url(
        f"/projects/{project.id}/history",
        **{key: form.text(key) or None for key in ("tree", "node", "before")},
    )
    return redirect(back, f"{quoted(name)} is now the baseline." if name else "No baseline is pinned now.")


@router.post("/history/accept")
def accept_build(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    name = form.text("variant")
    gates.accept(db, caller, project_id=project.id, name=name)
    return redirect(
        f"/projects/{project.id}/history", f"{quoted(name)} is accepted. Later builds are held to it."
    )


@router.get("/history/build")
def build_page(
    request: Request,
    project: CurrentProject,
    variant: str,
    caller: SignedIn,
    db: Db,
    scenario: str = "",
    against: str = "",
    tree: int | None = None,
    node: str = "",
) -> Response:
    found = history.inspect_build(
        db,
        caller,
        project_id=project.id,
        variant=variant,
        scenario=scenario or None,
        against=against or None,
        tree_id=tree,
        node=node or None,
    )
    return render(
        request, "history/build.html", project=project, found=found, selection_for=history.selection_for
    )


@router.get("/builds")
def builds_page(
    request: Request, project: CurrentProject, window: Paging, caller: SignedIn, db: Db
) -> Response:
    page = variants.list_variants(db, caller, project_id=project.id, window=window, newest_first=True)
    by_hand = builds.is_ordered_by_hand(db, caller, project_id=project.id)
    return render(request, "history/order.html", project=project, page=page, by_hand=by_hand)


@router.post("/builds")
def mend_builds(
    project: CurrentProject, window: Paging, form: Submitted, caller: SignedIn, db: Db
) -> Response:
    """Save the builds' order and marks.

    Each field comes with what the page showed, so that saving undoes nobody else's change.
    """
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
        id_: VariantUpdate(
            is_baseline=own.get("is_baseline"), accepted=own.get("accepted"), left_out=own.get("left_out")
        )
        for id_, own in marks.items()
    }
    builds.mend(db, caller, project_id=project.id, positions=positions, changes=changes)
    return redirect(url(f"/projects/{project.id}/builds", offset=window.offset or None), "Saved the builds.")


@router.post("/builds/order")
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
