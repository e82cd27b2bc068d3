"""The History page, and one build's worst runs."""

import shlex
from dataclasses import dataclass, replace
from typing import Any

from fastapi import APIRouter, Request, Response

from agentgauge.access.roles import Caller
from agentgauge.charts.history import grid_chart, line_chart
from agentgauge.errors import BadInput
from agentgauge.features.history import gates, history
from agentgauge.features.history.builds import Build, builds_of
from agentgauge.features.history.history import ProjectHistory
from agentgauge.features.projects.current import CurrentProject
from agentgauge.features.trees import trees
from agentgauge.features.trees.trees import StoredTree
from agentgauge.scoring.builds.findings import Drop
from agentgauge.scoring.trees.tree import Node
from agentgauge.store.database import Database
from agentgauge.store.paging import Window
from agentgauge.web.dependencies import Db, SignedIn, base_url
from agentgauge.web.forms import Submitted, redirect
from agentgauge.web.pinning import Finding, hand_over_finding
from agentgauge.web.templating import render, url
from agentgauge.wording import quoted

router = APIRouter()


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
    if stored is None or not any(build.is_build for build in builds_of(db, caller, project.id)):
        return render(request, "history/empty.html", fault=None, **values)
    chosen = stored.tree.find(node).name if node else None
    try:
        found = history.get(db, caller, project_id=project.id, tree_id=stored.id, node=chosen)
        gate = gates.of_latest_build(db, caller, project_id=project.id, tree=stored.tree)
    except BadInput as refusal:
        return render(request, "history/empty.html", fault=refusal.message, **values)
    # A scenario chosen for another node may not exist for this one.
    within = scenario if scenario in found.history.grid else None
    links = _Links(project.id, stored.id, chosen)
    hand_over_finding(request, _finding(found, links))
    return render(
        request,
        "history/history.html",
        found=found,
        gate=gate,
        node=chosen,
        scenario=within,
        links=links,
        commands=_gate_commands(project.name, base_url(request)),
        **values,
        **_charts(found, within, links),
        **_choices(db, caller, stored),
    )


@dataclass(frozen=True, slots=True)
class _Links:
    """Where the page leads, staying on its tree and node."""

    project_id: int
    tree: int
    node: str | None

    def build(self, variant: str, scenario: str | None = None, against: str | None = None) -> str:
        return self._to("history/build", variant=variant, scenario=scenario, against=against)

    def whole(self) -> "_Links":
        return replace(self, node=None)

    def verdict(self, drop: Drop) -> str:
        return self._to(
            "verdict", variant=[drop.previous, drop.variant], first=drop.variant, drawn=drop.variant
        )

    def _to(self, page: str, **query: object) -> str:
        return url(f"/projects/{self.project_id}/{page}", **query, tree=self.tree, node=self.node)


def _finding(found: ProjectHistory, links: _Links) -> Finding:
    history = found.history
    if not history.drops:
        return Finding(history.headline, "line")
    drop = history.drops[0]
    build = found.builds[history.variants.index(drop.variant)]
    return Finding(
        history.headline, "line", [f"{build.name}: {_about(build)}", *drop.words()[-1:]], links.verdict(drop)
    )


def _charts(found: ProjectHistory, scenario: str | None, links: _Links) -> dict[str, Any]:
    baseline = next((place for place, build in enumerate(found.builds) if build.is_baseline), None)
    return {
        "line": line_chart(found.history, scenario, baseline, list(map(_about, found.builds)), links.build),
        "grid": grid_chart(found.history, baseline, links.build) if found.history.grid else None,
    }


def _about(build: Build) -> str:
    return " · ".join(
        filter(None, (f"{build.date:%Y-%m-%d}", build.commit[:10], " ".join(build.note.split())))
    )


def _gate_commands(project: str, server: str) -> dict[str, str]:
    where = f"--project {shlex.quote(project)} --url {server}"
    return {
        "logged": f"agentgauge gate {where} --markdown gate.md",
        "files": f"agentgauge gate nights/2026-03-14 --variant-from folder {where} --markdown gate.md",
    }


def _choices(db: Database, caller: Caller, stored: StoredTree) -> dict[str, Any]:
    def outline(node: Node, depth: int) -> list[tuple[str, str]]:
        below = (option for child in node.children for option in outline(child, depth + 1))
        return [(node.name, "\u2003" * depth + node.name), *below]

    others = trees.list_trees(db, caller, project_id=stored.project_id, window=Window())
    return {"nodes": outline(stored.tree.root, 0), "trees": others.items}


@router.post("/projects/{project_id}/history/baseline")
def pin_baseline(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    """An empty name takes the pin away."""
    name = form.text("baseline")
    history.pin_baseline(db, caller, project_id=project.id, name=name or None)
    back = url(
        f"/projects/{project.id}/history", tree=form.text("tree") or None, node=form.text("node") or None
    )
    return redirect(back, f"{quoted(name)} is now the baseline." if name else "No baseline is pinned now.")


@router.post("/projects/{project_id}/history/accept")
def accept_build(project: CurrentProject, form: Submitted, caller: SignedIn, db: Db) -> Response:
    name = form.text("variant")
    gates.accept(db, caller, project_id=project.id, name=name)
    return redirect(
        f"/projects/{project.id}/history", f"{quoted(name)} is accepted. Later builds are held to it."
    )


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
