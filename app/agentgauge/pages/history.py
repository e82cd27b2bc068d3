"""The History page, and one build's worst runs."""

import shlex
from typing import Any

from fastapi import APIRouter, Request, Response

from agentgauge.charts.history import grid_chart, line_chart
from agentgauge.errors import BadInput
from agentgauge.pages.current import CurrentProject
from agentgauge.scoring.scores.scored import known_variant
from agentgauge.scoring.trees.tree import Node
from agentgauge.services import gates, history, trees, variants
from agentgauge.services.access import Caller
from agentgauge.services.builds import Build, builds_of
from agentgauge.services.history import ProjectHistory
from agentgauge.services.paging import Window
from agentgauge.services.trees import StoredTree
from agentgauge.services.variants import Change
from agentgauge.store.database import Database
from agentgauge.web.dependencies import Db, SignedIn, base_url
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.templating import render, url
from agentgauge.wording import quoted

router = APIRouter()

_NEWEST_LISTED = 10


@router.get("/projects/{project_id}/history")
def history_page(
    request: Request,
    project: CurrentProject,
    caller: SignedIn,
    db: Db,
    tree: int | None = None,
    node: str = "",
    scenario: str = "",
) -> Response:
    stored = trees.of_project(db, caller, project_id=project.id, tree_id=tree)
    values: dict[str, Any] = {"project": project, "stored": stored}
    if stored is None or not builds_of(db, caller, project.id):
        return render(request, "history/empty.html", fault=None, **values)
    chosen = stored.tree.find(node).name if node else None
    try:
        found = history.get(db, caller, project_id=project.id, tree_id=stored.id, node=chosen)
        gate = gates.latest_against_baseline(
            db, caller, project_id=project.id, tree_id=stored.id, node=chosen
        )
    except BadInput as refusal:
        return render(request, "history/empty.html", fault=refusal.message, **values)
    # A scenario chosen for another node may not exist for this one.
    within = scenario if scenario in found.history.grid else None
    values |= _charts(project.id, found, chosen, within) | _choices(db, caller, stored)
    values["command"] = (
        f"agentgauge gate nights/2026-03-14 --variant-from folder --project {shlex.quote(project.name)} \\\n"
        f"  --url {base_url(request)} --markdown gate.md --junit gate.xml"
    )
    listed = list(zip(found.builds, found.history.line, strict=True))[: -_NEWEST_LISTED - 1 : -1]
    return render(
        request,
        "history/history.html",
        found=found,
        gate=gate,
        node=chosen,
        scenario=within,
        listed=listed,
        **values,
    )


def _charts(project_id: int, found: ProjectHistory, node: str | None, scenario: str | None) -> dict[str, Any]:
    def link(variant: str, scenario: str | None, against: str | None = None) -> str:
        path = f"/projects/{project_id}/history/build"
        return url(path, variant=variant, scenario=scenario, against=against, tree=found.tree_id, node=node)

    baseline = next((place for place, build in enumerate(found.builds) if build.is_baseline), None)
    return {
        "link": link,
        "pinned": None if baseline is None else found.builds[baseline],
        "line": line_chart(found.history, scenario, baseline, list(map(_about, found.builds)), link),
        "grid": grid_chart(found.history, baseline, link) if found.history.grid else None,
    }


def _about(build: Build) -> str:
    return " · ".join(
        filter(None, (f"{build.date:%Y-%m-%d}", build.commit[:10], " ".join(build.note.split())))
    )


def _choices(db: Database, caller: Caller, stored: StoredTree) -> dict[str, Any]:
    def outline(node: Node, depth: int) -> list[tuple[str, str]]:
        below = (option for child in node.children for option in outline(child, depth + 1))
        return [(node.name, "\u2003" * depth + node.name), *below]

    others = trees.list_trees(db, caller, project_id=stored.project_id, window=Window())
    return {"nodes": outline(stored.tree.root, 0), "trees": others.items}


@router.post("/projects/{project_id}/history/baseline")
def pin_baseline(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    """An empty name takes the pin away."""
    builds = {build.name: build for build in builds_of(db, caller, project.id)}
    name = form.text("baseline")
    changed = (
        [builds[known_variant(name, builds, "baseline")]]
        if name
        else [b for b in builds.values() if b.is_baseline]
    )
    for build in changed:
        variants.change(db, caller, variant_id=build.id, change=Change(is_baseline=bool(name)))
    back = url(
        f"/projects/{project.id}/history", tree=form.text("tree") or None, node=form.text("node") or None
    )
    return redirect(back, f"{quoted(name)} is now the baseline." if name else "No baseline is pinned now.")


@router.get("/projects/{project_id}/history/build")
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
